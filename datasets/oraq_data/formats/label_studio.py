"""Pre-labels as Label Studio's tasks, and the labelling configuration that shows them."""

import json
import os
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oraq_data.formats.proposals import Proposal

START = b'[\n{"meta": {"written_by": "Oraq"'
# A project shows only the predictions of the first version that it met, so all rounds share one.
MODEL_VERSION = "Oraq"
LOCAL_FILES = "/data/local-files/?d="
IMAGE, BOXES = "image", "label"  # the names of the configuration's tags
MANY_CLASSES = 20  # from which the list gets a search field


def encode(proposals: list[Proposal], model: str) -> str:
    root, _ = _served_folders(proposals)
    tasks = []
    for proposal in proposals:
        below_root = _absolute(proposal.path).relative_to(root).as_posix()
        # Label Studio's uncertainty sampling shows the lowest score first.
        prediction = {
            "model_version": MODEL_VERSION,
            "score": proposal.certainty,
            "result": _result(proposal),
        }
        task = {
            "meta": {"written_by": "Oraq", "model": model},
            "data": {IMAGE: LOCAL_FILES + quote(os.fsencode(below_root))},
            "predictions": [prediction],
        }
        tasks.append(json.dumps(task))
    return "[\n" + ",\n".join(tasks) + "\n]\n"


def _result(proposal: Proposal) -> list[dict[str, Any]]:
    width, height = proposal.size
    result: list[dict[str, Any]] = []
    for position, region in enumerate(proposal.regions):
        x1, y1, x2, y2 = region.box
        value = {
            "x": 100 * x1 / width,
            "y": 100 * y1 / height,
            "width": 100 * (x2 - x1) / width,
            "height": 100 * (y2 - y1) / height,
            "rotation": 0,
            "rectanglelabels": [region.name],
        }
        result.append(
            {
                "id": f"box{position}",
                "type": "rectanglelabels",
                "from_name": BOXES,
                "to_name": IMAGE,
                "original_width": width,
                "original_height": height,
                "image_rotation": 0,
                "value": value,
                "score": region.score,
            }
        )
    for link in proposal.links:
        # A verb without an object is an arrow from the person to the same person.
        target = link.subject if link.object is None else link.object
        result.append(
            {
                "type": "relation",
                "from_id": f"box{link.subject}",
                "to_id": f"box{target}",
                "direction": "right",
                "labels": link.verbs,
            }
        )
    return result


def configuration(objects: list[str], verbs: list[str]) -> str:
    view = Element("View")
    SubElement(view, "Image", name=IMAGE, value=f"${IMAGE}", zoomControl="true")
    if len(objects) >= MANY_CLASSES:
        SubElement(view, "Filter", name="filter", toName=BOXES, minlength="1")
    boxes = SubElement(view, "RectangleLabels", name=BOXES, toName=IMAGE, canRotate="false")
    for name in objects:
        SubElement(boxes, "Label", value=name)
    if verbs:
        relations = SubElement(view, "Relations", choice="multiple")
        for name in verbs:
            SubElement(relations, "Relation", value=name)
    indent(view)
    return tostring(view, encoding="unicode")


def instructions(
    proposals: list[Proposal], objects: list[str], verbs: list[str], out: Path
) -> list[str]:
    root, folders = _served_folders(proposals)
    return [
        "1. Start Label Studio so that it can show the pictures:",
        "   LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true "
        f"LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT={shlex.quote(str(root))} "
        "label-studio start --internal-host 127.0.0.1",
        "2. Make a project, or open the last round's, and paste this as the code of its labelling "
        "interface:",
        configuration(objects, verbs),
        "3. In its settings, under Cloud Storage, add a source of the type Local Files for "
        f"{' and for '.join(map(str, folders))}. Save it without syncing.",
        f"4. Import {out}, correct and submit each task, and export the project as JSON.",
    ]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its name)


def _served_folders(proposals: list[Proposal]) -> tuple[Path, list[Path]]:
    """Label Studio's document root, and its storages, which must lie strictly below that."""
    folders = {_absolute(proposal.path).parent for proposal in proposals}
    common = Path(os.path.commonpath(list(folders)))
    # With the working folder as the root, one running server shows every round's pictures.
    root = Path.cwd() if all(Path.cwd() in folder.parents for folder in folders) else common.parent
    if common != root:
        return root, [common]
    return root, sorted({root.joinpath(*f.relative_to(root).parts[:1]) for f in folders})
