"""The resizing and the selection inside an export, against Oraq's own, on networks of one step."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper

from oraq.config.schema import DetectConfig
from oraq.data.pixels import resized
from oraq.data.transforms import fit_size
from oraq.inference.onnx_serving import ROWS, add_serving, remove_serving
from oraq.inference.postprocess import PostProcessor
from oraq.structures import Candidates
from oraq_data.formats.jsonl import named
from oraq_data.vocabulary import Vocabulary
from served import assert_same_rows

HOI = Vocabulary(
    task="hoi",
    objects=["cup", "自転車"],
    verbs=["hold", "ride", "stand"],
    combinations=[(0, 0), (0, 1), (1, 1)],
    optional_object=True,
)
ACTIVE = Vocabulary(task="active", objects=["cup"])


def network(candidates):
    """It answers with these, whatever it is shown."""
    arrays = {name: x.numpy() for name, x in candidates._asdict().items() if x is not None}
    nodes = [
        helper.make_node("Constant", [], [name], value=numpy_helper.from_array(array))
        for name, array in arrays.items()
    ]
    outputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in arrays.items()
    ]
    pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, [1, "height", "width", 3])
    graph = helper.make_graph(nodes, "network", [pixels], outputs)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])


def crowded(vocabulary, queries=40):
    """Boxes that overlap in chains, and reach past the picture's edges."""
    torch.manual_seed(0)
    low = 0.3 * torch.rand(2, 1, queries, 2) - 0.1
    things, humans = torch.cat([low, low + 0.9], dim=-1)
    if vocabulary.task == "active":
        return Candidates(torch.rand(1, queries, 1), things)
    return Candidates(torch.rand(1, queries, 3), things, humans, torch.randint(3, (1, queries)))


@pytest.mark.parametrize(
    ("vocabulary", "settings", "scale"),
    [
        (HOI, {"top_k": 25}, 1),
        (HOI, {"top_k": None, "nms": 0.6}, 1),
        (HOI, {"top_k": 60, "nms": 0.6, "nms_by": "query"}, 1),
        (HOI, {"nms": 0.6}, 0),
        (ACTIVE, {"nms": 0.75}, 1),
    ],
    ids=["top-k", "NMS", "NMS by query", "nothing found", "active"],
)
def test_the_graph_selects_as_the_post_processor_does(vocabulary, settings, scale):
    config, candidates = DetectConfig(**settings), crowded(vocabulary)
    candidates.scores.mul_(scale)
    postprocess = PostProcessor(config, vocabulary)
    model = network(postprocess.mask_invalid(candidates))
    add_serving(model, 64, config, vocabulary)
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    feed = {"pixels": np.zeros((1, 30, 50, 3), np.uint8)}
    expected = named(postprocess(candidates, [(50, 30)])[0], [""], vocabulary)
    assert bool(expected) == bool(scale)
    assert_same_rows(dict(zip(ROWS, session.run(list(ROWS), feed), strict=True)), expected, 0, 1e-3)
    # The outputs of Oraq 0.1 are still there.
    assert (session.run(["object_boxes"], feed)[0] == candidates[1].clamp(0, 1).numpy()).all()

    assert remove_serving(model)
    assert model.graph.node == network(postprocess.mask_invalid(candidates)).graph.node


def test_the_graph_resizes_to_the_detectors_very_pixels():
    model = network(crowded(ACTIVE))
    add_serving(model, 64, DetectConfig(), ACTIVE)
    model.graph.output.add(name="network/pixels")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    # 197 × 128 scales to a width of 98.5.
    for size in ((640, 480), (197, 128), (33, 50), (64, 64), (900, 100), (1, 500), (96, 64)):
        pixels = torch.randint(256, (*size[::-1], 3), dtype=torch.uint8)
        (theirs,) = session.run(["network/pixels"], {"pixels": pixels[None].numpy()})
        ours = resized(pixels, fit_size(size, 64, 64))
        np.testing.assert_array_equal(theirs[0], ours)
