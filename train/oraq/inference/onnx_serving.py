"""Putting the resizing and the selection round an exported network, and taking them off again."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, inliner, numpy_helper

from oraq.config.schema import PAPER_LONG_SIDE, PAPER_SIZE, DetectConfig
from oraq_data.vocabulary import Vocabulary

# The first begins the names of all that is added, and the second those of the network's own ends.
SERVING, NETWORK = "serving/", "network/"
ROWS: dict[str, tuple[int, list[str | int]]] = {
    "verb": (TensorProto.STRING, ["detections"]),
    "object": (TensorProto.STRING, ["detections"]),
    "score": (TensorProto.FLOAT, ["detections"]),
    "human_box": (TensorProto.FLOAT, ["detections", 4]),
    "object_box": (TensorProto.FLOAT, ["detections", 4]),
}


def add_serving(
    model: onnx.ModelProto, image_size: int, detect: DetectConfig, vocabulary: Vocabulary
) -> None:
    """Make a network take a picture of any size, and give its detections beside its candidates."""
    from oraq.inference import onnx_steps as steps  # which needs onnxscript

    graph, settings = model.graph, _settings(image_size, detect, vocabulary)
    ends = [end.name for end in (*graph.input, *graph.output)]
    _rename(graph, {name: NETWORK + name for name in ends})
    # The steps' parameters are named after what they are given.
    given = {name: SERVING + name for name in settings}
    given |= {name: NETWORK + name for name in ends} | {"pixels": "pixels"}

    for position, node in enumerate(_inlined(steps.resize, given, [NETWORK + "pixels"])):
        graph.node.insert(position, node)  # nodes must be in the order in which they can run
    if vocabulary.task == "active":
        made = {name: SERVING + name for name in ("human_boxes", "objects")}
        graph.node.extend(_inlined(steps.as_pairs, given, list(made.values())))
        given |= made
    graph.node.extend(_inlined(steps.select, given, list(ROWS)))
    for name in ends[1:]:
        step = steps.clipped if name.endswith("boxes") else steps.unchanged
        graph.node.extend(_inlined(step, {"candidates": given[name]}, [name]))

    for name, value in settings.items():
        graph.initializer.append(numpy_helper.from_array(np.asarray(value), given[name]))
    graph.output.extend(helper.make_tensor_value_info(name, *form) for name, form in ROWS.items())
    # Inside the network, "height" and "width" go on meaning those of the resized picture.
    shape: list[str | int] = [1, "picture_height", "picture_width", 3]
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, shape))


def remove_serving(model: onnx.ModelProto) -> bool:
    """Leave only the network, which is all that Oraq 0.1 wrote. Returns whether there was more."""
    graph = model.graph
    if not any(node.name.startswith(SERVING) for node in graph.node):
        return False
    for parts in (graph.node, graph.initializer):
        for position in reversed(range(len(parts))):
            if parts[position].name.startswith(SERVING):
                del parts[position]
    del graph.output[-len(ROWS) :]
    _rename(graph, {NETWORK + end.name: end.name for end in (*graph.input, *graph.output)})
    return True


def _settings(image_size: int, detect: DetectConfig, vocabulary: Vocabulary) -> dict[str, Any]:
    """The constants that the steps take. An active object is a pair without a person or names."""
    is_hoi = vocabulary.task == "hoi"
    verbs = vocabulary.verbs if is_hoi else [""]
    objects = [*vocabulary.objects, ""] if is_hoi else [""]
    has_object_box = np.ones((len(objects), 1), dtype=bool)
    has_object_box[-1] = not is_hoi
    by_verb = detect.nms_by == "interaction"
    return {
        "limits": np.array([image_size, PAPER_LONG_SIDE * image_size / PAPER_SIZE]),
        "top_k": np.array([detect.top_k or np.iinfo(np.int32).max], dtype=np.int64),
        "has_nms": np.array(detect.nms is not None),
        "nms": np.float32(detect.nms or 0),
        "object_power": np.float32(0.5 if is_hoi else 1),
        "verb_groups": np.arange(len(verbs)) if by_verb else np.zeros(len(verbs), dtype=np.int64),
        "verb_names": np.array(verbs, dtype=object),
        "object_names": np.array(objects, dtype=object),
        "has_object_box": has_object_box,
        "has_human_box": np.array(is_hoi),
        "nan": np.float32("nan"),
    }


def _inlined(step: Any, given: Mapping[str, str], outputs: list[str]) -> list[onnx.NodeProto]:
    """A step as nodes of the standard's own operators, since Oraq opens no file with others."""
    function, model = step.to_function_proto(), step.to_model_proto()
    inputs = [given[name] for name in function.input]
    call = helper.make_node(function.name, inputs, outputs, domain=function.domain)
    model.graph.CopyFrom(onnx.GraphProto(node=[call]))
    model.functions.append(function)
    model.opset_import.append(helper.make_opsetid(function.domain, 1))
    graph = inliner.inline_local_functions(model).graph
    prefix = f"{SERVING}{outputs[0].removeprefix(SERVING)}/"
    made = {name for node in graph.node for name in node.output} - set(outputs)
    _rename(graph, {name: prefix + name for name in made})
    for number, node in enumerate(graph.node):
        node.name = f"{prefix}{number}"
    return list(graph.node)


def _rename(graph: onnx.GraphProto, names: Mapping[str, str]) -> None:
    """Wherever the tensors are made or read, but not in the graph's own inputs and outputs."""
    for described in graph.value_info:
        described.name = names.get(described.name, described.name)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
        for attribute in node.attribute:
            if attribute.HasField("g"):  # a branch, or a loop's body
                _rename(attribute.g, names)
