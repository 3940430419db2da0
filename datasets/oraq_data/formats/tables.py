"""The tables that training reads. The pipeline's other tables are for people and stages."""

import hashlib

import pyarrow as pa

BOX = pa.list_(pa.float32())  # pixel x1, y1, x2, y2, inside the image and with an area

# One row a human-object pair, with all of its verbs, or an active object. Sorted by image_id.
ANNOTATIONS = pa.schema(
    [
        ("image_id", pa.int32()),
        ("image", pa.string()),
        ("human_box", BOX),  # null for an active object
        ("object_box", BOX),  # null for an interaction without an object
        ("object_id", pa.int32()),  # position in the vocabulary; null without object or name
        ("object", pa.string()),
        ("verb_ids", pa.list_(pa.int32())),
        ("verbs", pa.list_(pa.string())),
    ]
)

# One row an image, over all splits: row n has image_id n.
INDEX = pa.schema(
    [
        ("image_id", pa.int32()),
        ("split", pa.string()),
        ("image", pa.string()),  # the name that detections use; unique within a split
        ("width", pa.int32()),  # in the frame of the boxes
        ("height", pa.int32()),
        ("apply_exif", pa.bool_()),  # whether that frame is the one after EXIF rotation
        ("shard", pa.int32()),  # position in the manifest's list of shards
        # A record is a sample's part of the tar. Together, the records cover the whole shard.
        ("offset", pa.int64()),
        ("size", pa.int64()),
        ("crc32", pa.uint32()),  # zlib.crc32 of the record
        ("image_bytes", pa.int64()),  # the image follows the record's first 512-byte header
        ("picture", pa.string()),  # its `picture_digest`; an earlier build lacks this column
    ]
)

# One row a picture of the shard of cached features that has the same name.
DETECTIONS = pa.schema(
    [
        ("picture", pa.string()),  # the sample's key
        ("image", pa.string()),  # the name that it had when it was first seen
        ("width", pa.int32()),  # as displayed, which is the frame of the boxes
        ("height", pa.int32()),
        ("orientation", pa.int8()),  # EXIF's
        ("boxes", pa.list_(BOX)),  # best first
        ("classes", pa.list_(pa.string())),  # the detector's likeliest for each
        ("scores", pa.list_(pa.float32())),
        ("offset", pa.int64()),  # of the sample's one file in the tar
        ("size", pa.int64()),
        ("crc32", pa.uint32()),
    ]
)


def picture_digest(content: bytes) -> str:
    """What cached features know a picture by, whatever its name, split and labels."""
    return hashlib.sha256(content).hexdigest()[:32]
