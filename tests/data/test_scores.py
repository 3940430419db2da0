import json
import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.io import loadmat, savemat

import downloads
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.formats.official import OfficialFiles
from oraq_data.scoring import match, match_headline, score
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary
from support import oraq, run

VOCABULARY = Vocabulary(task="hoi", objects=["person", "ball"], verbs=["hold", "kick"])


@pytest.mark.parametrize("dataset", ["hico", "hoia", "vcoco"])
def test_reference_figures(dataset, test_data, tmp_path):
    root = {
        "hico": tmp_path,
        "hoia": test_data / "data/hoia",
        "vcoco": test_data / "data/vcoco-labels",
    }[dataset]
    if dataset == "hico":
        run(sys.executable, test_data / "tools/lay_out_hico.py", root, 0)
    found = tmp_path / "found.jsonl"
    run(
        sys.executable, test_data / "tools/make_detections.py", dataset, root / "annotations", found
    )
    scores = json.loads(oraq("score", found, "--dataset", dataset, "--root", root, "--json"))
    expected = json.loads((test_data / "expected/scores.json").read_text())[dataset]
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=0.005)


def iou(a, b, pad):
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    shared = (width + pad) * (height + pad) if width > 0 and height > 0 else 0
    return shared / (sum((x[2] - x[0] + pad) * (x[3] - x[1] + pad) for x in (a, b)) - shared)


def one_at_a_time(protocol, found, true):
    """The protocols as their descriptions read, with loops."""
    hico, precisions = protocol == "hico", []

    def label(row):
        return row[3:5] if hico else row[4]

    for wanted in {label(row) for row in true}:
        taken, hits = set(), []
        for row in sorted((row for row in found if label(row) == wanted), key=lambda row: -row[5]):
            quality = {
                n: min(iou(row[1], t[1], hico), iou(row[2], t[2], hico))
                for n, t in enumerate(true)
                if (t[0], t[3:5]) == (row[0], row[3:5])
            }
            close = [n for n in quality if quality[n] >= 0.5]
            claimed = {max(close, key=quality.get)} if hico and close else set(close)
            hits.append(bool(claimed - taken))
            taken |= claimed
        positives = sum(label(row) == wanted for row in true)
        curve = [
            (sum(hits[: n + 1]) / positives, sum(hits[: n + 1]) / (n + 1)) for n in range(len(hits))
        ]
        levels = (
            [n * 0.1 for n in range(11)]
            if hico
            else [n / positives for n in range(1, positives + 1)]
        )
        precisions.append(
            np.mean([max((p for r, p in curve if r >= level), default=0) for level in levels])
        )
    return 100 * np.mean(precisions)


near = st.integers(0, 4)
boxes = st.builds(lambda x, y, w, h: (x, y, x + 8 + w, y + 8 + h), near, near, near, near)
rows = st.tuples(st.integers(0, 1), boxes, boxes, st.integers(0, 1), st.integers(0, 1))


@pytest.mark.parametrize("protocol", ["hico", "hoia"])
@given(
    true=st.lists(rows, min_size=1, max_size=10),
    found=st.lists(rows, max_size=30),
    rng=st.randoms(),
)
def test_columns_agree_with_loops(protocol, true, found, rng):
    ranks = rng.sample(range(100), len(found))
    found, true = (
        [(*row, n / 100) for row, n in zip(found, ranks, strict=True)],
        [(*row, 1) for row in true],
    )
    truth = Truth(protocol, ["a", "b"], Detections.from_rows(true))
    scores = score(Detections.from_rows(found), Truth.from_bytes(truth.to_bytes()), VOCABULARY)
    assert scores.metrics["map"] == pytest.approx(one_at_a_time(protocol, found, true))


def test_an_image_without_boxes_counts_except_for_known_objects():
    box = (0, 0, 10, 10)
    true = Detections.from_rows([(0, box, box, 1, 0, 1), (0, box, box, 1, 1, 1)])
    truth = Truth("hico", ["pair", "empty"], true, rare=[(0, 1)], unseen=[(1, 1)])
    found = Detections.from_rows([(1, box, box, 1, 0, 0.9), (0, box, box, 1, 0, 0.5)])
    metrics = score(found, truth, VOCABULARY).metrics
    assert [metrics[f"map{part}"] for part in ("", "_rare", "_non_rare", "_unseen", "_seen")] == [
        25,
        50,
        0,
        0,
        50,
    ]
    assert metrics["known_object_map_rare"] == 100


def test_memory_does_not_grow_with_images_or_verbs_times_objects():
    names, box = [f"class {number}" for number in range(2000)], (0, 0, 10, 10)
    vocabulary = Vocabulary(task="hoi", objects=names, verbs=names[:200])
    rows = Detections.from_rows([(19_999, box, box, 1999, 199, 1)])
    truth = Truth("hico", [""] * 20_000, rows)
    tracemalloc.start()
    scores = score(rows, truth, vocabulary)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores.per_class == {"class 199 class 1999": 100}
    assert peak < 5e6


@pytest.fixture
def vcoco_rows(tmp_path):
    downloads.vcoco(tmp_path)
    human, ball, bystander = [2, 4, 21, 43], [20, 10, 31, 21], [40, 4, 59, 43]
    rows = [
        {
            "image": f"COCO_val2014_{n:012d}.jpg",
            "human_box": h,
            "object_box": ball,
            "object": 37,
            "verb": v,
            "score": s,
        }
        for n in range(5, 9)
        for h, v, s in (
            (human, "hit_obj", 0.5),
            (human, "hit_instr", 0.4),
            (bystander, "hit_obj", 0.9),
        )
    ]
    (tmp_path / "found.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "found.jsonl", "--dataset", "vcoco", "--root", tmp_path


def test_roles_ignore_bystanders_and_scenario_1_wants_no_box_for_no_role(vcoco_rows):
    scores = json.loads(oraq("score", *vcoco_rows, "--json"))
    assert scores["per_class"] == {"hit_instr": 0, "hit_obj": 100}
    assert (scores["role_map"], scores["role_map_scenario_2"]) == (50, 100)
    assert "Scenario 1, without point_instr" in oraq("score", *vcoco_rows)


def test_vcoco_pickle(vcoco_rows, tmp_path):
    oraq("score", *vcoco_rows, "--official", tmp_path)
    entries = pickle.loads((tmp_path / "vcoco_detections.pkl").read_bytes())
    assert [entry["image_id"] for entry in entries] == [5, 5, 6, 6, 7, 7, 8, 8, 5, 6, 7, 8]
    first = entries[0]
    assert len(first) == 2 + 26 + 25
    assert (first["person_box"], first["hit_obj"], first["hit_agent"]) == (
        [2, 4, 21, 43],
        [20, 10, 31, 21, 0.5],
        0.5,
    )
    assert np.isnan(first["hold_obj"]).all()
    assert entries[-1]["hold_obj"][4] == entries[-1]["stand_agent"] < 0

    oraq("score", *vcoco_rows, "--official", tmp_path)
    theirs = pickle.dumps(entries[:2], protocol=2)
    (tmp_path / "vcoco_detections.pkl").write_bytes(theirs)
    with pytest.raises(OraqError, match="left as it is"):
        oraq("score", *vcoco_rows, "--official", tmp_path)
    assert (tmp_path / "vcoco_detections.pkl").read_bytes() == theirs


def test_hico_matlab_files(tmp_path):
    vocabulary = load_card("hico").vocabulary()
    row = (
        0,
        (1, 2, 3, 4),
        (5, 6, 7, 8),
        vocabulary.objects.index("airplane"),
        vocabulary.verbs.index("fly"),
        0.5,
    )
    export = OfficialFiles(tmp_path, vocabulary)
    assert export.paths[-1].name == "detections_80.mat"
    del export.paths[5:]
    export.write(Detections.from_rows([row]), ["HICO_test2015_00009767.jpg"])
    cells = loadmat(tmp_path / "detections_05.mat")["all_boxes"]
    assert cells.shape == (10, 9658)
    assert cells[3, -1].tolist() == [[1, 2, 3, 4, 5, 6, 7, 8, 0.5]]
    assert sum(cell.size for cell in cells.ravel()) == 9
    assert len(list(tmp_path.glob("*.mat"))) == 5
    with pytest.raises(OraqError, match="Only HICO-DET and V-COCO"):
        OfficialFiles(tmp_path, VOCABULARY)

    OfficialFiles(tmp_path, vocabulary)
    savemat(tmp_path / "detections_80.mat", {"all_boxes": [1]})
    with pytest.raises(OraqError, match=r"detections_80\.mat exists"):
        OfficialFiles(tmp_path, vocabulary)


def test_active_ap_agrees_with_pycocotools():
    rng = np.random.default_rng(0)
    true = np.hstack([rng.uniform(0, 200, (60, 2)), rng.uniform(20, 90, (60, 2))])
    image, crowd, copied = rng.integers(0, 25, 60), rng.random(60) < 0.1, rng.integers(0, 60, 400)
    found, scores = np.abs(true[copied] + rng.normal(0, 7, (400, 4))), rng.random(400)

    def ours(xywh, images, verbs, scores):
        columns = zip(
            images, np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]), verbs, scores, strict=True
        )
        return Detections.from_rows([(i, NO_BOX, box, ABSENT, v, s) for i, box, v, s in columns])

    truth = Truth(
        "coco",
        list(map(str, range(30))),
        ours(true, image, np.where(crowd, IGNORED, ABSENT), [1] * 60),
    )
    rows = ours(found, image[copied], [ABSENT] * 400, scores)
    metrics = score(rows, truth, VOCABULARY).metrics
    for matching in (match(rows, truth, VOCABULARY), match_headline(rows, truth, VOCABULARY)):
        assert matching.mean_ap() == pytest.approx(metrics[matching.metric])

    coco = COCO()
    annotations = [
        {
            "id": n + 1,
            "image_id": int(image[n]),
            "category_id": 1,
            "bbox": list(true[n]),
            "area": 1,
            "iscrowd": int(crowd[n]),
        }
        for n in range(60)
    ]
    coco.dataset = {
        "info": {},
        "images": [{"id": n} for n in range(30)],
        "categories": [{"id": 1}],
        "annotations": annotations,
    }
    coco.createIndex()

    def theirs(thresholds):
        evaluator = COCOeval(
            coco,
            coco.loadRes(np.column_stack([image[copied], found, scores, np.ones(400)])),
            "bbox",
        )
        evaluator.params.iouThrs = np.array(thresholds)
        evaluator.evaluate()
        evaluator.accumulate()
        return 100 * evaluator.eval["precision"][..., 0, -1].mean()

    expected = {"ap": np.linspace(0.5, 0.95, 10), "ap25": [0.25], "ap50": [0.5], "ap75": [0.75]}
    assert metrics == pytest.approx(
        {key: theirs(value) for key, value in expected.items()}, abs=1e-4
    )
    assert 5 < metrics["ap"] < 95
    assert score(Detections.from_rows([]), truth, VOCABULARY).metrics["ap50"] == 0


def test_detections_on_a_frame_that_visor_sets_aside_do_not_count(tmp_path):
    downloads.epic(tmp_path)
    (path,) = tmp_path.glob("*/annotations/val/P*.json")
    content = json.loads(path.read_text())
    first, second = content["video_annotations"][:2]
    second["annotations"] = [
        mask | {"in_contact_object": "inconclusive"} for mask in first["annotations"]
    ]
    path.write_text(json.dumps({"video_annotations": [first, second]}))
    rows = [
        {"image": frame["image"]["name"], "object_box": [10, 5, 30, 30], "score": score}
        for frame, score in ((first, 0.5), (second, 0.9))
    ]
    (found := tmp_path / "found.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scores = json.loads(oraq("score", found, "--dataset", "epic", "--root", tmp_path, "--json"))
    assert (scores["images"], scores["ap"]) == (1, pytest.approx(100))
