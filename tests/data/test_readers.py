import gzip
import json
import shutil
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import downloads
from oraq_data.card import built_in, load_card
from oraq_data.errors import OraqError
from oraq_data.readers import locate, read_records
from oraq_data.records import Label
from oraq_data.synthetic.scenes import draw_scene
from support import write_json


def read(name, root, split="train", **changes):
    files = locate(load_card(name, changes), root, split, with_images=False)
    return {record.name: record.labels for record in read_records(files)}, files.problems


def relations(labels):
    return Counter(
        (la.human_box, la.object_box, la.object, verb) for la in labels for verb in la.verbs
    )


def test_cards():
    cards = {name: load_card(name) for name in built_in()}
    hico = cards["hico"]
    assert (len(hico.objects), len(hico.verbs), len(hico.interactions), len(hico.rare)) == (
        80,
        117,
        600,
        138,
    )
    assert cards["vcoco"].vocabulary().validity().shape == (81, 29)
    assert len(load_card("hico", {"zero_shot": "rare_first"}).unseen) == 120


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("hico", "hico-det/corre_hico"),
        ("vcoco", "vcoco-photos/annotations/corre_vcoco"),
        ("hoia", "hoia/annotations/corre_hoia"),
    ],
)
def test_cards_hold_the_validity_matrices(name, file, test_data):
    import numpy as np

    expected = np.load(test_data / f"data/{file}.npy").T
    assert (load_card(name).vocabulary().validity()[: len(expected)] == expected).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"verb": []}, "verb: there is no such setting"),
        ({"objects": ["person", "Ball", "ball"]}, "'ball' is listed 2 times"),
        ({"objects": ["ball"]}, "with 'person'"),
        ({"combinations.ball": ["eat"]}, "ball: eat"),
        ({"select": "all"}, "only the visor format reads it"),
        ({"splits.test.format": "coco"}, "coco format is not for the hoi task"),
        ({"splits.test.extra": "a.json"}, "does not read `extra`"),
        ({"protocol": "vcoco"}, "needs test in the vcoco format"),
        ({"zero_shot": "nope"}, "zero_shot is one of"),
    ],
)
def test_a_wrong_card_says_why(changes, message):
    with pytest.raises(OraqError, match=message):
        load_card("demo", changes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_cards_and_labels_as_windows_saves_them(encoding, tmp_path):
    text = "task: hoi\nobjects: [person, café]\nverbs: [hold]\nsplits:\n" + "".join(
        f"  {split}: {{format: pairs, labels: a.json, images: .}}\n" for split in ("train", "test")
    )
    (tmp_path / "card.yaml").write_text(text, encoding, newline="\r\n")
    (tmp_path / "a.json").write_text(
        json.dumps([downloads.pair_record("é.jpg")], ensure_ascii=False), encoding
    )
    assert read(str(tmp_path / "card.yaml"), tmp_path)[0]["é.jpg"][0].object == "café"


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "card.yaml").write_text("task: hoi\nverbs: [a]\nverbs: [b]\n")
    with pytest.raises(OraqError, match=r"verbs is repeated\s+at line 3"):
        load_card(str(tmp_path / "card.yaml"))


def test_hico_is_the_same_from_all_three_downloads(test_data, tmp_path):
    def unpacked(name):
        return json.loads(
            gzip.decompress((test_data / f"data/hico-det/{name}.json.gz").read_bytes())
        )

    upt = unpacked("instances_test2015")
    write_json(tmp_path / "usual/annotations/test_hico.json", unpacked("test_hico"))
    write_json(tmp_path / "upt/instances_test2015.json", upt)
    downloads.write_anno_bbox(
        tmp_path / "mat/anno_bbox.mat", {k: upt[k][:400] for k in ("filenames", "annotation")}
    )
    usual, from_upt, from_mat = (
        read("hico", tmp_path / folder, "test")[0] for folder in ("usual", "upt", "mat")
    )
    assert (len(usual), len(from_upt), len(from_mat)) == (9546, 9658, 400)
    for other in (from_upt, from_mat):
        assert all(
            relations(labels) == relations(usual.get(name, [])) for name, labels in other.items()
        )


def test_official_training_boxes_count_from_one(tmp_path):
    entry = {"hoi": [3], "boxes_h": [[1, 2, 30, 40]], "boxes_o": [[5, 6, 70, 80]]}
    downloads.write_anno_bbox(
        tmp_path / "anno_bbox.mat", {"filenames": ["a.jpg"], "annotation": [entry]}
    )
    assert read("hico", tmp_path)[0] == {
        "a.jpg": [Label((0, 1, 29, 39), (4, 5, 69, 79), "airplane", ("fly",))]
    }


def test_vcoco_official_files_give_the_converted_pairs(test_data, tmp_path):
    source = test_data / "data/vcoco-complete"
    shutil.copytree(source, tmp_path / "both/annotations")
    converted, official = read("vcoco", tmp_path / "both")[0], read("vcoco", source)[0]
    assert {n: relations(la) for n, la in official.items()} == {
        n: relations(la) for n, la in converted.items()
    }
    assert any(label.object_box is None for labels in official.values() for label in labels)


def test_ego4d(tmp_path):
    downloads.ego4d(tmp_path)
    records, problems = read("ego4d", tmp_path)
    nouns = {name: [label.object for label in labels] for name, labels in records.items()}
    assert nouns == {
        "v1/0.jpg": ["bat_(tool)"],
        "v1/23.jpg": ["bat_(tool)", "bat_(sports)"],
        "v1/25.jpg": [],
        "v1/131.jpg": [None],
        "v1/249.jpg": ["apron"],
    }
    assert (records["v1/0.jpg"][0].object_box, problems) == ((10.5, 10, 40.5, 50), [])
    assert list(read("ego4d", tmp_path, frames=["pnr"])[0]) == ["v1/23.jpg", "v1/131.jpg"]


def test_visor(tmp_path):
    downloads.epic(tmp_path)
    touched, every = (
        list(read("epic", tmp_path, select=s)[0].values()) for s in ("touched", "all")
    )
    assert touched[0] == [Label(None, (10, 5, 30, 30), "spoon")]
    assert [list(map(len, each)) for each in (touched, every)] == [[1, 2, 0], [2, 2, 1]]


def test_100doh(tmp_path):
    downloads.doh(tmp_path)
    kept, merged = (
        list(read("100doh", tmp_path, merge_duplicates=m)[0].values()) for m in (False, True)
    )
    assert kept[0] == [Label(None, (16, 12, 32, 36), None)]
    assert [list(map(len, each)) for each in (kept, merged)] == [[1, 2, 0], [1, 1, 0]]


def test_every_bad_record_is_named_in_one_pass(tmp_path):
    records = [downloads.pair_record(f"{n}.jpg") for n in range(8)]
    records[1]["hoi_annotation"][0]["object_id"] = 7
    records[2]["hoi_annotation"][0]["object_id"] = -1
    records[3]["hoi_annotation"][0]["category_id"] = 99
    records[4]["annotations"][0]["bbox"] = [30, 4, 4, 44]
    records[5]["file_name"] = ".."
    records[6]["hoi_annotation"] *= 2001
    records[7]["file_name"] = "0.jpg"
    records.append(downloads.pair_record("8.jpg"))
    write_json(tmp_path / "annotations/train.json", records)
    usable, problems = read("demo", tmp_path)
    assert list(usable) == ["8.jpg"]
    causes = (
        "object_id is 7",
        "object_id is -1",
        "no verb with the id 99",
        "impossible",
        "outside",
        "limit",
        "twice",
    )
    for problem, record, cause in zip(problems, records[1:8], causes, strict=True):
        assert problem.fatal
        assert problem.image == record["file_name"].replace("..", "record 6")
        assert cause in problem.detail


anything = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | st.floats() | st.text("a1.", max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("id"), inner),
    max_leaves=5,
)


def places_in(node):
    for key in (
        node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    ):
        yield node, key
        yield from places_in(node[key])


@pytest.mark.parametrize("name", ["hoia", "vcoco", *downloads.ACTIVE])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=120)
@given(value=anything, position=st.integers(0, 10**6))
def test_no_damage_to_a_label_file_ends_in_a_traceback(name, value, position, tmp_path):
    if not any(tmp_path.iterdir()):
        getattr(downloads, name.removeprefix("100"))(tmp_path)
    path = locate(load_card(name), tmp_path, "train").labels[0]
    clean = path.read_text()
    places = list(places_in(content := json.loads(clean)))
    node, key = places[position % len(places)]
    node[key] = value
    write_json(path, content)
    try:
        records = read(name, tmp_path)[0]
    except OraqError as error:
        records, message = {}, str(error)
        assert path.name in message
    finally:
        path.write_text(clean)
    for image, labels in records.items():
        assert isinstance(image, str)
        for label in labels:
            assert label.object is None or isinstance(label.object, str)
            assert all(b[0] <= b[2] and b[1] <= b[3] for b in label[:2] if b)


def test_the_drawn_object_does_not_give_the_verb_away():
    scenes = [draw_scene(str(seed), look_alikes=False)[1] for seed in range(200)]
    counts = Counter(pair[2:] for pairs in scenes for pair in pairs)
    assert {len(pairs) for pairs in scenes} == {1, 2, 3, 4}
    assert len(counts) == 4 * 5
    assert max(counts.values()) < 3 * min(counts.values())
