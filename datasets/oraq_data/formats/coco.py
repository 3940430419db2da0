"""Pre-labels as a COCO detection file. COCO lacks interactions, so they get their own list."""

import json
from typing import Any

from oraq_data.formats.jsonl import DECIMALS
from oraq_data.formats.proposals import Proposal

CONTRIBUTOR = "Oraq"
START = b'{"info": {"contributor": "Oraq", '


def encode(proposals: list[Proposal], objects: list[str], verbs: list[str], model: str) -> str:
    category_ids = {name: number for number, name in enumerate(objects, start=1)}
    images, relations = [], []
    annotations: list[dict[str, Any]] = []
    for image_id, proposal in enumerate(proposals, start=1):
        width, height = proposal.size
        images.append(
            {"id": image_id, "file_name": proposal.name, "width": width, "height": height}
        )
        first_id = len(annotations) + 1
        for annotation_id, region in enumerate(proposal.regions, start=first_id):
            x1, y1, x2, y2 = region.box
            annotations.append(
                {
                    "id": annotation_id,
                    "image_id": image_id,
                    "category_id": category_ids[region.name],
                    "bbox": [round(value, DECIMALS) for value in (x1, y1, x2 - x1, y2 - y1)],
                    "area": round((x2 - x1) * (y2 - y1), DECIMALS),
                    "iscrowd": 0,
                    "segmentation": [],
                    "score": region.score,
                }
            )
        relations += [
            {
                "image_id": image_id,
                "subject_id": first_id + link.subject,
                "object_id": None if link.object is None else first_id + link.object,
                "verbs": link.verbs,
                "score": link.score,
            }
            for link in proposal.links
        ]
    content = {
        "info": {"contributor": CONTRIBUTOR, "description": f"Pre-labels by {model}"},
        "licenses": [],
        "categories": [{"id": number, "name": name} for name, number in category_ids.items()],
        "images": images,
        "annotations": annotations,
    }
    if verbs:
        content["relations"] = relations
    return json.dumps(content) + "\n"
