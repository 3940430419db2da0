"""The download, as it comes, into tables. Every image is decoded, and every box checked."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.fitting import fit_labels, hide_unseen, note_frame
from oraq_data.frames import Frame, choose_frames
from oraq_data.images import PICTURE_SUFFIXES, Header, decode_image, read_header
from oraq_data.progress import console
from oraq_data.readers import check_problems, locate, read_records
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Problem, Record
from oraq_data.scoring.truth import Truth
from oraq_data.tables import ANNOTATIONS
from oraq_data.vocabulary import Vocabulary
from oraq_pipeline.build import Build
from oraq_pipeline.cache import fingerprint, sha256
from oraq_pipeline.cluster import chunks, run_tasks
from oraq_pipeline.media import Media

VERSION = 2
MEDIA = PICTURE_SUFFIXES | {".zip", ".mp4"}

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


class Checked(NamedTuple):
    header: Header
    size: int
    crc32: int


def inputs(build: Build) -> dict[str, Any]:
    splits = [locate(build.card, build.root, split) for split in build.card.splits]
    # How a dataset is trained is the manifest's concern, and must not rewrite its images.
    card = build.card.model_dump(exclude={"title", "recipe", "priors", "settings"})
    files = dict.fromkeys(path for split in splits for path in split.labels + split.extra)
    folders = dict.fromkeys(split.images for split in splits)
    return {
        "card": fingerprint(card, list(card["objects"]), list(card["verbs"])),
        "labels": {str(path): sha256(path) for path in files},
        "media": {str(folder): fingerprint(sorted(_listing(folder, build))) for folder in folders},
    }


def _listing(folder: Path, build: Build) -> Iterator[tuple[str, int, int]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        # The workspace may lie inside the dataset's folder; what Oraq writes is no input.
        own = (build.cache.folder, build.folder, Path("runs").absolute())
        folders[:] = [f for f in folders if f[0] != "." and Path(parent, f) not in own]
        for name in names:
            path = f"{parent}/{name}"
            wanted = name[0] != "." and name[name.rfind(".") :].lower() in MEDIA
            if wanted and os.access(path, os.F_OK):
                status = os.stat(path)  # noqa: PTH116 (a Path for each of 100,000 files is slow)
                yield path, status.st_size, status.st_mtime_ns


def run(build: Build) -> None:
    card = build.card
    splits = [locate(card, build.root, split) for split in card.splits]
    records = [read_records(split) for split in splits]
    everything = [record for its_records in records for record in its_records]
    vocabulary = card.vocabulary({la.object for r in everything for la in r.labels if la.object})
    truths = {
        s.name: Truth.of(s, r) for s, r in zip(splits, records, strict=True) if s.name != "train"
    }

    checks = iter(_check_all(build, everything))
    kept = []
    for split, its_records in zip(splits, records, strict=True):
        its_checks = [next(checks) for _ in its_records]
        headers = [None if isinstance(check, str) else check.header for check in its_checks]
        frames = choose_frames(split, its_records, headers)
        for entry in zip(its_records, frames, its_checks, strict=True):
            if usable := _admit(split, *entry):
                kept.append((split.name, *usable))
    _note_missing_classes(splits, kept, vocabulary)
    _report(build, splits)
    for split in splits:
        if not any(name == split.name for name, *_ in kept):
            raise OraqError(f"The {split.name} split has no usable image in {split.description}.")

    images = pa.Table.from_pylist([_image_row(n, *entry) for n, entry in enumerate(kept)], IMAGES)
    bad = {s.name: len({p.image for p in s.problems if p.fatal}) for s in splits}
    caveats = {name: {"bad_records": bad[name]} for name in truths if bad[name]}
    labels = {split.name: split.description for split in splits}
    build.write("images", images, labels=labels, caveats=caveats)
    build.write("annotations", _annotations([record for _, record, *_ in kept], vocabulary))
    write_file(build.folder / "vocabulary.json", vocabulary.model_dump_json())
    for name, truth in truths.items():
        write_file(build.folder / "truth" / f"{name}.npz", truth.to_bytes())
    for path in (build.folder / "truth").glob("*.npz"):
        if path.stem not in truths:
            path.unlink()


def _check_all(build: Build, records: list[Record]) -> list[Checked | str]:
    # A video's frames stay together, so that it is decoded once.
    order = sorted(range(len(records)), key=lambda n: (records[n].path, records[n].frame or 0))
    bare = [
        Record(r.name, r.path, member=r.member, frame=r.frame) for r in (records[n] for n in order)
    ]
    results = run_tasks(
        partial(_check_images, build.media),
        chunks(bare, 250),
        "Checking images",
        build.params.cluster,
    )
    by_position = dict(zip(order, (check for part in results for check in part), strict=True))
    return [by_position[position] for position in range(len(records))]


def _check_images(media: Media, records: Sequence[Record]) -> list[Checked | str]:
    """What each image is like, or what is wrong with it."""
    checks: list[Checked | str] = []
    for path, group in groupby(records, attrgetter("path")):
        together = list(group)
        try:
            if frames := [record.frame for record in together if record.frame is not None]:
                media.extract(path, frames)
        except OraqError as error:
            checks += [str(error)] * len(together)
        else:
            checks += [_check_image(media, record) for record in together]
    return checks


def _check_image(media: Media, record: Record) -> Checked | str:
    try:
        content = media.read({"path": record.path, "member": record.member, "frame": record.frame})
        # At an eighth of the size, a JPEG's every byte is still read.
        decode_image(content, apply_exif=False, at_least=1)
        header = read_header(content)
    except OraqError as error:
        return str(error)
    return Checked(header, len(content), zlib.crc32(content))


def _admit(
    split: SplitFiles, record: Record, frame: Frame | None, check: Checked | str
) -> tuple[Record, Frame, Checked] | None:
    if isinstance(check, str):
        split.problems.append(Problem(record.name, "bad image", check, fatal=True))
        return None
    with split.entry(record.name):
        assert frame
        note_frame(split, record, frame, check.header)
        record.labels = fit_labels(split, record, frame)
        return (record, frame, check) if hide_unseen(split, record) else None
    return None


def _note_missing_classes(
    splits: list[SplitFiles], kept: list[tuple[Any, ...]], vocabulary: Vocabulary
) -> None:
    seen = {la.object for split, record, *_ in kept if split == "train" for la in record.labels}
    next(split for split in splits if split.name == "train").problems += [
        Problem("", "class without examples", f"{name} is no training object, so it has no crops")
        for name in vocabulary.objects
        if name not in seen
    ]


def _report(build: Build, splits: list[SplitFiles]) -> None:
    rows = [{"split": s.name, **problem._asdict()} for s in splits for problem in s.problems]
    build.write("problems", pa.Table.from_pylist(rows, PROBLEMS))
    listed = f"`oraq-pipeline inspect {build.name} problems` lists them"
    how_to_skip = f"set {build.setting('ingest.skip_bad')} to true. {listed}"
    check_problems(splits, build.settings.ingest.skip_bad, how_to_skip)
    if counts := Counter(row["kind"] for row in rows):
        summary = ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
        console.print(f"Skipped, repaired or noted: {summary}. {listed}.")


def _image_row(
    image_id: int, split: str, record: Record, frame: Frame, check: Checked
) -> dict[str, Any]:
    return {
        "image_id": image_id,
        "split": split,
        "image": record.name,
        "labels": len(record.labels),
        "path": record.path,
        "member": record.member,
        "frame": record.frame,
        **frame._asdict(),
        **check._asdict(),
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
