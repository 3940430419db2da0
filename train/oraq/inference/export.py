"""`oraq export`: one ONNX file that goes from a picture to its detections, in float or int8."""

import ast
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.model_file import ModelInfo, load_model
from oraq.inference.agreement import compare
from oraq.inference.detector import Detector
from oraq.inference.model_card import write_model_card
from oraq.inference.onnx_detector import OnnxDetector
from oraq.inference.onnx_file import METADATA_KEY, is_exported, is_onnx, pack_header, require_extra
from oraq.inference.pictures import find_pictures
from oraq.inference.postprocess import PostProcessor
from oraq.models.student import Student
from oraq.structures import Candidates, Images
from oraq_data.errors import OraqError
from oraq_data.files import claim, write_file
from oraq_data.pictures.images import read_image
from oraq_data.progress import console

CALIBRATION_PICTURES, COMPARED_PICTURES = 32, 8


class Exported(nn.Module):
    """The network: from a resized picture to its candidates."""

    def __init__(self, student: Student, info: ModelInfo) -> None:
        super().__init__()
        self.student, self.config = student.requires_grad_(False), info.detect
        self.postprocess = PostProcessor(info.detect, info.vocabulary)
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        candidates = self.student.candidates(self.student(Images(pixels)), self.config)
        scores, object_boxes, human_boxes, objects = self.postprocess.mask_invalid(candidates)
        if human_boxes is None or objects is None:
            return scores, object_boxes
        return scores, object_boxes, human_boxes, objects


def export(source: str | Path, out: Path, photos: Sequence[Path] = ()) -> list[str]:
    """In int8, if there are `photos` to calibrate on. Returns what the user should be told."""
    require_extra("Exporting", "onnx", "onnxruntime", "onnxscript")
    from oraq.inference.onnx_serving import add_serving

    out = claim(out, "an ONNX model that Oraq exported", is_exported)
    model = fetch_model(source)
    if is_onnx(model):
        raise OraqError(f"{source} is an ONNX file already. Give its model.safetensors.")
    student, info = load_model(model)
    _check_exportable(student, info)
    if photos:
        network, findings = _in_int8(student, info, model, photos)
    else:
        network, findings = _traced(student, info, model), []
    add_serving(network, info.image_size, info.detect, info.vocabulary)
    write_file(out, network.SerializeToString())
    write_model_card(out)
    return findings


def _check_exportable(student: Student, info: ModelInfo) -> None:
    if student.reads_pixels and not student.backbone.exportable:
        raise OraqError(
            f"A {info.student.backbone} backbone cannot be exported: its layers depend on the "
            "image's size."
        )
    if info.frozen and info.frozen.detector.kind == "boxes":
        raise OraqError(
            "This model has no detector, as it was trained on a file of boxes, so it cannot be "
            "exported. Train one without student.boxes."
        )


def _traced(student: Student, info: ModelInfo, model: Path) -> Any:
    from onnxscript import optimizer

    from oraq.inference.onnx_steps import OPSET, sigmoid

    exported, example = Exported(student, info), torch.zeros(1, 320, 448, 3, dtype=torch.uint8)
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                exported,
                (example,),
                input_names=["pixels"],
                output_names=Candidates._fields[: len(exported(example))],
                dynamic_shapes=({1: "height", 2: "width"},),
                opset_version=OPSET,
                custom_translation_table={torch.ops.aten.sigmoid.default: sigmoid},
                optimize=False,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).splitlines()[0]
        raise OraqError(f"torch cannot export {model} for images of any size: {reason}") from None
    assert program
    # Not its rewriting rules, which take a third of an export's time for what the runtime does too.
    optimizer.inline(program.model)
    optimizer.fold_constants(program.model, onnx_shape_inference=True)
    optimizer.optimize(program.model, num_iterations=0)
    program.model.metadata_props[METADATA_KEY] = pack_header(info.model_dump())
    for node in program.model.graph:
        # From the outermost module inwards, and then the operator.
        scopes = ast.literal_eval(node.metadata_props.get("pkg.torch.onnx.name_scopes", "[]"))
        if len(scopes) > 1:
            node.name = f"{scopes[-2]}/{node.name}"
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program.model_proto


def _in_int8(
    student: Student, info: ModelInfo, model: Path, photos: Sequence[Path]
) -> tuple[Any, list[str]]:
    import onnx

    from oraq.inference.quantize import quantize

    search = find_pictures(photos)
    search.report_passed_over()
    paths = _spread(list(search.pictures.values()), CALIBRATION_PICTURES)
    # A copy of its own, since a Detector changes its student.
    exact = Detector.load(model, "cpu", "fp32")
    pictures = [exact.prepare(read_image(path)).numpy() for path in paths]
    if all((pixels == pixels[0, 0]).all() for pixels in pictures):
        raise OraqError("The pictures to calibrate on are blank. Give some like the model's own.")
    console.print("Exporting and calibrating, which takes some minutes.")
    with tempfile.TemporaryDirectory() as folder:
        in_float, in_int8 = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(_traced(student, info, model), in_float)
        quantize(in_float, in_int8, student, pictures)
        quantized = onnx.load(in_int8)
        header = pack_header(info.model_dump() | {"calibration_pictures": len(paths)})
        onnx.helper.set_model_props(quantized, {METADATA_KEY: header})
        onnx.save(quantized, in_int8)

        rounded = OnnxDetector(in_int8)
        inputs = [exact.read(path) for path in _spread(paths, COMPARED_PICTURES)]
        both = zip(exact.detect_each(inputs), rounded.detect_each(inputs), strict=True)
        agreement = compare((ours.detections, theirs.detections) for ours, theirs in both)
        if not agreement.is_good:
            raise OraqError(
                f"The check of {model} failed, so nothing was written: {agreement}. Calibrate on "
                "pictures like those it was trained on, or leave out --int8."
            )
    return quantized, [
        f"Calibrated on {len(paths)} of the {len(search.pictures):,} pictures.",
        f"On {len(inputs)} of those, {agreement}.",
    ]


def _spread(paths: list[Path], count: int) -> list[Path]:
    """At most `count`, from all over the list, since neighbours are often alike."""
    positions = np.linspace(0, len(paths), min(count, len(paths)), endpoint=False, dtype=int)
    return [paths[position] for position in positions]
