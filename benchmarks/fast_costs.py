"""The CPU time of `fast` beside that of `paired`: a prediction, a first run and a further one.

    python benchmarks/fast_costs.py MANIFEST PHOTO...

The build's features must be cached, and the photographs should be a sample of its own. Only the
further run is whole. The others are scaled from a few steps, photographs and sentences.
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from oraq.accelerate.process import tune_process

PAIRED_BATCH, WARM_UP, TIMED_STEPS = 4, 2, 10


class Timed(Exception):
    """Ends a run before it scores."""


def paired_training(manifest: Path, model: Path) -> tuple[float, int]:
    """The seconds of a whole run's steps, and its epochs. Leaves a model to predict with."""
    import oraq
    from oraq.checkpoints.model_file import save_model

    class Meter(oraq.Callback):
        def on_step(self, run: Any, step: int, values: Any) -> None:
            if step == WARM_UP:
                self.began = time.process_time()
            if step == WARM_UP + TIMED_STEPS:
                self.seconds = (time.process_time() - self.began) / TIMED_STEPS * run.last_step
                self.epochs = run.config.epochs
                save_model(model, run.trainer.weights(), run.info)
                raise Timed

    meter = Meter()
    with suppress(Timed):
        oraq.train(manifest, "paired", model.with_suffix(""), {"batch_size": PAIRED_BATCH}, [meter])
    return meter.seconds, meter.epochs


def further_run(manifest: Path, out: Path) -> float:
    """The whole command, with its start-up, its scores, its model file and its report."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["train", "--shards", manifest, "--recipe", "fast", "--out", out]
    subprocess.run([sys.executable, "-m", "oraq", *command], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def reading_texts(model: Path, cache: Path) -> float:
    """The seconds that a first run takes over this model's sentences."""
    from oraq.checkpoints.model_file import read_info, read_tensors, student_with
    from oraq.frozen.text import BATCH, TextVectors

    info, texts = read_info(model), []
    known = TextVectors(info.frozen.language, Path.home() / ".cache/oraq")
    student = student_with(read_tensors(model, "model"), info, str(model))
    student.start_from_text(lambda wanted: texts.extend(wanted) or known(wanted), {})
    fresh = TextVectors(info.frozen.language, cache)
    fresh(texts[:1])  # which loads the tower
    began = time.process_time()
    fresh(texts[-BATCH:])
    return (time.process_time() - began) / BATCH * len(set(texts))


def prediction(models: dict[str, Path], photographs: list[str]) -> dict[str, float]:
    """The models take turns at each photograph, so that a busy machine slows all alike."""
    from oraq import Detector

    detectors = {name: Detector.load(path) for name, path in models.items()}
    seconds = dict.fromkeys(detectors, 0.0)
    for number, photograph in enumerate([photographs[0], *photographs]):
        for name, detector in detectors.items():
            began = time.process_time()
            detector(photograph)
            if number:  # the first is to warm up
                seconds[name] += (time.process_time() - began) / len(photographs)
    return seconds


def main(manifest: Path, photographs: list[str], folder: Path) -> None:
    from oraq.engine.untrained import Names, write_untrained
    from oraq_data.formats.manifest import Manifest

    built = Manifest.read(manifest)
    models = {name: folder / f"{name}.safetensors" for name in ("paired", "no language")}
    models["fast"] = folder / "fast/model.safetensors"
    further = further_run(manifest, models["fast"].parent)
    steps, epochs = paired_training(manifest, models["paired"])
    names = Names(built.vocabulary, {}, {})
    write_untrained(names, {"student.language": None}, models["no language"])
    each = prediction(models, photographs)
    for name, seconds in each.items():
        size, ratio = models[name].stat().st_size / 1e6, seconds / each["paired"]
        print(f"A photograph, {name} ({size:.0f} MB): {seconds:.2f} core-seconds, {ratio:.2f}×")

    scores = epochs * built.splits[built.val_split or built.test_split].images * each["paired"]
    features = sum(split.images for split in built.splits.values()) * each["fast"]
    texts = reading_texts(models["fast"], folder)
    for title, parts in {
        "paired: its steps and its scores": (steps, scores),
        "fast, first: features, sentences and the run": (features, texts, further),
        "fast, further": (further,),
    }.items():
        minutes = " + ".join(f"{seconds / 60:.1f}" for seconds in parts)
        print(f"{title}: {minutes} core-minutes, {sum(parts) / (steps + scores):.3f}×")


if __name__ == "__main__":
    tune_process()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
