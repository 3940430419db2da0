"""The training loop: step, log, save, score."""

import math
import signal
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, cast

from oraq.check import speed_ups
from oraq.check.command import Choice, choose_speed_ups
from oraq.checkpoints.model_file import ModelInfo, save_model
from oraq.data.dataset import Dataset
from oraq.engine import setup
from oraq.engine.best import BestModel
from oraq.engine.callbacks import Callback
from oraq.engine.checkpoint import MODEL, RunFolder
from oraq.engine.distributed import World
from oraq.engine.ending import write_results
from oraq.engine.feed import Feed
from oraq.engine.interrupts import interruptible, noting_interrupts
from oraq.engine.logging import build_loggers
from oraq.engine.opening import announce
from oraq.engine.request import Request
from oraq.engine.schedule import Schedule
from oraq.engine.scoring import Scorer, with_scores, with_threshold
from oraq.engine.trainer import Signals, StepReport, Trainer, model_weights
from oraq.models.pretrained import load_exactly
from oraq_data.errors import OraqError
from oraq_data.progress import console, progress
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.precision import Scores
from oraq_data.secrets import redact


class TimedStep(NamedTuple):
    report: StepReport
    seconds: float
    waited: float  # of those, for the loader


class Scored(NamedTuple):
    info: ModelInfo  # of the weights, with what is known of them so far
    evaluation: Evaluation
    scores: Scores


class Run:
    """Only the first rank reads or writes the folder, so the others need not share its disk."""

    def __init__(
        self,
        dataset: Dataset,
        request: Request,
        folder: Path,
        world: World,
        callbacks: Sequence[Callback],
        resources: ExitStack,
    ) -> None:
        self.dataset, self.folder, self.world = dataset, folder, world
        self.config = config = request.config
        setup.check_device(config, world.device)
        prior_models, loggers = setup.priors_used(config, dataset), build_loggers(config.runtime)
        self.scored_split = dataset.manifest.val_split or dataset.manifest.test_split
        model = setup.build_model(config, dataset)
        self.student = model.student
        self._feed = feed = Feed(dataset, config, model.student, world)
        self.steps_per_epoch = feed.sampler.steps_per_epoch
        self.last_step = config.last_step(self.steps_per_epoch)

        self._files, saved = RunFolder(folder, config, dataset, feed.frozen), None
        if world.is_first:
            resources.enter_context(self._files.held())
            saved = self._files.read_checkpoint(self._schedule)
        saved = world.broadcast(saved)
        self.id, self.resumed = self._files.run_id, saved is not None
        self.step = saved.step if saved else 0
        self._beyond_queries = setup.labels_beyond_queries(request, dataset, may_stop=not saved)

        source = str(self._files.checkpoint)
        if saved:
            load_exactly(model, model_weights(saved.state), source)
            seen_coco = saved.seen_coco
        else:
            seen_coco = feed.start_student()
        feed.prepare()
        self.speed_ups = self._choose_speed_ups()
        # The folder keeps the user's settings, so that another machine chooses for itself.
        model.config = feed.sampler.config = speed_ups.applied(self.speed_ups.names, config)
        tricks = speed_ups.tricks(self.speed_ups.names, world.device)
        self.trainer = Trainer(model, self._schedule(config.epochs), world, tricks)
        if saved:
            self.trainer.restore(saved.state, saved.phase, saved.step, source)
        self.info = setup.model_info(request, dataset, feed.frozen, seen_coco, prior_models)
        self._scorer = Scorer(dataset, self.trainer, self.info, feed.cached)
        self._scored: Scored | None = None
        self._scored_step: int | None = None
        self.best = None
        if world.is_first and dataset.manifest.val_split:
            self.best = BestModel(folder, dataset.manifest.val_split)
            self.best.resume(self.info, self.epoch)
        self._saved_at, self._saved_step = time.monotonic(), self.step if saved else None
        self._finished = self._stop_asked = self._stopped_early = False
        self._callbacks = [*loggers, *callbacks] if world.is_first else []
        self._resources = resources

    @property
    def epoch(self) -> float:
        return self.step / self.steps_per_epoch

    def stop(self) -> None:
        """For callbacks: end within a step or two, then save and score as usual."""
        self._stop_asked = True

    def description(self) -> dict[str, Any]:
        """The settings and the code that make this run, without secrets."""
        code = self.info.model_dump(include={"oraq_version", "commit"})
        return redact(self.config.model_dump()) | code | {"dataset": self.dataset.manifest.dataset}

    def history(self) -> dict[str, Any]:
        """How the run went, as far as a reader of its scores must know."""
        unusual = {
            "stopped_early": self._stopped_early,
            "extended_from": self._files.extensions,
            "training_labels_beyond_queries": self._beyond_queries,
        }
        always = {"step": self.step, "training_data": self.dataset.training_digest}
        return always | {key: value for key, value in unusual.items() if value}

    def run(self) -> dict[str, Any]:
        """Train to the last step. The first rank returns what metrics.json then holds."""
        if self.world.is_first:
            self._files.write_config(self.info)
            announce(self, self._files.extensions, self._beyond_queries)
        for callback in self._callbacks:
            callback.on_start(self)
            self._resources.callback(self._close, callback)
        self.world.barrier()
        with noting_interrupts() as interrupts:
            # A checkpoint is written before its score, which may have been cut off or stopped it.
            is_due = self._is_scored(self.step) and self.step < self.last_step
            if is_due and self.dataset.manifest.val_split:
                self._score_epoch()
            self._take_steps(interrupts)
            self._save()
        return self._finish()

    def _take_steps(self, interrupts: list[int]) -> None:
        runtime, world = self.config.runtime, self.world
        numbers = range(self.step, self.last_step)
        # A GPU's report is read a step late, when it has long arrived.
        lag = 1 if world.device.type == "cuda" else 0
        unread: deque[TimedStep] = deque()
        with (
            self._feed.steps(numbers) as steps,
            progress("Training", self.last_step, self.step, quiet=not world.is_first) as advance,
        ):
            for number in numbers:
                began = time.monotonic()
                step = next(steps)
                waited = time.monotonic() - began
                is_due = began - self._saved_at >= runtime.checkpoint_seconds
                ours = Signals(save=is_due, interrupt=bool(interrupts), finish=self._stop_asked)
                report = self.trainer.step(number, step, ours)
                unread.append(TimedStep(report, time.monotonic() - began, waited))
                self.step = number + 1

                asked = self._log_steps(unread, lag, advance)
                scoring = self._is_scored(self.step)
                if any(asked) or scoring or self.step == self.last_step:
                    asked = asked.joined(self._log_steps(unread, 0, advance))
                    self._save()
                if asked.interrupt:
                    console.print(f"Saved at step {self.step:,}. The same command resumes.")
                    raise SystemExit(128 + (interrupts[0] if interrupts else signal.SIGTERM))
                if asked.finish:
                    self.last_step = self.step
                if scoring and self.step < self.last_step:
                    self._score_epoch()
                if self.step == self.last_step:
                    return

    def _log_steps(
        self, unread: deque[TimedStep], leave: int, advance: Callable[..., None]
    ) -> Signals:
        """Pass finished steps to the callbacks, and return what any rank asked for in them."""
        asked = Signals()
        while len(unread) > leave:
            report, seconds, waited = unread.popleft()
            losses, norm, signals = report.read()
            asked, loss = asked.joined(signals), sum(losses.values())
            if not math.isfinite(loss + norm):
                raise self._not_finite(report.step, losses)
            epoch, speed = report.step // self.steps_per_epoch + 1, self.config.batch_size / seconds
            wait = waited / seconds
            advance(
                1, f"epoch {epoch}, loss {loss:.2f}, {speed:.1f} images/s, data wait {wait:.0%}"
            )
            values = {"epoch": epoch, "loss": loss, **losses, "lr": report.lr}
            values |= {"gradient_norm": norm, "images_per_second": speed, "data_wait": wait}
            for callback in self._callbacks:
                callback.on_step(self, report.step + 1, values)
        return asked

    def _save(self) -> None:
        if self.world.is_first and self.step != self._saved_step:
            self._files.write_checkpoint(self.trainer, self.step, self.info)
        self._saved_at, self._saved_step = time.monotonic(), self.step

    def _is_scored(self, step: int) -> bool:
        return step > 0 and step % (self.steps_per_epoch * self.config.runtime.score_every) == 0

    def _score_epoch(self) -> None:
        """Without a val split this scores the test split, and so must decide nothing."""
        with interruptible():
            self._score()
        patience, best = self.config.patience, self.best
        has_stalled = bool(patience and best and self.epoch - best.epoch >= patience)
        if self.world.broadcast(has_stalled):
            self.last_step, self._stopped_early = self.step, True
            if self.world.is_first:
                console.print(f"Stopping early: patience is {patience}, and no epoch was better.")

    def _score(self) -> Scored | None:
        """On the first rank: the weights of this step, on the split that epochs are scored on."""
        if self._scored_step == self.step:
            return self._scored
        split, self._scored_step = self.scored_split, self.step
        if not (evaluation := self._scorer.on_split(split)):
            return None
        scores = evaluation.scores()
        info = with_scores(self._info_now(), split, scores.metrics)
        if self.best:
            info = with_threshold(info, evaluation)
            self.best.offer(self.trainer.weights(), info)
        self._scored = Scored(info, evaluation, scores)
        for callback in self._callbacks:
            callback.on_score(self, self.step, scores.metrics)
        if scores.metrics and self.step < self.last_step:
            name, value = next(iter(scores.metrics.items()))
            note = ", the best so far" if self.best and self.best.epoch == self.epoch else ""
            console.print(f"After epoch {self.epoch:g}: {name} {value:.2f} on {split}{note}")
        return self._scored

    def _finish(self) -> dict[str, Any]:
        # Saved twice, so that a failure while scoring leaves a model.
        if self.world.is_first:
            save_model(self.folder / MODEL, self.trainer.weights(), self._info_now())
        scored = self._score()
        split = self.dataset.manifest.test_split
        test = self._scorer.on_split(split) if split != self.scored_split else None
        if not scored:
            return {}
        info, evaluation, scores = scored
        info = self._scorer.with_final_threshold(self.trainer.weights(), info)
        if self.best:
            self.best.settle(info, self._scorer.with_final_threshold)
        if test:
            evaluation, scores = test, test.scores()
            info = with_scores(info, split, scores.metrics)
            for callback in self._callbacks:
                callback.on_test(self, self.step, scores.metrics)
        frozen_weights = self._feed.frozen.weights() if self._feed.frozen else {}
        save_model(self.folder / MODEL, self.trainer.weights() | frozen_weights, info)
        if self.best:
            self.best.add(frozen_weights)
        results = write_results(self, info, evaluation, scores)
        self._finished = True
        for callback in self._callbacks:
            callback.on_end(self, results)
        return results

    def _info_now(self) -> ModelInfo:
        return self.info.model_copy(update={"epoch": self.epoch})

    def _choose_speed_ups(self) -> Choice:
        choice, images = None, (self.last_step - self.step) * self.config.batch_size
        if self.world.is_first:
            choice = choose_speed_ups(self.dataset.path, self.config, self.world.device, images)
        return cast(Choice, self.world.broadcast(choice))

    def _schedule(self, epochs: int) -> Schedule:
        phases = self.student.phases(self.config.optimizer, epochs)
        return Schedule(self.config.optimizer, epochs, self.steps_per_epoch, phases)

    def _close(self, callback: Callback) -> None:
        callback.close(self._finished)

    def _not_finite(self, step: int, losses: dict[str, float]) -> OraqError:
        broken = [name for name, value in losses.items() if not math.isfinite(value)]
        what = f"loss {broken[0]}" if broken else "gradient"
        names = ", ".join(self._feed.images_in(step))
        return OraqError(
            f"At step {step + 1}, the {what} is not finite, so the weights were not updated. The "
            f"batch held {names}. Check their labels, or try --precision fp32 or a lower "
            "optimizer.lr in a new --out."
        )
