"""Small folders in each dataset's own layout."""

import io
import json
import zipfile

import av
import numpy as np
from PIL import Image
from scipy.io import savemat

from oraq_data.card import load_card
from support import write_json, write_picture

BITS = 8


def numbered_frame(number):
    """Shows its number in binary, as white and black stripes."""
    stripes = np.array([255 * (number >> bit & 1) for bit in range(BITS)], dtype=np.uint8)
    return np.tile(stripes.repeat(16)[None, :, None], (96, 1, 3))


def number_shown(picture):
    return sum((picture.getpixel((16 * bit + 8, 48))[0] > 127) << bit for bit in range(BITS))


def write_video(path, frames=250):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", rate=30, options={"g": "24", "bf": "2", "sc_threshold": "0"}
        )
        stream.width, stream.height = 16 * BITS, 96
        for number in range(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered_frame(number))))
        container.mux(stream.encode())


def ego4d(root):
    def frame(number, *nouns):
        def box(kind, noun, x):
            place = {"x": x + 0.5, "y": 10, "width": 30, "height": 40}
            return {"object_type": kind, "structured_noun": noun, "bbox": place}

        boxes = [box("object_of_change", noun, 10 + 40 * n) for n, noun in enumerate(nouns)]
        boxes += [box("left_hand", None, 0), box("tool", "knife", 5)]
        return {"frame_number": number, "width": 128, "height": 96, "bbox": boxes}

    def clip(*frames):
        return {
            "video_uid": "v1",
            **dict(zip(("pre_frame", "pnr_frame", "post_frame"), frames, strict=True)),
        }

    write_video(root / "v1/full_scale/v1.mp4")
    train = [
        clip(frame(0, "bat_(tool)"), frame(23, "bat_(tool)", "bat_(sports)"), frame(25)),
        clip(frame(23, "bat_(tool)"), frame(131, None), frame(249, "apron")),
    ]
    write_json(root / "v1/annotations/fho_scod_train.json", {"clips": train})
    write_json(
        root / "v1/annotations/fho_scod_val.json",
        {"clips": [clip(*(frame(n, "apron") for n in (96, 97, 200)))]},
    )


def epic(root):
    def mask(id_, class_id, x, touches=None):
        polygons = [[[x, 5], [x + 20, 5], [x + 10, 30]], [[0, 0], [1, 1]]]
        return {"id": id_, "class_id": class_id, "segments": polygons, "in_contact_object": touches}

    glove = mask("g", 304, 2, "b") | {"on_which_hand": ["right hand"]}
    scenes = [
        [mask("a", 1, 10), mask("b", 0, 30), mask("h", 300, 0, "a")],
        [mask("a", 1, 10), mask("b", 2, 30), mask("h", 300, 0, "a"), glove],
        [mask("a", 1, 10), mask("h", 301, 0, "hand-not-in-contact")],
    ]
    base = root / "GroundTruth-SparseAnnotations"
    for split, video in (("train", "P01_01"), ("val", "P02_03")):
        names = [f"{video}_frame_{number:010d}.jpg" for number in range(len(scenes))]
        frames = [
            {"image": {"name": n}, "annotations": s} for n, s in zip(names, scenes, strict=True)
        ]
        write_json(base / f"annotations/{split}/{video}.json", {"video_annotations": frames})
        (base / f"annotations/{split}/._{video}.json").write_bytes(b"\0\5")
        (folder := base / f"rgb_frames/{split}/{video[:3]}").mkdir(parents=True)
        with zipfile.ZipFile(folder / f"{video}.zip", "w") as archive:
            for name in names:
                Image.new("RGB", (64, 48), "olive").save(content := io.BytesIO(), "JPEG")
                archive.writestr(name, content.getvalue())


def meccano(root):
    for video, split in enumerate(("train", "val", "test")):
        images = [
            {"id": n, "file_name": f"0{video}_{n:05d}.jpg", "width": 64, "height": 48}
            for n in range(3)
        ]
        boxes = [(0, 0, [5, 5, 20, 20]), (1, 12, [50, 30, 20, 10]), (1, 0, [5, 5, 9, 9])]
        content = {
            "images": images,
            "annotations": [{"image_id": i, "category_id": c, "bbox": b} for i, c, b in boxes],
            "categories": [{"id": 0, "name": "booklet"}, {"id": 12, "name": "screw"}],
        }
        write_json(root / f"home/labels/instances_meccano_{split}.json", content)
        for image in images:
            write_picture(root / "home/active_object_frames" / image["file_name"])


def doh(root):
    def hand(held):
        return {
            "x1": 0.1,
            "y1": 0.5,
            "x2": 0.2,
            "y2": 0.7,
            "width": 64,
            "height": 48,
            "obj_bbox": held,
        }

    object_box = {"x1": 0.25, "y1": 0.25, "x2": 0.5, "y2": 0.75}
    for split in ("train", "val", "test"):
        hands = [hand(object_box)], [hand(object_box), hand(object_box)], [hand(None)]
        frames = {f"diy/diy_v_{split}_frame{n:06d}.jpg": each for n, each in enumerate(hands)}
        write_json(root / f"file/{split}.json", frames)
        for name in frames:
            write_picture(root / "raw" / name)


ACTIVE = {"ego4d": ego4d, "epic": epic, "meccano": meccano, "100doh": doh}


def pair_record(name, verb=1, noun=2, human_box=(4, 4, 30, 44), object_box=(24, 10, 60, 40)):
    boxes = [{"bbox": human_box, "category_id": 1}, {"bbox": object_box, "category_id": noun}]
    relation = {"subject_id": 0, "object_id": 1, "category_id": verb}
    return {"file_name": name, "annotations": boxes, "hoi_annotation": [relation]}


def coco(boxes, **size):
    """A COCO file's content, from each picture's boxes."""
    images = [{"id": n, "file_name": name, **size} for n, name in enumerate(boxes)]
    annotations = [
        {"image_id": n, "category_id": 1, "bbox": box}
        for n, its_boxes in enumerate(boxes.values())
        for box in its_boxes
    ]
    return {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "cup"}]}


def hoia(root):
    for labels, folder in (("train_2019", "trainval"), ("test_2019", "test")):
        records = [pair_record(f"{folder}_{n}.png", verb=2, noun="2") for n in range(4)]
        records[0]["hoi_annotation"].append({"subject_id": 0, "object_id": 1, "category_id": 0})
        write_json(root / f"annotations/{labels}.json", records)
        for record in records:
            write_picture(root / "images" / folder / record["file_name"])


def vcoco(root):
    """The official files alone. In each image one person hits a ball with nothing, and stands."""
    images, instances = [], []
    for split, folder, ids in (
        ("trainval", "train2014", range(1, 5)),
        ("test", "val2014", range(5, 9)),
    ):
        people, balls = ([10 * n + k for n in ids] for k in (0, 1))
        for n in ids:
            images.append(
                {"id": n, "file_name": f"COCO_{folder}_{n:012d}.jpg", "width": 64, "height": 48}
            )
            write_picture(root / "coco/images" / folder / images[-1]["file_name"])
            kinds = (1, [2, 4, 20, 40]), (37, [20, 10, 12, 12]), (1, [40, 4, 20, 40])
            instances += [
                {"id": 10 * n + k, "image_id": n, "category_id": c, "bbox": b, "area": 9}
                for k, (c, b) in enumerate(kinds)
            ]
        common = {"image_id": list(ids), "ann_id": people, "label": [1] * 4}
        actions = [
            {
                "action_name": "hit",
                "role_name": ["agent", "instr", "obj"],
                "role_object_id": people + [0] * 4 + balls,
            },
            {"action_name": "stand", "role_name": ["agent"], "role_object_id": people},
        ]
        write_json(root / f"data/vcoco/vcoco_{split}.json", [action | common for action in actions])
    write_json(
        root / "data/instances_vcoco_all_2014.json", {"images": images, "annotations": instances}
    )


def write_anno_bbox(path, upt):
    """UPT's content in the official file's nested structs, with an invisible entry each."""

    def structs(fields, rows):
        array = np.empty((1, len(rows)), dtype=[(field, object) for field in fields.split()])
        for position, row in enumerate(rows):
            array[0, position] = tuple(row)
        return array

    def image(name, entry):
        hois, nothing = [], np.zeros((0, 0))
        for number in dict.fromkeys(entry["hoi"]):
            rows = [n for n, hoi in enumerate(entry["hoi"]) if hoi == number]
            humans, objects = (
                [np.uint16(entry[key][n])[[0, 2, 1, 3]] for n in rows]
                for key in ("boxes_h", "boxes_o")
            )
            links = np.uint8([[n + 1, len(rows) - n] for n in range(len(rows))])
            hois.append(
                (
                    number + 1,
                    structs("x1 x2 y1 y2", humans),
                    structs("x1 x2 y1 y2", objects[::-1]),
                    links,
                    0,
                )
            )
        hois.append((1, nothing, nothing, nothing, 1))
        return name, structs("id bboxhuman bboxobject connection invis", hois)

    path.parent.mkdir(parents=True, exist_ok=True)
    images = structs("filename hoi", list(map(image, upt["filenames"], upt["annotation"])))
    savemat(path, {"bbox_train": images, "bbox_test": images})


def truth_as_detections(path, card_name, records):
    card = load_card(card_name)
    rows = [
        {
            "image": r.name,
            "human_box": la.human_box,
            "object_box": la.object_box,
            "object": la.object,
            "verb": verb,
            "score": 1,
        }
        for r in records
        for la in r.labels
        for verb in (la.verbs if card.task == "hoi" else [None])
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
