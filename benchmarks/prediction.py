"""`oraq predict` at the papers' size, beside transformers' DETR: prediction.py PHOTOS

It downloads COCO's DETR, which is the peer and also the start of the `qpic` student that is timed.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download

from oraq_data.precision import cpu_has_bf16
from timing import call, seconds

PEER = "facebook/detr-resnet-50"
PHOTOS, CALIBRATION_PHOTOS = 20, 4


def _peer(folder: Path, dtype_name: str) -> None:
    """The loop of transformers' documentation."""
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, DetrForObjectDetection, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    dtype = getattr(torch, dtype_name)
    processor = AutoImageProcessor.from_pretrained(PEER, local_files_only=True)
    model = DetrForObjectDetection.from_pretrained(PEER, dtype=dtype, local_files_only=True).eval()
    for path in sorted(folder.iterdir()):
        picture = Image.open(path).convert("RGB")
        with torch.inference_mode():
            outputs = model(**processor(images=picture, return_tensors="pt").to(dtype))
        (found,) = processor.post_process_object_detection(outputs, 0, [picture.size[::-1]])
        print(json.dumps({name: values.tolist() for name, values in found.items()}))


def _save_student(path: Path) -> None:
    from oraq.checkpoints.model_file import ModelInfo, save_model
    from oraq.config.recipe import load_config
    from oraq.models.student import build_student
    from oraq_data.vocabulary import Vocabulary

    # As many classes as HICO-DET has.
    objects, verbs = ["person", *map(str, range(79))], list(map(str, range(117)))
    vocabulary = Vocabulary(task="hoi", objects=objects, verbs=verbs)
    config = load_config("qpic", "hoi")
    student = build_student(config.student, vocabulary)
    student.load_pretrained(config.optimizer)
    info = ModelInfo(
        student=config.student, detect=config.detect, image_size=800, vocabulary=vocabulary
    )
    save_model(path, student.state_dict(), info)


def _folder(name: str, photos: list[Path]) -> str:
    shutil.rmtree(name, ignore_errors=True)
    Path(name).mkdir()
    for photo in photos:
        shutil.copy(photo, name)
    return name


def compare(source: Path, count: int = PHOTOS) -> Iterator[str]:
    """Whole commands, on one photograph and on all. Their difference is free of start-up."""
    # So that no download is timed.
    for name in ("config.json", "preprocessor_config.json", "model.safetensors"):
        hf_hub_download(PEER, name)
    photos = sorted(source.glob("*.jpg"))[:count]
    if len(photos) < 2:
        sys.exit(f"{source} must hold at least two .jpg files.")
    folders = _folder("one", photos[:1]), _folder("all", photos)
    _save_student(Path("qpic.safetensors"))
    calibration = photos[-CALIBRATION_PHOTOS:]
    took = seconds(
        call, "oraq", "export", "qpic.safetensors", "--out", "int8.onnx", "--int8", *calibration
    )
    yield f"exporting in int8, calibrated on {len(calibration)} photographs, took {took:.0f} s"

    dtype = "bfloat16" if cpu_has_bf16() else "float32"
    if not cpu_has_bf16():
        yield "this CPU lacks bf16, so the peer runs in float32"
    predict = "oraq", "predict", "--out", "found.jsonl"
    commands = {
        f"transformers' DETR in {dtype}": (sys.executable, __file__, "--peer", dtype),
        f"oraq predict in {dtype}": (*predict, "qpic.safetensors"),
        "oraq predict in int8": (*predict, "int8.onnx"),
    }
    peer = None
    for name, command in commands.items():
        first, whole = (seconds(call, *command, folder) for folder in folders)
        steady, overall = (len(photos) - 1) / (whole - first), len(photos) / whole
        peer = peer or (steady, overall)
        yield (
            f"{name}: {steady:.2f} images/s ({steady / peer[0]:.1f}×), after {first:.1f} s for the "
            f"first; {overall:.2f} ({overall / peer[1]:.1f}×) over all {len(photos)}, with start-up"
        )


def prediction(hico: Path) -> Iterator[str]:
    return compare(hico / "images/test2015")


ROWS = (prediction,)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of .jpg files")
    parser.add_argument("--count", type=int, default=PHOTOS, help="how many of them are timed")
    parser.add_argument("--peer", metavar="DTYPE", help="only run the peer, on all of them")
    given = parser.parse_args()
    photos = given.photos.absolute()
    if given.peer:
        _peer(photos, given.peer)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for line in compare(photos, given.count):
                print(line, flush=True)
