"""One small set of labels, as each labelling tool would export it."""

import json
from pathlib import Path
from xml.sax.saxutils import quoteattr

from PIL import Image

from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.formats.prelabels import Predicted
from oraq_data.vocabulary import Vocabulary

SIZE = 300, 200  # as displayed
PERSON, MUG, KETTLE = (30, 20, 120, 180), (130.5, 80, 170, 130.25), (200, 40, 280, 110)
VOCABULARY = Vocabulary(
    task="hoi",
    objects=["person", "mug", "kettle & <lid>"],
    verbs=["hold", "wash", "stand"],
    optional_object=True,
)
UPLOADED = "my photo (1).png"


def write_photo(path, shade, turned=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.new("RGB", SIZE, (shade * 9 % 256, shade * 37 % 256, 120))
    exif = Image.Exif()
    if turned:
        picture, exif[0x0112] = picture.transpose(Image.Transpose.ROTATE_90), 6
    picture.save(path, exif=exif)


def predicted(folder):
    """What a model found on five photographs, one of them from a phone held upright."""
    rows = {
        "sure.png": [(MUG, 1, 0, 0.99)],
        "café & 50% #1.png": [(MUG, 1, 0, 0.9), (MUG, 1, 1, 0.8), (NO_BOX, ABSENT, 2, 0.52)],
        "phone.jpg": [(KETTLE, 2, 1, 0.7), (MUG, 1, 0, 0.4)],
        "skipped.png": [(MUG, 1, 0, 0.8)],
        "copied.png": [(MUG, 1, 0, 0.9)],
    }
    pictures = []
    for shade, (name, found) in enumerate(rows.items()):
        write_photo(folder / name, shade, turned=name == "phone.jpg")
        detections = Detections.from_rows([(0, PERSON, *row) for row in found])
        pictures.append(Predicted(name, folder / name, SIZE, detections))
    write_photo(folder / UPLOADED, 9)
    return pictures


def region(key, name, box, **value):
    x1, y1, x2, y2 = box
    width, height = SIZE
    shares = {"x": x1 / width, "y": y1 / height, "width": (x2 - x1) / width}
    shares["height"] = (y2 - y1) / height
    value = {side: 100 * share for side, share in shares.items()} | value
    return {
        "id": key,
        "type": "rectanglelabels",
        "original_width": width,
        "original_height": height,
        "value": value | {"rectanglelabels": [name]},
    }


def relation(start, end, *verbs, direction="right"):
    ends = {"from_id": start, "to_id": end}
    return {"type": "relation", **ends, "direction": direction, "labels": list(verbs)}


def task(name, *results, **annotation):
    return {"data": {"image": name}, "annotations": [{"result": list(results), **annotation}]}


def holding(name, verb="hold", thing="mug", **annotation):
    boxes = region("p", "person", PERSON), region("m", thing, MUG)
    return task(name, *boxes, relation("p", "m", verb), **annotation)


def cvat_box(name, box, group=0, extra="", **attributes):
    x1, y1, x2, y2 = box
    inner = "".join(f'<attribute name="{k}">{v}</attribute>' for k, v in attributes.items())
    extra += f' group_id="{group}"' if group else ""
    corners = f'xtl="{x1}" ytl="{y1}" xbr="{x2}" ybr="{y2}"'
    return f"    <box label={quoteattr(name)} {corners} {extra}>{inner}</box>\n"


def write_cvat(path, images, meta=""):
    listed = "".join(
        f'  <image id="{n}" name={quoteattr(name)} width="300" height="200">\n{boxes}  </image>\n'
        for n, (name, boxes) in enumerate(images.items())
    )
    start = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
    Path(path).write_text(f"{start}  <meta>{meta}</meta>\n{listed}</annotations>\n", "utf-8")


def write_every_format(root, count=8):
    """Interactions in three formats, and their objects in four. The last picture shows nothing."""
    names = [f"tasse à café {n}.png" for n in range(count - 2)] + ["phone.jpg", "empty.png"]
    files = {name: [] for name in ("pairs", "tasks", "box-tasks", "images", "annotations")}
    groups, boxes = {}, {}
    (root / "labels").mkdir(parents=True)
    for number, name in enumerate(names):
        write_photo(root / "images" / name, number, turned=name == "phone.jpg")
        things = [("mug", MUG, ["hold", "wash"]), ("kettle", KETTLE, ["fill"])][: 1 + number % 2]
        things = [] if name == "empty.png" else things
        people = [("person", PERSON, [])] if things else []
        instances = [{"bbox": box, "category_id": noun} for noun, box, _ in people + things]
        relations = [
            {"subject_id": 0, "object_id": position, "category_id": verb}
            for position, (_, _, verbs) in enumerate(things, start=1)
            for verb in verbs
        ]
        entry = {"file_name": name, "width": 300, "height": 200}
        files["pairs"].append(entry | {"annotations": instances, "hoi_annotation": relations})

        upload = f"/data/upload/1/{number:08x}-{name.replace(' ', '_')}"
        regions = [region(noun, noun, box) for noun, box, _ in people + things]
        arrows = [relation(*["person", n][:: (-1) ** number], *verbs) for n, _, verbs in things]
        files["tasks"].append(task(upload, *regions, *arrows))
        files["box-tasks"].append(task(upload, *regions[1:]))
        groups[name] = "".join(cvat_box(n, b, 1, verb=", ".join(v)) for n, b, v in people + things)
        boxes[name] = "".join(cvat_box(noun, box) for noun, box, _ in things)

        files["images"].append(entry | {"id": number})
        lines = ""
        for class_id, (_, (x1, y1, x2, y2), _) in enumerate(things):
            bbox = [x1, y1, x2 - x1, y2 - y1]
            files["annotations"].append({"image_id": number, "category_id": class_id, "bbox": bbox})
            shares = (x1 + x2) / 600, (y1 + y2) / 400, (x2 - x1) / 300, (y2 - y1) / 200
            lines += f"{class_id} {' '.join(f'{share:.6f}' for share in shares)}\n"
        if lines:
            (root / "labels" / name).with_suffix(".txt").write_text(lines)

    categories = [{"id": 0, "name": "mug"}, {"id": 1, "name": "kettle"}, {"id": 2, "name": "spare"}]
    files["coco"] = {"images": files.pop("images"), "annotations": files.pop("annotations")}
    files["coco"]["categories"] = categories
    for name, content in files.items():
        (root / f"{name}.json").write_text(json.dumps(content, indent=1))
    write_cvat(root / "groups.xml", groups)
    write_cvat(root / "boxes.xml", boxes)
    (root / "data.yaml").write_text("train: ../images\nnames: [mug, kettle, spare]\n")
