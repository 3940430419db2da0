"""What a run says as it begins."""

from typing import TYPE_CHECKING

from oraq.engine.setup import idle_gpus
from oraq.inference.evaluate import COCO_OVERLAP
from oraq_data.progress import console

if TYPE_CHECKING:
    from oraq.engine.loop import Run

EXTENDED = (
    "The first {step:,} steps were taken at the learning rates of {epochs} epochs, so this run "
    "differs from one that was this long from the start. metrics.json records that."
)


def announce(run: "Run", extensions: list[dict[str, int]], beyond_queries: int) -> None:
    config, manifest, world = run.config, run.dataset.manifest, run.world
    console.print(
        f"Training {config.student.kind} on {manifest.dataset} into {run.folder}: "
        f"{run.last_step:,} steps, {world.size} × {world.device.type}, "
        f"{'bf16' if run.trainer.model.bf16 else 'fp32'}."
    )
    if run.student.reads_pixels:
        names = ", ".join(run.speed_ups.names) or "none"
        console.print(f"Speed-ups, {run.speed_ups.reason}: {names}.")
    if run.resumed:
        console.print(f"resumed_from: step {run.step:,}")
    if run.best and not run.best.info and run.epoch > config.runtime.score_every:
        console.print(f"There is no {run.best.path}: the best is chosen from here on.")
    for extension in extensions:
        console.print(EXTENDED.format_map(extension))
    if beyond_queries:
        console.print(
            f"{beyond_queries:,} training labels cannot be found, since their images have more "
            f"than student.queries ({config.student.queries})."
        )
    if advice := idle_gpus(world, config):
        console.print(advice)
    if manifest.test_images_in_coco and run.info.seen_coco:
        console.print(COCO_OVERLAP)
