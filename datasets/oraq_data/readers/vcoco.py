"""V-COCO's official files: one record an action, which points into COCO's instances."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.readers.base import Reader
from oraq_data.readers.coco import Categories
from oraq_data.readers.faults import MALFORMED
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import class_name, stated_size
from oraq_data.records import Label, Record, into_pairs


@dataclass
class Scene:
    """One image: its COCO entry and instances, and what each annotated person does."""

    image: dict[str, Any]
    categories: Categories
    instances: dict[int, dict[str, Any]] = field(default_factory=dict)
    # By the person's instance id: verbs, each with its role's instance id, or 0.
    roles: dict[int, list[tuple[str, int]]] = field(default_factory=lambda: defaultdict(list))


def read_scenes(files: SplitFiles, path: Path) -> list[Scene]:
    coco = files.load(files.extra[0], "images", "annotations")
    categories = Categories(files.card, files.extra[0], coco)
    try:
        images = {int(image["id"]): image for image in coco["images"]}
        scenes: dict[int, Scene] = {}
        for action in files.load(path):
            name, people = action["action_name"], len(action["ann_id"])
            for row, image_id in enumerate(map(int, action["image_id"])):
                if image_id not in scenes:
                    scenes[image_id] = Scene(images[image_id], categories)
                does = scenes[image_id].roles[int(action["ann_id"][row])]
                if int(action["label"][row]):
                    targets = action["role_object_id"][people + row :: people]
                    roles = zip(action["role_name"][1:], targets, strict=True)
                    does += [(f"{name}_{role}", int(id_)) for role, id_ in roles] or [(name, 0)]
        for instance in coco["annotations"]:
            if scene := scenes.get(int(instance["image_id"])):
                scene.instances[int(instance["id"])] = instance
    except MALFORMED as error:
        raise OraqError(
            f"{path} and {files.extra[0]} are not V-COCO's official files, or do not "
            f"belong together: {error!r}"
        ) from None
    return [scenes[image_id] for image_id in sorted(scenes)]


class VcocoReader(Reader):
    task = "hoi"
    needs_extra = True  # COCO's instances

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        for scene in read_scenes(files, path):
            image_id = str(int(scene.image["id"]))
            with files.entry(f"image id {image_id}"):
                record = files.record(scene.image["file_name"])
                record.id = image_id
                with files.entry(record):
                    roles = [
                        (person, *role) for person, does in scene.roles.items() for role in does
                    ]
                    record.labels = into_pairs(files.each(roles, partial(_relation, files, scene)))
                    record.size = stated_size(scene.image)
                yield record


def _relation(files: SplitFiles, scene: Scene, role: tuple[int, str, int]) -> Label:
    person, action, target = role
    verb = class_name(files.card.verb_list, action)
    human_box = files.sized_box(scene.instances[person].get("bbox"))
    if not target:
        return Label(human_box, None, None, (verb,))
    instance = scene.instances[target]
    noun = scene.categories.name(instance["category_id"])
    return Label(human_box, files.sized_box(instance.get("bbox")), noun, (verb,))
