"""`oraq export`: a model as one ONNX file, for images of any size."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor, nn

from oraq.detector import Detector
from oraq.tensors import Candidates, Images, tensors_in
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file


class Exported(nn.Module):
    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self.student, self.config, self.validity = (
            detector.student,
            detector.info.detect,
            detector.select.validity,
        )

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        found = self.student.candidates(self.student(Images(pixels)), self.config)
        if found.objects is not None:
            found = found._replace(scores=found.scores * self.validity[found.objects])
        if found.human_boxes is not None:
            found = found._replace(human_boxes=found.human_boxes.clamp(0, 1))
        found = found._replace(object_boxes=found.object_boxes.clamp(0, 1))
        return tuple(tensors_in(found))


def _is_exported(path: Path) -> bool:
    import onnx
    from google.protobuf.message import DecodeError

    # A model starts with its ir_version, so other large files need not be read.
    if first_bytes(path, 1) != b"\x08":
        return False
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        return False
    return any(entry.key == "oraq" for entry in model.metadata_props)


def export(model: Path, out: Path) -> None:
    if not find_spec("onnxscript"):
        raise OraqError(
            'Exporting needs the `onnx` extra: in Oraq\'s folder, `pip install ".[onnx]"`.'
        )
    out = claim(out, "an ONNX model that Oraq exported", _is_exported)
    detector = Detector.load(model, "cpu", "fp32")
    if "swin" in detector.info.student.backbone:
        raise OraqError(
            "A Swin backbone cannot be exported: its windows depend on the image's size."
        )
    exported, example = Exported(detector).eval(), torch.zeros(1, 320, 448, 3, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            exported,
            (example,),
            input_names=["pixels"],
            output_names=Candidates._fields[: len(exported(example))],
            dynamic_shapes=({1: "height", 2: "width"},),
            verbose=False,
        )
    assert program
    program.model.metadata_props["oraq"] = detector.info.model_dump_json()
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    write_file(out, program.model_proto.SerializeToString())
