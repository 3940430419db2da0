"""What an exported model does before and after its network, in ONNX Script.

These are `fit_size`, `resized` and the `PostProcessor` once more, and tests hold them equal. They
cannot be traced from those: NMS is a loop, and the size to resize to is a rounded one.

Shapes: Q queries, V verbs, C object classes, K rows.
"""

# ONNX Script turns literals into tensors and gives tensors operators, which its types do not say.
# mypy: ignore-errors

from onnxscript import BOOL, DOUBLE, FLOAT, INT32, INT64, STRING, UINT8, script
from onnxscript import opset20 as op

OPSET = 20  # the network is traced for it too


@script()
def resize_rows(pixels: UINT8, wanted: DOUBLE) -> UINT8:
    """[rows, n, 3] to [wanted, n, 3], in the integer arithmetic of torch's antialiased bilinear.

    ONNX's own Resize is off by one in some pixels, which is enough to change a detector's rows.
    """
    rows = op.Cast(op.Gather(op.Shape(pixels), 0), to=DOUBLE.dtype)
    step = rows / wanted
    reach = op.Max(step, 1.0)
    centres = op.Unsqueeze(step * (op.Range(0.0, wanted, 1.0) + 0.5), [1, 2])
    taps = op.Unsqueeze(op.Range(0.0, op.Ceil(reach) * 2.0 + 1.0, 1.0), [1, 2, 3])
    sources = op.Max(op.Floor(centres - reach + 0.5), 0.0) + taps  # [taps, wanted, 1, 1]
    triangle = op.Max(1.0 - op.Abs((sources - centres + 0.5) * (1.0 / reach)), 0.0)
    inside = triangle * op.Cast(sources < rows, to=DOUBLE.dtype)
    shares = inside / op.ReduceSum(inside, [0])

    # Weights are whole numbers, in the finest unit that keeps the largest within 15 bits.
    units = op.Pow(op.Cast(2, to=DOUBLE.dtype), op.Range(1, 23, 1))
    fits = op.ReduceMax(shares, keepdims=0) * units < 32767.5
    unit = op.ReduceMax(units * op.Cast(fits, to=DOUBLE.dtype), keepdims=0)
    weights = op.Cast(shares * unit + 0.5, to=INT32.dtype)
    positions = op.Cast(op.Squeeze(op.Min(sources, rows - 1.0), [2, 3]), to=INT64.dtype)
    total = op.Cast(op.Reshape(unit / 2.0, [1, 1, 1]), to=INT32.dtype)  # so that it rounds
    for tap in range(op.Size(taps)):
        gathered = op.Cast(op.Gather(pixels, op.Gather(positions, tap)), to=INT32.dtype)
        total = total + gathered * op.Gather(weights, tap)
    return op.Cast(op.Min(total / op.Cast(unit, to=INT32.dtype), 255), to=UINT8.dtype)


@script()
def resize(pixels: UINT8, limits: DOUBLE) -> UINT8:
    """[1, height, width, 3], scaled until its short or its long side is at its limit."""
    sides = op.Cast(op.Shape(pixels, start=1, end=3), to=DOUBLE.dtype)
    zoom = op.ReduceMin(limits / op.Concat(op.ReduceMin(sides), op.ReduceMax(sides), axis=0))
    fitted = op.Max(op.Round(sides * zoom), 1.0)
    columns = op.Transpose(op.Squeeze(pixels, [0]), perm=[1, 0, 2])
    narrowed = op.Transpose(resize_rows(columns, op.Gather(fitted, 1)), perm=[1, 0, 2])
    return op.Unsqueeze(resize_rows(narrowed, op.Gather(fitted, 0)), [0])


def sigmoid(logits: FLOAT) -> FLOAT:
    """For the network. ONNX Runtime's own is coarse below 1e-6 and then 0, which loses rows."""
    return op.Reciprocal(op.Add(op.Exp(op.Neg(logits)), op.Constant(value_float=1.0)))


@script()
def unchanged(candidates: FLOAT) -> FLOAT:
    return op.Identity(candidates)


@script()
def clipped(candidates: FLOAT) -> FLOAT:
    return op.Clip(candidates, 0.0, 1.0)


@script()
def as_pairs(object_boxes: FLOAT) -> tuple[FLOAT, INT64]:
    """For active objects: the human boxes and the classes that `select` takes, all of them 0."""
    return object_boxes * 0.0, op.Expand([0], op.Shape(object_boxes, end=2))


@script()
def best_rows(scores: FLOAT, top_k: INT64) -> tuple[FLOAT, INT64, INT64]:
    """From [1, Q, V] to each row's score, query and verb."""
    flat = op.Reshape(scores, [-1])
    best, positions = op.TopK(flat, op.Min(top_k, op.Shape(flat)))
    detected = op.Not(best == 0.0)  # a forbidden pair is no detection
    position = op.Compress(positions, detected)
    verbs = op.Shape(scores, start=2)
    return op.Compress(best, detected), position / verbs, op.Mod(position, verbs)


@script()
def overlaps(boxes: FLOAT) -> FLOAT:
    """[Q, 4] to their [Q, Q] IoUs, counting both edge pixels."""
    low, high = op.Split(boxes, axis=1, num_outputs=2)
    shared = op.Min(op.Unsqueeze(high, [1]), high) - op.Max(op.Unsqueeze(low, [1]), low)
    common = op.ReduceProd(op.Relu(shared + 1.0), [2], keepdims=0)
    areas = op.ReduceProd(high - low + 1.0, [1], keepdims=0)
    return common / (op.Unsqueeze(areas, [1]) + areas - common)


@script()
def pairwise_nms(close: BOOL, query: INT64, group: INT64) -> BOOL:
    """[K]: the rows that no better row of their group, from a close query, suppresses."""
    count = op.Size(query)
    position = op.Range(0, count, 1)
    kept = position >= 0
    for row in range(count):
        own = op.Gather(query, row)
        is_close = op.And(op.Gather(op.Gather(close, own), query), op.Not(query == own))
        is_rival = op.And(group == op.Gather(group, row), position > row)
        kept = op.And(kept, op.Not(op.And(op.Gather(kept, row), op.And(is_close, is_rival))))
    return kept


@script()
def select(
    pixels: UINT8,
    scores: FLOAT,  # [1, Q, V], with forbidden pairs at 0
    object_boxes: FLOAT,  # [1, Q, 4]
    human_boxes: FLOAT,
    objects: INT64,  # [1, Q]
    top_k: INT64,
    has_nms: BOOL,
    nms: FLOAT,
    object_power: FLOAT,  # of the objects' IoU, in a pair's overlap
    verb_groups: INT64,  # [V] rows suppress each other only within a group
    verb_names: STRING,  # [V]
    object_names: STRING,  # [C]
    has_object_box: BOOL,  # [C, 1]
    has_human_box: BOOL,
    nan: FLOAT,
) -> tuple[STRING, STRING, FLOAT, FLOAT, FLOAT]:
    """Each detection's verb, object, score, and boxes in the pixels of the picture."""
    size = op.Cast(op.Gather(op.Shape(pixels), [2, 1, 2, 1]), to=FLOAT.dtype)
    classes = op.Squeeze(objects, [0])
    has_object = op.Gather(has_object_box, classes)
    # Absent boxes are all the same point, so they overlap wholly.
    things = op.Where(has_object, op.Squeeze(object_boxes, [0]) * size, 0.0)
    humans = op.Where(has_human_box, op.Squeeze(human_boxes, [0]) * size, 0.0)
    score, query, verb = best_rows(scores, top_k)
    if has_nms:
        overlap = overlaps(humans) * op.Pow(overlaps(things), object_power)
        close = op.And(overlap > nms, op.Unsqueeze(classes, [1]) == classes)
        kept = pairwise_nms(close, query, op.Gather(verb_groups, verb))
        score = op.Compress(score, kept)
        query = op.Compress(query, kept)
        verb = op.Compress(verb, kept)
    return (
        op.Gather(verb_names, verb),
        op.Gather(object_names, op.Gather(classes, query)),
        score,
        op.Gather(op.Where(has_human_box, op.Min(op.Relu(humans), size), nan), query),
        op.Gather(op.Where(has_object, op.Min(op.Relu(things), size), nan), query),
    )
