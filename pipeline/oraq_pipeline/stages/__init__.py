"""One module a DVC stage. Each has `run(build)`, and a `VERSION` to raise when its output changes.

A prior's stage also has `inputs(build)`, whatever else should make it run again, and may have
`check(build)`, which finds a missing key or model before any slow work begins.
"""

from oraq_pipeline.stages import (
    descriptions,
    ingest,
    manifest,
    neighbors,
    prior_images,
    scenes,
    shards,
    words,
)

STAGES = {
    "ingest": ingest,
    "words": words,
    "scenes": scenes,
    "neighbors": neighbors,
    "descriptions": descriptions,
    "prior_images": prior_images,
    "shards": shards,
    "manifest": manifest,
}
