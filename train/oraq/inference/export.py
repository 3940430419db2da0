"""`oraq export`: a model as one ONNX file, for images of any size."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor, nn

from oraq.checkpoints.model_file import ModelInfo, load_model
from oraq.inference.postprocess import PostProcessor
from oraq.models.student import Student
from oraq.structures import Candidates, Images
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file


class Exported(nn.Module):
    def __init__(self, student: Student, info: ModelInfo) -> None:
        super().__init__()
        self.student, self.config = student.requires_grad_(False), info.detect
        self.postprocess = PostProcessor(info.detect, info.vocabulary)
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        candidates = self.student.candidates(self.student(Images(pixels)), self.config)
        scores, object_boxes, human_boxes, objects = self.postprocess.mask_invalid(candidates)
        if human_boxes is None or objects is None:
            return scores, object_boxes.clamp(0, 1)
        return scores, object_boxes.clamp(0, 1), human_boxes.clamp(0, 1), objects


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
    student, info = load_model(model)
    if not student.backbone.exportable:
        raise OraqError(
            f"A {info.student.backbone} backbone cannot be exported: its layers depend on the "
            "image's size."
        )
    exported, example = Exported(student, info), torch.zeros(1, 320, 448, 3, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                exported,
                (example,),
                input_names=["pixels"],
                output_names=Candidates._fields[: len(exported(example))],
                dynamic_shapes=({1: "height", 2: "width"},),
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).splitlines()[0]
        raise OraqError(f"torch cannot export {model} for images of any size: {reason}") from None
    assert program
    program.model.metadata_props["oraq"] = info.model_dump_json()
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    write_file(out, program.model_proto.SerializeToString())
