"""The training loop: step, log, save, score."""

import math
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch

from oraq.detector import Detector
from oraq.evaluation import COCO_OVERLAP, detect_split, provenance
from oraq.request import Request
from oraq.results import as_json, as_table
from oraq.stream.dataset import Dataset
from oraq.stream.plan import Plan
from oraq.training.feed import feeding, workers_for
from oraq.training.folder import RunFolder
from oraq.training.journal import Journal
from oraq.training.ranks import Ranks, joined
from oraq.training.setup import (
    build_learner,
    check_device,
    compile_layers,
    fit_to_dataset,
    idle_gpus,
    labels_beyond_queries,
    priors_used,
)
from oraq.training.trainer import Report, Trainer
from oraq.weights.model_file import ModelInfo, save_model
from oraq.weights.start import load_start
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.progress import console, progress
from oraq_data.scoring import score
from oraq_data.scoring.precision import Scores
from oraq_data.secrets import redact

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
EXTENDED = (
    "The first {step:,} steps were taken at the learning rates of {epochs} epochs, so this run "
    "differs from one that was this long from the start. metrics.json records that."
)


def train(manifest: Path, request: Request, out: Path) -> None:
    dataset = Dataset(manifest, request.config.runtime)
    request = fit_to_dataset(request, dataset)
    with joined() as ranks, ExitStack() as resources:
        Run(dataset, request, out, ranks, resources).run()


class Run:
    """Only the first rank reads or writes the folder, so the others need not share its disk."""

    def __init__(
        self, dataset: Dataset, request: Request, out: Path, ranks: Ranks, resources: ExitStack
    ) -> None:
        config = request.config
        check_device(config, ranks.device)
        self.dataset, self.config, self.ranks = dataset, config, ranks
        manifest, prior_models = dataset.manifest, priors_used(config, dataset)
        self.plan, self.truth = Plan(dataset, config), dataset.truth(manifest.test_split)
        self.folder, saved = RunFolder(out, config, dataset), None
        if ranks.is_first:
            resources.enter_context(self.folder.held())
            saved = self.folder.earlier(self.plan.steps_per_epoch)
        saved = ranks.from_first(saved)
        self.beyond_queries = labels_beyond_queries(request, dataset, may_stop=not saved)

        learner = build_learner(config, dataset, ranks.device)
        if saved:
            seen_coco = saved.header["seen_coco"]
        else:
            seen_coco = load_start(learner.student, config)
            learner.student.count_labels(dataset.training_counts())
        self.trainer = Trainer(learner, dataset, self.plan.steps_per_epoch, ranks)
        self.done: int = saved.header["step"] if saved else 0
        if saved:
            state = safetensors.torch.load(saved.content)
            source = str(self.folder.checkpoint)
            self.trainer.restore(state, saved.header["in_last_phase"], self.done, source)
        if config.runtime.compile:
            compile_layers(learner)
        self.info = ModelInfo(
            student=config.student,
            detect=config.detect,
            image_size=config.image_size,
            vocabulary=manifest.vocabulary,
            recipe=request.recipe.for_model(),
            started_from=redact(config.init or config.student.weights),
            seen_coco=seen_coco,
            prior_models=prior_models,
        )
        self.end = config.last_step(self.plan.steps_per_epoch)
        self._saved_at, self._saved_step = time.monotonic(), self.done if saved else None
        self.journal: Journal | None = None
        if ranks.is_first:
            self.journal = resources.enter_context(closing(Journal(out, self.done)))
            self.folder.write_config()
            self._announce(self.journal, resumed=bool(saved))

    def _announce(self, journal: Journal, resumed: bool) -> None:
        manifest, precision = self.dataset.manifest, "bf16" if self.trainer.learner.bf16 else "fp32"
        console.print(
            f"Training {self.config.student.kind} on {manifest.dataset} into {self.folder.path}: "
            f"{self.end:,} steps, {self.ranks.count} × {self.ranks.device.type}, {precision}."
        )
        if resumed:
            journal.write(self.done, {"resumed_from": self.done})
            console.print(f"resumed_from: step {self.done:,}")
        for extension in self.folder.extensions:
            console.print(EXTENDED.format_map(extension))
        if self.beyond_queries:
            console.print(
                f"{self.beyond_queries:,} training labels cannot be found, since their images have "
                f"more than student.queries ({self.config.student.queries})."
            )
        if advice := idle_gpus(self.ranks, self.config):
            console.print(advice)
        if manifest.test_images_in_coco and self.info.seen_coco:
            console.print(COCO_OVERLAP)

    def run(self) -> None:
        self.ranks.wait_for_all()
        with _noting_signals() as received:
            self._take_steps(received)
            self._save()
        if self.ranks.is_first:
            save_model(self.folder.path / "model.safetensors", self.trainer.student, self.info)
        if (scores := self._score()) and self.journal:
            manifest = self.dataset.manifest
            about = provenance(self.info, manifest, manifest.test_split) | {"step": self.done}
            if self.folder.extensions:
                about["extended_from"] = self.folder.extensions
            if self.beyond_queries:
                about["training_labels_beyond_queries"] = self.beyond_queries
            write_file(self.folder.path / "metrics.json", as_json(scores, about))
            self.journal.draw_curves()
            print(as_table(scores, about))
            print(f"The model, its curves and per-class AP are in {self.folder.path}.")

    def _take_steps(self, received: list[int]) -> None:
        runtime, per_epoch = self.config.runtime, self.plan.steps_per_epoch
        numbers = range(self.done, self.end)
        # A GPU's report is read a step late, when it has long arrived.
        lag = int(self.ranks.device.type == "cuda")
        unread: deque[tuple[Report, float, float]] = deque()
        with (
            feeding(self.plan, numbers, self.ranks, self.trainer.learner.bf16) as steps,
            progress("Training", self.end, self.done, quiet=not self.ranks.is_first) as advance,
        ):
            for number in numbers:
                began, step = time.monotonic(), next(steps)
                waited = time.monotonic() - began
                is_due = began - self._saved_at >= runtime.checkpoint_seconds
                report = self.trainer.step(number, step, (bool(received), is_due))
                unread.append((report, waited, time.monotonic() - began))
                self.done = number + 1

                stop, save = self._read(unread, lag, advance)
                scoring = self.done % (per_epoch * runtime.score_every) == 0
                if stop or save or scoring or self.done == self.end:
                    stop |= self._read(unread, 0, advance)[0]
                    self._save()
                if stop:
                    console.print(f"Saved at step {self.done:,}. The same command resumes.")
                    raise SystemExit(128 + (received[0] if received else signal.SIGTERM))
                if scoring and self.done < self.end:
                    # All is saved, so Ctrl-C need not wait for the score.
                    with _handling([signal.SIGINT], signal.default_int_handler):
                        self._score()
                    self.ranks.wait_for_all()

    def _read(
        self, unread: deque[tuple[Report, float, float]], leave: int, advance: Callable[..., None]
    ) -> tuple[bool, bool]:
        """Log finished steps. Returns whether any rank asked to stop, and whether to save."""
        stop = save = False
        while len(unread) > leave:
            report, waited, took = unread.popleft()
            terms, norm, (stops, saves) = report.read()
            stop, save = stop or stops, save or saves
            if not math.isfinite(norm + sum(terms.values())):
                raise self._not_finite(report.step, terms)
            epoch, loss = report.step // self.plan.steps_per_epoch + 1, sum(terms.values())
            speed, wait = self.config.batch_size / took, waited / took
            note = f"epoch {epoch}, loss {loss:.2f}, {speed:.1f} images/s, data wait {wait:.0%}"
            advance(1, note)
            if self.journal:
                learning = {"loss": loss, **terms, "lr": report.lr, "gradient_norm": norm}
                pace = {"images_per_second": speed, "data_wait": wait}
                self.journal.write(report.step + 1, {"epoch": epoch, **learning, **pace})
        return stop, save

    def _not_finite(self, step: int, terms: dict[str, float]) -> OraqError:
        broken = [name for name, value in terms.items() if not math.isfinite(value)]
        what = f"loss {broken[0]}" if broken else "gradient"
        images = (tile.image for sample in self.plan.batch(step) for tile in sample.layout.tiles)
        names = ", ".join(dict.fromkeys(self.dataset.names[image] for image in images))
        return OraqError(
            f"At step {step + 1}, the {what} is not finite, so the weights were not updated. The "
            f"batch held {names}. Check their labels, or try --precision fp32 or a lower "
            "optimizer.lr in a new --out."
        )

    def _save(self) -> None:
        if self.ranks.is_first and self.done != self._saved_step:
            self.folder.save(self.trainer, self.done, self.info.seen_coco)
        self._saved_at, self._saved_step = time.monotonic(), self.done

    def _score(self) -> Scores | None:
        manifest, device = self.dataset.manifest, self.ranks.device
        detector = Detector.copy_of(
            self.trainer.student, self.info, device, self.trainer.learner.bf16
        )
        workers = workers_for(self.config, device)
        found = detect_split(
            detector, self.dataset, manifest.test_split, self.truth.images, self.ranks, workers
        )
        if found is None or not self.journal:
            return None
        scores = score(found, self.truth, manifest.vocabulary)
        epoch = self.done / self.plan.steps_per_epoch
        self.journal.write(self.done, {"epoch": epoch, "metrics": scores.metrics})
        if scores.metrics and self.done < self.end:
            name, value = next(iter(scores.metrics.items()))
            console.print(f"After epoch {epoch:g}: {name} {value:.2f}")
        return scores


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    received: list[int] = []
    with _handling(STOP_SIGNALS, lambda number, _: received.append(number)):
        yield received


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, Any], Any]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
