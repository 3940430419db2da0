"""The download, as it comes, into tables. Every image is decoded, and every box checked."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.files import sha256, walk, write_file
from oraq_data.formats.tables import ANNOTATIONS
from oraq_data.pictures.frames import choose_frames
from oraq_data.pictures.images import PICTURE_SUFFIXES, read_header
from oraq_data.progress import console
from oraq_data.readers import check_formats, check_problems, locate, read_records
from oraq_data.readers.fitting import fit_labels, hide_unseen, note_frame
from oraq_data.readers.holdout import take_out
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Problem, Record, name_some
from oraq_data.scoring.truth import Truth
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary
from oraq_pipeline.build import Build
from oraq_pipeline.cache import fingerprint
from oraq_pipeline.ingest.checking import Checked, check_images
from oraq_pipeline.ingest.overlap import Sample, separate_splits
from oraq_pipeline.stages.base import Output, Stage
from oraq_pipeline.workspace.signatures import has_keys, is_truth

MEDIA = PICTURE_SUFFIXES | {".zip", ".mp4"}
TEXT = {".json", ".txt", ".xml"}  # labelling tools leave one beside every picture

IMAGES = pa.schema(
    {
        "image_id": pa.int32(),
        "split": pa.string(),
        "image": pa.string(),
        "width": pa.int32(),
        "height": pa.int32(),
        "labels": pa.int32(),
        "path": pa.string(),
        "member": pa.string(),
        "frame": pa.int32(),
        "apply_exif": pa.bool_(),
        "size": pa.int64(),
        "crc32": pa.uint32(),
    }
)
PROBLEMS = pa.schema(dict.fromkeys(("split", "image", "kind", "detail"), pa.string()))


class Ingest(Stage):
    class Config(Settings):
        root: str
        card: str
        set: dict[str, Any] = {}  # changes to the card
        skip_bad: bool = False

    config: Config
    version = 2
    tables = ("images", "annotations", "problems")
    persist_tables = True
    makes_files = (
        Output(
            "data/{dataset}/vocabulary.json",
            has_keys("task", "objects", "verbs", "optional_object"),
            persist=True,
        ),
        Output("data/{dataset}/truth", is_truth, is_folder=True, persist=True),
    )

    def inputs(self, build: Build) -> dict[str, Any]:
        splits = [locate(build.card, build.root, split) for split in build.card.splits]
        files = dict.fromkeys(path for split in splits for path in split.labels + split.extra)
        folders = dict.fromkeys(folder for split in splits for folder in split.folders.all)
        return {
            "card": _card_fingerprint(build.card),
            "labels": {str(path): sha256(path) for path in files},
            "media": {
                str(folder): fingerprint(sorted(_listing(folder, build))) for folder in folders
            },
        }

    def run(self, build: Build) -> None:
        card = build.card
        splits = [locate(card, build.root, split) for split in card.splits]
        records = {split.name: read_records(split) for split in splits}
        train = next(split for split in splits if split.name == "train")
        if card.held_out:
            records["train"] = list(train.records)  # a faulty one is scored, if it is held out
        everything = [record for its_records in records.values() for record in its_records]

        listed = f"`oraq-pipeline inspect {build.name} problems` lists them"
        try:
            check_formats(splits)  # before the slow part
            checks = iter(check_images(build, everything))
            checked = {name: [(r, next(checks)) for r in its] for name, its in records.items()}
            samples = {split.name: _admit(split, checked[split.name]) for split in splits}
            how_to_skip = f"set {build.setting('ingest.skip_bad')} to true. {listed}"
            check_problems(splits, self.config.skip_bad, how_to_skip)
            splits += _hold_out(train, checked["train"], samples)
            unusable = _faulty(train)
            samples["train"] = [s for s in samples["train"] if s.record.name not in unusable]
            _check_not_empty(splits, samples)
            also_in_train = separate_splits(splits, samples)
            _note_missing_classes(splits, samples)
        finally:
            problems = [{"split": s.name, **p._asdict()} for s in splits for p in s.problems]
            build.write("problems", pa.Table.from_pylist(problems, PROBLEMS))
        if faulty := [name for split in splits for name in sorted(_faulty(split))]:
            console.print(
                f"Bad records, which are not trained on: {name_some(faulty)}.", markup=False
            )
        if counts := Counter(row["kind"] for row in problems):
            summary = ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
            console.print(f"Skipped, repaired or noted: {summary}. {listed}.")
        if card.held_out:
            sizes = [f"{name} {len(samples[name]):,}" for name in ("train", *card.held_out)]
            console.print(f"Images after holding out: {', '.join(sizes)}.")

        # A class that only a scored split has must not shape the model or its priors.
        labels = [label for sample in samples["train"] for label in sample.record.labels]
        vocabulary = card.vocabulary({label.object for label in labels if label.object})
        truths = {s.name: Truth.of(s, s.records) for s in splits if s is not train}
        kept = [(name, sample) for name, its_samples in samples.items() for sample in its_samples]
        build.write(
            "images",
            pa.Table.from_pylist([_image_row(n, *entry) for n, entry in enumerate(kept)], IMAGES),
            labels={split.name: split.description for split in splits},
            caveats=_caveats(splits, also_in_train),
        )
        build.write("annotations", _annotations([sample.record for _, sample in kept], vocabulary))
        write_file(build.folder / "vocabulary.json", vocabulary.model_dump_json())
        for name, truth in truths.items():
            write_file(build.folder / "truth" / f"{name}.npz", truth.to_bytes())
        for path in (build.folder / "truth").glob("*.npz"):
            if path.stem not in truths:
                path.unlink()


def _card_fingerprint(card: Card) -> str:
    # How a dataset is trained is the manifest's concern, and must not rewrite its images.
    for_training = {"recipe", "priors", "settings", "detector_classes"}
    lines = card.model_dump(exclude={"title", "how_to_download", *for_training})
    if not card.held_out:
        del lines["holdout"]
    for line in ("rounds", "verb_attributes", "skip_empty"):
        if not lines[line]:
            del lines[line]
    for split, sources in card.splits.items():
        for source, its_lines in zip(sources, lines["splits"][split], strict=True):
            # Only what is there counts, so that a card without options keeps its fingerprint.
            del its_lines["options"]
            reader = source.reader()
            if reader.config is not None:
                its_lines["options"] = reader.config.model_dump(mode="json")
            if reader.version != 1:
                its_lines["reader_version"] = reader.version
    return fingerprint(lines, list(card.objects), list(card.verbs))


def _listing(folder: Path, build: Build) -> Iterator[tuple[str, int, int]]:
    # The workspace may lie inside the dataset's folder; what Oraq writes is no input.
    own = (build.cache.folder, build.folder, Path("runs").absolute())
    skip = tuple(path for path in own if path.resolve() != folder.resolve())
    for parent, names in walk(folder, skip):
        for name in names:
            path, suffix = f"{parent}/{name}", name[name.rfind(".") :].lower()
            if suffix not in TEXT and os.access(path, os.F_OK):
                status = os.stat(path)  # noqa: PTH116 (a Path for each of 100,000 files is slow)
                if stat.S_ISREG(status.st_mode) and (suffix in MEDIA or _is_picture(Path(path))):
                    yield path, status.st_size, status.st_mtime_ns


def _is_picture(path: Path) -> bool:
    try:
        read_header(path)
    except OraqError:
        return False
    return True


def _admit(split: SplitFiles, checked: list[tuple[Record, Checked | str]]) -> list[Sample]:
    """Every image that can be read, with its labels fitted to it."""
    headers = [None if isinstance(check, str) else check.header for _, check in checked]
    frames = choose_frames(split, [record for record, _ in checked], headers)
    samples = []
    for (record, check), frame in zip(checked, frames, strict=True):
        if isinstance(check, str):
            split.problems.append(Problem(record.name, "bad image", check, fatal=True))
        elif frame:
            note_frame(split, record, frame, check.header)
            # A copy: whether a file is misread is judged by its boxes as they were given.
            fitted = replace(record, labels=fit_labels(split, record, frame))
            if hide_unseen(split, fitted):
                samples.append(Sample(fitted, frame, check))
    return samples


def _hold_out(
    train: SplitFiles, checked: list[tuple[Record, Checked | str]], samples: dict[str, list[Sample]]
) -> list[SplitFiles]:
    """The held-out splits. Their samples move from `samples["train"]` to their own names."""
    if not train.card.held_out:
        return []
    digests = {r.name: check.sha256 for r, check in checked if not isinstance(check, str)}
    splits = take_out(train, digests)
    for split in (*splits, train):
        names = {record.name for record in split.records}
        samples[split.name] = [s for s in samples["train"] if s.record.name in names]
    return splits


def _faulty(split: SplitFiles) -> set[str]:
    return {problem.image for problem in split.problems if problem.fatal}


def _check_not_empty(splits: list[SplitFiles], samples: dict[str, list[Sample]]) -> None:
    for split in splits:
        if not samples[split.name]:
            cause = next((f" {p.image}: {p.detail}." for p in split.problems if p.fatal), "")
            raise OraqError(
                f"The {split.name} split has no usable image in {split.description}.{cause}"
            )


def _note_missing_classes(splits: list[SplitFiles], samples: dict[str, list[Sample]]) -> None:
    def classes(name: str) -> set[str]:
        labels = [label for sample in samples[name] for label in sample.record.labels]
        objects = {f"the object {label.object}" for label in labels if label.object}
        return objects | {f"the verb {verb}" for label in labels for verb in label.verbs}

    trained = classes("train")
    for split in splits:
        split.problems += [
            Problem("", "class without examples", f"{split.name} has {name}, but training has not")
            for name in sorted(classes(split.name) - trained)
        ]


def _caveats(splits: list[SplitFiles], also_in_train: dict[str, int]) -> dict[str, dict[str, int]]:
    """What a reader of each scored split's results must know."""
    caveats = {}
    for split in splits:
        counts = {
            "also_in_train": also_in_train.get(split.name, 0),
            "bad_records": len(_faulty(split)),
        }
        if split.name != "train" and any(counts.values()):
            caveats[split.name] = {key: count for key, count in counts.items() if count}
    return caveats


def _image_row(image_id: int, split: str, sample: Sample) -> dict[str, Any]:
    record, frame, check = sample
    return {
        "image_id": image_id,
        "split": split,
        "image": record.name,
        "labels": len(record.labels),
        "path": record.path,
        "member": record.member,
        "frame": record.frame,
        **frame._asdict(),
        "size": check.size,
        "crc32": check.crc32,
    }


def _annotations(records: list[Record], vocabulary: Vocabulary) -> pa.Table:
    objects = {name: position for position, name in enumerate(vocabulary.objects)}
    verbs = {name: position for position, name in enumerate(vocabulary.verbs)}
    rows = [
        {
            "image_id": image_id,
            "image": record.name,
            "object_id": objects.get(label.object or ""),
            "verb_ids": [verbs[verb] for verb in label.verbs],
            **label._asdict(),
        }
        for image_id, record in enumerate(records)
        for label in record.labels
    ]
    return pa.Table.from_pylist(rows, ANNOTATIONS)
