"""Detections in the files that V-COCO's and HICO-DET's own scorers read."""

import io
import math
import mmap
import pickle
import re
import struct
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file
from oraq_data.formats.detections import Detections
from oraq_data.scoring.roles import has_role
from oraq_data.vocabulary import Vocabulary

# fmt: off
_UNUSED_NUMBERS = {
    504, 508, 511, 543, 567, 602, 622, 633, 653, 665, 681, 690, 701, 726, 727, 787, 1078, 1106,
    1142, 1188, 1219, 1227, 1272, 1273, 1307, 1339, 1347, 1353, 1355, 1387, 1388, 1427, 1437,
    1447, 1683, 1716, 1728, 1779, 1783, 1815, 1833, 1936, 1939, 1944, 1997, 2017, 2020, 2318,
    2365, 2414, 2429, 2446, 2450, 2487, 2521, 2556, 2562, 2839, 2869, 2888, 2903, 2914, 2922,
    2932, 2978, 2997, 2999, 3008, 3016, 3115, 3116, 3141, 3193, 3489, 3524, 3532, 3605, 3617,
    3666, 3669, 3720, 3724, 4039, 4221, 4250, 4638, 4641, 4667, 4714, 4726, 4748, 4750, 4754,
    4786, 4884, 5236, 5240, 5290, 5300, 5324, 5356, 5738, 5739, 7215, 7429, 9061, 9062, 9063, 9064,
}
# fmt: on
HICO_TEST_NUMBERS = sorted(set(range(1, 9768)) - _UNUSED_NUMBERS)

# These two marks tell Oraq's files from those of other programs, which have the same names.
FILLER_BOX = [-9.0, -9.0, -8.0, -8.0]
MATLAB_HEADER = b"MATLAB 5.0 MAT-file, written by Oraq".ljust(116)


class OfficialFiles:
    """The scorer's files in `folder`. They are claimed at once, and written later."""

    def __init__(self, folder: Path, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        if vocabulary == load_card("vcoco").vocabulary():
            names, is_ours, self._write = ["vcoco_detections.pkl"], _has_filler, _write_pickle
        elif vocabulary == load_card("hico").vocabulary():
            names = [f"detections_{noun + 1:02d}.mat" for noun in range(len(vocabulary.objects))]
            is_ours, self._write = _has_header, _write_matlab
        else:
            raise OraqError("Only HICO-DET and V-COCO have official scorers to export for.")
        if folder.exists() and not folder.is_dir():
            raise OraqError(f"{folder} is a file. Name a folder for the official scorer's files.")
        self.paths = [claim(folder / name, "an export that Oraq wrote", is_ours) for name in names]

    def write(self, found: Detections, images: Sequence[str]) -> None:
        """`found` is in the frame of the labels."""
        self._write(self.paths, found, images, self.vocabulary)


def _has_filler(path: Path) -> bool:
    """Searches the bytes, as loading a pickle would run it."""
    filler = b"".join(pickle.BINFLOAT + struct.pack(">d", value) for value in FILLER_BOX)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.rfind(filler) >= 0


def _has_header(path: Path) -> bool:
    return first_bytes(path, len(MATLAB_HEADER)) == MATLAB_HEADER


def _number(name: str) -> int:
    digits = re.search(r"(\d+)\.\w+$", name)
    if not digits:
        raise OraqError(f"{name} lacks the number by which the official scorer knows an image.")
    return int(digits[1])


def _write_pickle(
    paths: list[Path], found: Detections, images: Sequence[str], vocabulary: Vocabulary
) -> None:
    """One entry a pair of boxes. The scorer passes over the roles whose score is NaN."""
    numbers = [_number(name) for name in images]
    agents = [f"{v.rsplit('_', 1)[0] if has_role(v) else v}_agent" for v in vocabulary.verbs]
    blank = dict.fromkeys(agents, math.nan)
    blank_roles = {verb: [math.nan] * 5 for verb in vocabulary.verbs if has_role(verb)}
    entries: list[dict[str, Any]] = []
    order = np.argsort(found.image, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(found.image[order])) + 1):
        pairs: dict[tuple[bytes, int], dict[str, Any]] = {}
        repeats: Counter[tuple[bytes, int]] = Counter()
        for row in rows:
            verb, score = int(found.verb[row]), float(found.score[row])
            boxes = found.human_box[row].tobytes() + found.object_box[row].tobytes()
            repeats[boxes, verb] += 1
            if (key := (boxes, repeats[boxes, verb])) not in pairs:
                person = found.human_box[row].tolist()
                pairs[key] = {"image_id": numbers[found.image[row]], "person_box": person}
                pairs[key] |= blank | blank_roles
            entry, agent = pairs[key], agents[verb]
            entry[agent] = score if math.isnan(entry[agent]) else max(entry[agent], score)
            if has_role(vocabulary.verbs[verb]):
                entry[vocabulary.verbs[verb]] = [*found.object_box[row].tolist(), score]
        entries += pairs.values()
    # The scorer fails on an action without any detection. One that lies outside its image, below
    # all the others in score, changes no AP.
    lowest = float(found.score.min(initial=0)) - 1
    filler = dict.fromkeys(agents, lowest) | {verb: [*FILLER_BOX, lowest] for verb in blank_roles}
    entries += [{"image_id": number, "person_box": FILLER_BOX, **filler} for number in numbers]
    write_file(paths[0], pickle.dumps(entries, protocol=2))


def _write_matlab(
    paths: list[Path], found: Detections, images: Sequence[str], vocabulary: Vocabulary
) -> None:
    """One file an object class, in COCO's order, with a cell for each verb and test image."""
    from scipy.io import savemat

    numbers = [_number(name) for name in images]
    # The scorer wants all 9,658 test images in order, whichever of them the labels list.
    columns = {number: column for column, number in enumerate(HICO_TEST_NUMBERS)}
    if unknown := set(numbers) - columns.keys():
        raise OraqError(f"HICO-DET's test split has no image number {min(unknown)}.")
    column = np.array([columns[number] for number in numbers])[found.image]
    values = np.column_stack([found.human_box, found.object_box, found.score]).astype(np.float64)
    for noun, path in enumerate(paths):
        verbs = [verb for verb, its_noun in vocabulary.combinations or [] if its_noun == noun]
        cells = np.empty((len(verbs), len(columns)), dtype=object)
        cells.fill(np.zeros((0, 0)))
        for position, verb in enumerate(verbs):
            rows = np.flatnonzero((found.object == noun) & (found.verb == verb))
            for image in np.unique(column[rows]):
                cells[position, image] = values[rows[column[rows] == image]]
        packed = io.BytesIO()
        savemat(packed, {"all_boxes": cells}, do_compression=True)
        write_file(path, MATLAB_HEADER + packed.getvalue()[len(MATLAB_HEADER) :])
