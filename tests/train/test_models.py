"""Using a saved model: predicting, scoring, exporting, fine-tuning, and converting others'."""

import argparse
import json
import os
import re
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

import downloads
from learners import RECIPES
from oraq import Detector
from oraq.checkpoints.model_file import load_model, save_model
from oraq_data.errors import OraqError
from oraq_data.synthetic.scenes import draw_scene
from served import assert_the_export_gives_the_rows_of
from stand_in import build_stand_in
from support import TINY, oraq, settings, tiny

STUDENTS = ["qpic", "cdn", "hotr", "paired", "detr", "primed", "dino"]


def never_a_person(path):
    """No verb goes with a person, so a model whose every object is one gives no rows."""
    student, info = load_model(path)
    weights = student.state_dict()
    for head, names in student.class_names(info.vocabulary).items():
        if head in ("object_head", "detector_class_head") and info.vocabulary.verbs:
            weights[f"{head}.bias"][names.index("person")] -= 3
    save_model(path, weights, info)


@pytest.fixture(scope="module")
def model(manifests, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def model(student):
        (recipe, task), out = RECIPES[student], folder / student
        if not out.exists():
            changes = tiny(recipe, task) | {"optimizer.lr": 1e-3, "optimizer.ema": 0}
            oraq(
                "train",
                "--shards",
                manifests[task],
                "--recipe",
                recipe,
                "--steps",
                3,
                "--out",
                out,
                *settings(changes),
            )
            never_a_person(out / "model.safetensors")
        return out / "model.safetensors"

    return model


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("student", STUDENTS)
def test_predict_needs_the_model_alone_and_agrees_with_evaluate(model, manifests, student, here):
    task = RECIPES[student][1]
    root = manifests[task].parents[1] / task
    shutil.copy(model(student), "alone.safetensors")
    photos = sorted(root.glob("images/test_*"))
    exact = "--precision", "fp32"
    oraq("predict", "alone.safetensors", *photos, "--out", "found.jsonl", *exact)
    scores = json.loads(
        oraq(
            "evaluate",
            "alone.safetensors",
            "--shards",
            manifests[task],
            "--detections",
            "same.jsonl",
            "--json",
            *exact,
        )
    )
    found, same = rows_of(here / "found.jsonl"), rows_of(here / "same.jsonl")
    assert [row["score"] for row in found] == pytest.approx(
        [row["score"] for row in same], abs=1e-5
    )
    assert found[0]["object_box"] == pytest.approx(same[0]["object_box"], abs=0.01)
    assert list(found[0]) == (
        ["image", "object_box", "score"]
        if task == "active"
        else ["image", "human_box", "object_box", "object", "verb", "score"]
    )
    scored = json.loads(
        oraq("score", "same.jsonl", "--dataset", manifests[task].stem, "--root", root, "--json")
    )
    assert scored.items() <= scores.items()

    oraq(
        "predict",
        "alone.safetensors",
        photos[0],
        "--out",
        "one.jsonl",
        "--draw",
        "drawn",
        "--attention",
        "--min-score",
        0,
    )
    assert {"test_00000.jpg.drawn.jpg", "test_00000.jpg.attention-1.jpg"} <= {
        path.name for path in (here / "drawn").iterdir()
    }


def test_predict_on_an_untidy_folder(model, here):
    picture = draw_scene("a", look_alikes=False)[0]
    (here / "photos/trip").mkdir(parents=True)
    picture.save("photos/a.PNG")
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90, expand=True).save("photos/trip/a.PNG", exif=exif)
    for stray in ("notes.txt", "._a.PNG", "broken.jpg"):
        (here / "photos" / stray).write_text("no image")
    with pytest.raises(OraqError, match=r"1 of the images were left out:\s+photos/broken\.jpg"):
        oraq("predict", model("qpic"), "photos", "--out", "found.jsonl", "--draw", "photos/drawn")
    rows = rows_of(here / "found.jsonl")
    upright, turned = (
        [r | {"image": ""} for r in rows if r["image"] == name] for name in ("a.PNG", "trip/a.PNG")
    )
    assert upright == turned != []
    assert (here / "photos/drawn/trip/a.PNG.drawn.jpg").exists()

    detector = Detector.load(model("qpic"))
    by_kind = detector(
        ["photos/trip/a.PNG", picture, np.asarray(picture)], min_score=upright[4]["score"]
    )
    assert [[row.score for row in found] for found in by_kind] == [
        [row["score"] for row in upright[:5]]
    ] * 3


def test_fine_tuning_keeps_the_rows_whose_names_match(model, tmp_path):
    downloads.hoia(tmp_path / "hoia")
    manifest = build_stand_in(tmp_path, "hoia", tmp_path / "hoia")
    with pytest.raises(OraqError, match="other classes"):
        oraq("evaluate", model("qpic"), "--shards", manifest)
    small = "--image-size", 64, "--batch-size", 2, "--steps", 0
    oraq(
        "train", "--shards", manifest, "--init", model("qpic"), *small, "--out", tmp_path / "tuned"
    )
    old, new = load_file(model("qpic")), load_file(tmp_path / "tuned/model.safetensors")
    assert torch.equal(
        new["object_head.weight"][[0, 8, 11]], old["object_head.weight"][[0, 1, 5]]
    )  # person, ball
    assert torch.equal(new["verb_head.bias"][[6, 7]], old["verb_head.bias"][[0, 2]])  # hold, kick
    assert not torch.isin(new["verb_head.bias"][:6], old["verb_head.bias"]).any()
    assert torch.equal(new["queries"], old["queries"])


def released_layout(cdn, objects=81, verbs=117):
    """A small checkpoint, named by torch's own modules as the released ones are."""
    from torch import nn
    from torchvision.models import resnet50

    def mlp(*widths):
        return nn.ModuleDict({"layers": nn.ModuleList(map(nn.Linear, widths, widths[1:]))})

    def decoder():
        return nn.TransformerDecoder(nn.TransformerDecoderLayer(32, 4, 48), 2, nn.LayerNorm(32))

    transformer = {
        "encoder": nn.ModuleDict(
            {"layers": nn.ModuleList([nn.TransformerEncoderLayer(32, 4, 48)])}
        ),
        "decoder": decoder(),
    }
    parts = {
        "backbone": nn.Sequential(nn.ModuleDict({"body": resnet50(zero_init_residual=True)})),
        "transformer": nn.ModuleDict(
            transformer | ({"interaction_decoder": decoder()} if cdn else {})
        ),
        "input_proj": nn.Conv2d(2048, 32, 1),
        "query_embed": nn.Embedding(9, 32),
        "obj_class_embed": nn.Linear(32, objects),
        "verb_class_embed": nn.Linear(32, verbs),
        **{f"{side}_bbox_embed": mlp(32, 32, 32, 4) for side in ("sub", "obj")},
        **({} if cdn else {"query_embed_sp": mlp(12, 32, 32), "query_embed_obj": mlp(512, 32, 32)}),
    }
    weights = {
        k: v
        for k, v in nn.ModuleDict(parts).state_dict().items()
        if not re.search(r"\.fc\.|num_batches", k)
    }
    return {"model": weights, "epoch": 79, "args": argparse.Namespace(nheads=4, pre_norm=False)}


@pytest.mark.parametrize("kind", ["qpic", "cdn"])
def test_a_released_checkpoint_converts_and_predicts(kind, here):
    torch.save(saved := released_layout(kind == "cdn"), "released.pth")
    assert f"{kind} on resnet50" in oraq(
        "convert", "released.pth", "--dataset", "hico", "--out", "model.safetensors"
    )
    ours, packed = (
        load_file("model.safetensors"),
        saved["model"]["transformer.decoder.layers.1.multihead_attn.in_proj_weight"],
    )
    assert torch.equal(ours["decoder.layers.1.cross.key.weight"], packed[32:64])
    detector = Detector.load("model.safetensors")
    assert (detector.info.student.heads, bool(detector.info.detect.nms)) == (4, kind == "cdn")
    assert detector(Image.new("RGB", (600, 40)))[0].verb in detector.info.vocabulary.verbs


def test_checkpoints_that_do_not_fit_say_why(here):
    def refused(saved, message):
        torch.save(saved, "released.pth")
        with pytest.raises(OraqError, match=message):
            oraq("convert", "released.pth", "--dataset", "hico", "--out", "model.safetensors")

    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    refused(
        released_layout(False, 82, 29),
        "81 object classes and 29 verbs, but HICO-DET has 80 and 117",
    )
    saved = released_layout(False)
    saved["model"]["sub_bbox_embed.layers.2.bias"] = torch.zeros(5)
    refused(saved, r"human_box_head\.layers\.2\.bias is \[5\], not \[4\]")
    refused({"model": {}, "args": Payload()}, "is refused")
    assert list(here.iterdir()) == [here / "released.pth"]
    with pytest.raises(OraqError, match="needs `oraq convert` first"):
        Detector.load("released.pth")


def test_preview_draws_a_sheet_for_each_batch(manifests, tmp_path):
    oraq(
        "preview",
        "--shards",
        manifests["hoi"],
        "--batches",
        2,
        "--batch-size",
        8,
        "--out",
        tmp_path,
    )
    sheets = [np.asarray(Image.open(path)) for path in sorted(tmp_path.iterdir())]
    assert len(sheets) == 2
    assert all(sheet.shape[1] > 4 * 300 for sheet in sheets)
    assert all(sheet.std() > 20 for sheet in sheets)


def test_a_timm_backbone_that_oraq_never_names_trains_and_exports(manifests, here):
    changes = TINY | {"student.backbone": "test_efficientnet", "steps": 2}
    oraq("train", "--shards", manifests["hoi"], "--out", "run", *settings(changes))
    moments = load_file("run/checkpoint.safetensors")
    assert moments["optimizer.student.backbone.model.conv_stem.weight.exp_avg"].any()
    oraq("export", "run/model.safetensors", "--out", "model.onnx")
    assert_the_export_gives_the_rows_of("run/model.safetensors", score_error=1e-3)
