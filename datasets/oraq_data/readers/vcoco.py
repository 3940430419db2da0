"""V-COCO's official files: one record an action, which points into COCO's instances."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.readers.split import MALFORMED, SplitFiles, class_name, stated_size
from oraq_data.records import Label, Record, into_pairs


@dataclass
class Scene:
    """One image: its COCO entry and instances, and what each annotated person does."""

    image: dict[str, Any]
    instances: dict[int, dict[str, Any]] = field(default_factory=dict)
    # By the person's instance id: verbs, each with its role's instance id, or 0.
    roles: dict[int, list[tuple[str, int]]] = field(default_factory=lambda: defaultdict(list))


def read_scenes(files: SplitFiles) -> list[Scene]:
    coco = files.load(files.extra[0], "images", "annotations")
    try:
        images = {int(image["id"]): image for image in coco["images"]}
        scenes: dict[int, Scene] = {}
        for action in files.load(files.labels[0]):
            name, people = action["action_name"], len(action["ann_id"])
            for row, image_id in enumerate(map(int, action["image_id"])):
                if image_id not in scenes:
                    scenes[image_id] = Scene(images[image_id])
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
            f"{files.labels[0]} and {files.extra[0]} are not V-COCO's official files, or do not "
            f"belong together: {error!r}"
        ) from None
    return [scenes[image_id] for image_id in sorted(scenes)]


def read(files: SplitFiles) -> Iterator[Record]:
    for scene in read_scenes(files):
        name = scene.image["file_name"]
        with files.entry(name):
            labels = into_pairs(_relations(files, scene))
            image_id = str(int(scene.image["id"]))
            yield Record(name, files.path(name), labels, stated_size(scene.image), id=image_id)


def _relations(files: SplitFiles, scene: Scene) -> Iterator[Label]:
    for person, does in scene.roles.items():
        human_box = files.sized_box(scene.instances[person]["bbox"])
        for verb, target in does:
            if verb not in files.card.verbs.values():
                raise ValueError(f"the card has no verb {verb}")
            if target:
                thing = scene.instances[target]
                noun = class_name(files.card.objects, thing["category_id"], "object")
                yield Label(human_box, files.sized_box(thing["bbox"]), noun, (verb,))
            else:
                yield Label(human_box, None, None, (verb,))
