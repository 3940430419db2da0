"""Other detectors, a user's own boxes, SigLIP's towers, and the matching of names."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torch.nn import functional as F

import oraq as api
from oraq.box_ops import cxcywh_to_xyxy
from oraq.checkpoints.model_file import read_info
from oraq.data.dataset import Dataset
from oraq.data.pixels import pixels_of
from oraq.engine.features import make_features
from oraq.frozen import language, views
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.extractor import Extractor
from oraq.frozen.names import describe_matches, match_classes
from oraq.frozen.origin import Frozen
from oraq.frozen.text import TextVectors
from oraq.models.detectors.coco import COCO
from oraq.models.feature_student import FeatureStudentConfig
from oraq_data.errors import OraqError
from oraq_data.synthetic.scenes import draw_scene
from oraq_data.vocabulary import Vocabulary
from support import oraq, settings, write_json
from tiny_frozen import CONTEXT, LANGUAGE_WIDTH, save_siglip, tiny_frozen

NAMES = {0: "person", 1: "ball", 2: "cone"}
SMALL = {"id2label": NAMES, "d_model": 32, "num_queries": 9, "decoder_ffn_dim": 16}
REAL_TIME = SMALL | {
    "encoder_in_channels": [16, 16, 16],
    "encoder_hidden_dim": 32,
    "encoder_ffn_dim": 16,
    "decoder_in_channels": [32, 32, 32],
    "decoder_layers": 2,
}
STAGES = {"hidden_sizes": [16] * 4, "depths": [1] * 4, "out_indices": [2, 3, 4]}


def tiny_detector(kind):
    """A configuration, and its image processor."""
    size = {"height": 96, "width": 96}
    if kind == "rt-detr":
        backbone = transformers.RTDetrResNetConfig(embedding_size=8, **STAGES)
        config = transformers.RTDetrConfig(backbone_config=backbone, **REAL_TIME)
        return config, transformers.RTDetrImageProcessor(size=size)
    if kind == "d-fine":
        stages = {f"stage_{part}_channels": [16] * 4 for part in ("in", "mid", "out")}
        stages |= {"stem_channels": [3, 8, 16], "stage_num_blocks": [1] * 4}
        backbone = transformers.HGNetV2Config(stage_numb_of_layers=[1] * 4, **stages, **STAGES)
        config = transformers.DFineConfig(backbone_config=backbone, **REAL_TIME)
        return config, transformers.RTDetrImageProcessor(size=size)
    if kind == "rf-detr":
        layers = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
        backbone = transformers.RfDetrDinov2Config(
            image_size=96, patch_size=16, num_windows=2, out_indices=[1, 2], **layers
        )
        config = transformers.RfDetrConfig(backbone_config=backbone, group_detr=1, **SMALL)
        return config, transformers.RfDetrImageProcessor(size=size)
    backbone = transformers.ResNetConfig(embedding_size=8, **STAGES)
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16}
    config = transformers.DetrConfig(backbone_config=backbone, **layers, **SMALL)
    return config, transformers.DetrImageProcessor(size={"shortest_edge": 64, "longest_edge": 99})


@pytest.mark.parametrize("kind", ["rt-detr", "d-fine", "rf-detr", "detr"])
def test_a_detector_of_transformers_finds_what_the_library_does(kind, here):
    torch.manual_seed(0)
    config, processor = tiny_detector(kind)
    model = transformers.AutoModelForObjectDetection.from_config(config).eval()
    for weight in model.parameters():
        if weight.ndim > 1:  # as they start, many are zero, or so small that no pixel matters
            torch.nn.init.kaiming_normal_(weight, nonlinearity="linear")
    model.save_pretrained("detector")
    processor.save_pretrained("detector")
    own = {"student.detector": "detector", "student.language": None, "image_size": 64}
    oraq("new", "--objects", "ball", "--verbs", "hold", "--out", "model", *settings(own))
    Path("detector").rename("gone")

    picture = draw_scene("a", look_alikes=False)[0].resize((96, 96 if kind != "detr" else 64))
    detector = api.Detector.load("model", precision="fp32")
    with torch.no_grad():
        theirs = model(**processor(picture, return_tensors="pt"))
        ours = detector.student.extractor.detector(pixels_of(picture)[None])
    scores = theirs.logits.softmax(-1)[..., :-1] if kind == "detr" else theirs.logits.sigmoid()
    torch.testing.assert_close(ours.boxes, theirs.pred_boxes, atol=1e-3, rtol=0)
    expected = scores / scores.sum(dim=-1, keepdim=True).clamp(min=1)
    torch.testing.assert_close(ours.probabilities, expected, atol=1e-3, rtol=0)
    detector(picture)  # its embeddings have the width that the student was built for


def labelled_boxes(dataset):
    """A detector's rows that are the labels themselves."""
    rows = []
    for image, name in enumerate(dataset.names):
        for label in dataset.record(image).labels:
            for number, (x1, y1, x2, y2) in enumerate([label.human_box, label.object_box], 1):
                box = [x1, y1, x2 - x1, y2 - y1]
                rows.append({"image_id": name, "category_id": number, "bbox": box, "score": 0.9})
    return rows


def write_boxes(name, rows):
    categories = [{"id": 1, "name": "person"}, {"id": 2, "name": "ball"}]
    write_json(Path(name), {"categories": categories, "annotations": rows})


def test_a_model_on_the_users_boxes_gives_those_boxes(manifests, here):
    dataset = Dataset(manifests["hoi"])
    write_boxes("boxes.json", labelled_boxes(dataset))
    changes = tiny_frozen(here) | {"student.boxes": "boxes.json", "steps": 1, "runtime.loggers": []}
    model = api.train(manifests["hoi"], "fast", "run", changes).model

    picture = manifests["hoi"].parents[1] / "hoi/images" / dataset.names[0]
    with pytest.raises(OraqError, match="--boxes FILE"):
        oraq("predict", model, picture, "--out", "found")
    oraq("predict", model, picture, "--out", "found", "--boxes", "boxes.json")
    best = json.loads(Path("found").read_text().splitlines()[0])
    people = [label.human_box for label in dataset.record(0).labels]
    assert any(best["human_box"] == pytest.approx(box, abs=0.01) for box in people)

    Path("boxes.json").rename("later.json")
    tuning = changes | {"student.boxes": "later.json", "init": model}
    tuned = api.train(manifests["hoi"], "fast", "tuned", tuning).model
    assert read_info(tuned).frozen.detector.source == "later.json"  # which `evaluate` reads


def test_boxes_that_would_be_misread_are_refused(manifests, here):
    def features(rows):
        write_boxes("boxes.json", rows)
        changes = {"student.boxes": "boxes.json", "student.language": None}
        return make_features(manifests["hoi"], "fast", changes | {"runtime.cache_dir": "c"}, False)

    dataset = Dataset(manifests["hoi"])
    rows, labels = labelled_boxes(dataset), dataset.label_counts("train").sum()
    said = features(rows)
    assert f"the boxes of {labels} of {labels} training labels.\n" in said
    some = [row for n, row in enumerate(rows) if n % 2 == 0 or n % 6 == 1]  # a third of the objects
    assert "The head cannot find the others" in features(some)

    following = dict(zip(dataset.names, np.roll(dataset.names, 1).tolist(), strict=True))
    for fault, wrong in {
        "has no boxes for 30 of the 31 pictures": rows[:2],
        "from 0 to 1": [row | {"bbox": [side / 288 for side in row["bbox"]]} for row in rows],
        "of only 0 of": [row | {"bbox": [side / 2 for side in row["bbox"]]} for row in rows],
        "labels that were tried": [row | {"image_id": following[row["image_id"]]} for row in rows],
        "1 may mean train_00001.jpg or test_00001.jpg": [rows[0] | {"image_id": 1}],
    }.items():
        with pytest.raises(OraqError, match=fault):
            features(wrong)


def test_a_plain_list_goes_by_cocos_ids_and_the_number_in_a_name(here):
    row = {"image_id": 139, "category_id": 47, "bbox": [10, 20, 30, 40], "score": 0.5}
    boxes = OwnBoxes(write_json(here / "boxes.json", [row]))
    found = boxes.detections("val/COCO_val2014_000000000139.jpg", (100, 200), boxes.classes)
    assert cxcywh_to_xyxy(found.boxes[0, 0]).tolist() == pytest.approx([0.1, 0.1, 0.4, 0.3])
    assert found.probabilities[0, :, boxes.classes.index("cup")].sum() == 0.5
    assert not boxes.of("140.jpg")
    with pytest.raises(OraqError, match="outside"):
        OwnBoxes(boxes.path).detections("139.jpg", (8, 8), boxes.classes)
    with pytest.raises(OraqError, match="category_id 0, which has no name"):
        OwnBoxes(write_json(here / "boxes.json", [row | {"category_id": 0}]))


def test_views_and_regions_are_timms_own_pooling(here):
    config = FeatureStudentConfig(
        **{k[8:]: v for k, v in tiny_frozen(here).items() if "student" in k}
    )
    frozen = Frozen.named_by(config)
    tower = Extractor(frozen.info, frozen.weights()).tower
    picture = draw_scene("a", look_alikes=False)[0].resize((200, 100))

    def expected(window, patches):
        crop = picture.crop(window).resize((64, 64), Image.Resampling.BICUBIC)
        tokens = tower.trunk.forward_features(pixels_of(crop).permute(2, 0, 1)[None] / 127.5 - 1)
        return F.normalize(tower.trunk.attn_pool(tokens[:, patches]))[0]

    # A person whose crop is 26 to 78 across, one who is too unsure, and the first one again.
    people = torch.tensor([[0.26, 0.5, 0.2, 0.4], [0.8, 0.5, 0.3, 0.9], [0.26, 0.5, 0.2, 0.41]])
    seen = views.view_boxes(people, torch.tensor([0.9, 0.4, 0.8]))
    assert seen.equal(torch.stack([torch.tensor([0.5, 0.5, 1, 1]), people[0], torch.zeros(4)]))
    # The top left quarter of that crop, and the right half of the picture.
    boxes = torch.tensor([[0.195, 0.37, 0.13, 0.26], [0.75, 0.5, 0.5, 1]])
    whole, regions = views.look(tower, pixels_of(picture), torch.tensor([200.0, 100]), seen, boxes)
    everything, crop, full = list(range(16)), (26, 24, 78, 76), (0, 0, 200, 100)
    wanted = [expected(full, everything), expected(crop, everything), torch.zeros(LANGUAGE_WIDTH)]
    wanted += [expected(crop, [0, 1, 4, 5]), expected(full, [n for n in everything if n % 4 > 1])]
    torch.testing.assert_close(torch.cat([whole, regions]), torch.stack(wanted), atol=5e-3, rtol=0)


def test_the_text_tower_is_open_clips(here):
    from open_clip.model import _build_text_tower

    info = language.describe(str(save_siglip(here / "siglip")))
    theirs = _build_text_tower(LANGUAGE_WIDTH, info.architecture["model_cfg"]["text_cfg"]).eval()
    theirs.load_state_dict(language.read_tower(info.source, "text."))
    tokens = F.pad(torch.tensor([[3, 2, 4, 5, 1]]), (0, CONTEXT - 5))  # "a bc", and its end
    ours = TextVectors(info, here)(["A_b.c"])
    torch.testing.assert_close(ours, F.normalize(theirs(tokens)).detach(), atol=1e-5, rtol=0)


def test_a_class_is_matched_by_the_card_by_its_name_or_by_its_meaning():
    classes = list(COCO.values())

    def embed(texts):
        likeness = {"mug": ("cup", 0.96), "camel": ("giraffe", 0.92), "bat": ("bird", 0.99)}
        vectors = torch.zeros(len(texts), len(classes) + 1)
        for vector, text in zip(vectors, texts, strict=True):
            name = text.split(maxsplit=4)[4]
            nearest, cosine = likeness.get(name, (name, 1))
            vector[[classes.index(nearest), -1]] = torch.tensor([cosine, (1 - cosine**2) ** 0.5])
        return vectors

    objects = ["worker", "Hot-dogs", "mug", "camel", "bat", "mouse"]
    vocabulary = Vocabulary(task="hoi", objects=objects, verbs=["hold"])
    matches = match_classes(vocabulary, classes, {"bat": "baseball_bat", "mouse": None}, embed)
    found = [None if match.number is None else classes[match.number] for match in matches]
    assert found == ["person", "hot dog", "cup", None, "baseball bat", None]
    said = describe_matches(objects, classes, matches)
    assert "mug is its cup" in said
    assert "no class for: camel, mouse" in said
    with pytest.raises(OraqError, match="bat: club, which is none of the detector's classes"):
        match_classes(vocabulary, classes, {"bat": "club"}, None)
    with pytest.raises(OraqError, match="no class for people"):
        match_classes(vocabulary, ["hand", "cup"], {}, None)
