"""A run's side of the frozen models, for a student that trains on their cached features."""

from pathlib import Path

from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.model_file import read_info
from oraq.config.schema import Config
from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures
from oraq.engine.distributed import World
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.caching import FeatureMaker, cache_folder, writing_to
from oraq.frozen.coverage import describe_coverage
from oraq.frozen.origin import Frozen
from oraq.frozen.start import start_from_names
from oraq.models.feature_student import FeatureStudent, FeatureStudentConfig
from oraq.models.student import Student
from oraq_data.errors import OraqError
from oraq_data.progress import console


def frozen_of(config: Config) -> Frozen | None:
    """None for a student that reads pixels. With `init`, they are that model's own."""
    student = config.student
    if not isinstance(student, FeatureStudentConfig):
        return None
    if not config.init:
        return Frozen.named_by(student)
    path = fetch_model(config.init)
    info = read_info(path)
    assert info.frozen
    assert isinstance(info.student, FeatureStudentConfig)
    changed = [
        key
        for key in ("detector", "language")
        if getattr(student, key) != getattr(info.student, key)
    ]
    if bool(student.boxes) != bool(info.student.boxes):
        changed.append("boxes")
    if key := next(iter(changed), None):
        raise OraqError(
            f"{config.init} was made with student.{key}={getattr(info.student, key)}, "
            "and fits no other frozen model. Leave out that setting, or --init."
        )
    if not student.boxes:
        return Frozen(info.frozen, path)
    # The model's own classes, so that its weights fit, but this run's file.
    detector = info.frozen.detector.model_copy(update={"source": student.boxes})
    frozen = info.frozen.model_copy(update={"detector": detector})
    return Frozen(frozen, path, OwnBoxes(Path(student.boxes)))


def with_widths(config: Config, frozen: Frozen) -> Config:
    """With the student's settings that follow from its frozen models."""
    detector, language = frozen.info.detector, frozen.info.language
    widths = {
        "detector_classes": len(detector.classes),
        "detector_width": detector.width,
        "language_width": language.width if language else 0,
    }
    return config.model_copy(update={"student": config.student.model_copy(update=widths)})


def start_on_dataset(
    student: Student, frozen: Frozen, dataset: Dataset, config: Config, world: World
) -> None:
    """On the first rank alone, so that all start from the same numbers and read each text once."""
    assert isinstance(student, FeatureStudent)
    if world.is_first:
        cache, stated = cache_folder(config.runtime), dataset.manifest.detector_classes
        with writing_to(cache):
            console.print(
                start_from_names(student, frozen.info, cache, stated, dataset.descriptions)
            )
    student.load_state_dict(world.broadcast(student.state_dict()))


def features_of(dataset: Dataset, frozen: Frozen, config: Config, world: World) -> CachedFeatures:
    """Of the splits that a run reads. Whatever is missing is made now."""
    manifest = dataset.manifest
    splits = {"train", manifest.test_split, manifest.val_split or "train"}
    maker = FeatureMaker(dataset, frozen, config.image_size, config.runtime, world.device)
    cached = maker.complete(splits, quiet=not world.is_first)
    if world.is_first:
        console.print(describe_coverage(cached))
    world.barrier()
    return cached
