"""What can be wrong with a label, and what it means when most of a file's records fail alike."""

NORMALISED = (
    "The boxes seem to run from 0 to 1, as YOLO's do. Write them in pixels: x1, y1, x2, y2 for "
    "pairs, and left, top, width, height for coco."
)
PERCENT = "The boxes seem to be in percent of the picture's sides. Write them in pixels."
WIDTHS = (
    "The boxes seem to be x, y, width, height, but this format wants the corners x1, y1, x2, y2."
)
CORNERS = "The boxes seem to be x1, y1, x2, y2, but this format wants x, y, width, height."
CENTRES = "The boxes seem to start with their centre, but this format wants the top left corner."
OUTSIDE = (
    "The boxes seem to be made for larger pictures. State the width and height that they were "
    "drawn at in each record, or give the original pictures."
)
OTHER_SHAPE = "The pictures seem to have been cropped or turned since they were labelled."
SUBJECTS = (
    "Either subject and object are swapped, or the card's ids or its `person` are not the file's. "
    "A card's list numbers its names from 1."
)
COMBINATIONS = "The card's `combinations` seem too narrow, or its ids are not the file's."
CLASSES = (
    "The card's classes do not seem to be the file's. A list numbers its names from 1; "
    "write {0: person, 1: ...} for other ids."
)
POSITIONS = (
    "subject_id and object_id must be positions in the record's own `annotations`, counted from 0."
)
NO_OBJECT = "For verbs without an object, the card needs `optional_object: true`."
SWIG = (
    "These are SWiG-HOI's keys. Add that download as the dataset `swig`, or give your own card "
    "`format: swig`."
)
REPEATED = "Each image must have one record, which holds all of its labels."
FORMAT = "The file does not seem to be in this format. docs/own-dataset.md shows what is expected."

MALFORMED = (LookupError, ValueError, TypeError, AttributeError, OverflowError, RecursionError)


class Fault(ValueError):
    """A fault of one label. `likely` is its cause, should most records have it."""

    def __init__(self, detail: str, likely: str) -> None:
        super().__init__(detail)
        self.likely = likely
