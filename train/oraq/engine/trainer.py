"""One optimiser step: accumulate, all-reduce, clip, update. It waits for a GPU only to match."""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor

from oraq.accelerate.apply import accelerate_training, compile_layers, default_tricks
from oraq.accelerate.graphs import GraphedStep
from oraq.data.collate import Step
from oraq.engine.distributed import World
from oraq.engine.ema import Ema
from oraq.engine.gradients import GradientBuffer
from oraq.engine.memory import MemoryLimit, is_out_of_memory
from oraq.engine.model import TrainingModel
from oraq.engine.schedule import Schedule
from oraq.models.pretrained import Weights, load_exactly
from oraq.structures import Batch, Totals


class Signals(NamedTuple):
    """What one rank may ask of all."""

    save: bool = False
    interrupt: bool = False  # save and exit
    finish: bool = False  # end here, as if this were the last step

    def joined(self, other: "Signals") -> "Signals":
        return Signals(*(ours or theirs for ours, theirs in zip(self, other, strict=True)))


class StepReport(NamedTuple):
    """A step's numbers. From a GPU they are still on their way when this is made."""

    step: int
    lr: float
    loss_names: list[str]
    values: Tensor  # the gradient's norm, the losses, and the signals
    arrived: torch.cuda.Event | None

    def read(self) -> tuple[dict[str, float], float, Signals]:
        if self.arrived and not self.arrived.query():
            self.arrived.synchronize()
        norm, *values = self.values.tolist()
        losses, signals = values[: len(self.loss_names)], values[len(self.loss_names) :]
        return dict(zip(self.loss_names, losses, strict=True)), norm, Signals(*map(bool, signals))


class Trainer:
    optimizer: torch.optim.AdamW
    _all_know_the_losses: bool
    _graphs: GraphedStep | None

    def __init__(
        self,
        model: TrainingModel,
        schedule: Schedule,
        world: World,
        tricks: Collection[str] | None = None,
    ) -> None:
        """Takes over a model that has its weights. `tricks` are those of accelerate/apply.py."""
        self.model, self.schedule, self.world = model.to(world.device), schedule, world
        self.config = config = model.config
        if tricks is None:
            tricks = default_tricks(world.device)
        accelerate_training(model, tricks)
        self.ema = Ema(model.student, config.optimizer.ema) if config.optimizer.ema else None
        if config.runtime.compile:
            compile_layers(model.student)
        self.memory = MemoryLimit()
        self._must_measure = world.device.type == "cuda" and not config.runtime.micro_batch
        self._begin_phase(0)

    def weights(self) -> Weights:
        """The student's, to score and to save."""
        return (self.ema.student if self.ema else self.model.student).state_dict()

    def step(self, number: int, step: Step, signals: Signals | None = None) -> StepReport:
        self.accumulate(number, step)
        gradients = self.gradients
        if not self._all_know_the_losses:
            # A rank without a sample has computed none.
            gradients.expect_losses(self.world.broadcast(gradients.loss_names))
            self._all_know_the_losses = True
        flags = [gradients.flat.new_full((1,), signal) for signal in signals or Signals()]
        values = torch.cat([gradients.loss_sums, *flags])
        self.world.all_reduce(gradients.flat)
        self.world.all_reduce(values)
        norm = gradients.norm()
        values = torch.cat([norm[None], values])

        # The fused optimiser divides by the first, and skips the update if the second is set.
        clipping = ((norm + 1e-6) / self.config.optimizer.clip).clamp(min=1)
        self.optimizer.grad_scale = clipping  # type: ignore[attr-defined]
        self.optimizer.found_inf = 1 - values.isfinite().all().float()  # type: ignore[attr-defined]
        lr = self.schedule.lr(number)
        for group in self.optimizer.param_groups:
            group["lr"] = lr * group["lr_factor"]
        self.optimizer.step()
        if self.ema:
            self.ema.update(number)

        on_host = values.to("cpu", non_blocking=True)
        arrived = torch.cuda.current_stream().record_event() if values.is_cuda else None
        return StepReport(number, lr, gradients.loss_names, on_host, arrived)

    def accumulate(self, number: int, step: Step) -> None:
        """Leave this rank's part of the step's gradient in the parameters."""
        if self.schedule.phase(number) != self.phase:
            self._begin_phase(self.schedule.phase(number))
        phase = self.schedule.phases[self.phase]
        into_phase = number - phase.first_epoch * self.schedule.steps_per_epoch
        self.model.criterion.before_step(step.totals, into_phase if phase.reweighted else None)

        if self._must_measure and step.micro_batches:
            # The optimiser's two moments are still to come, and graphs keep a pool of their own.
            moments, copies = 2 * self.gradients.flat.nbytes, 2 if self._graphs else 1
            with self.memory.measuring(step.micro_batches, moments, copies):
                self._backward_within_memory(number, step)
            self._must_measure = False
        else:
            self._backward_within_memory(number, step)

    def _backward_within_memory(self, number: int, step: Step) -> None:
        while True:
            batches = self.memory.split(step.micro_batches)
            try:
                return self._backward(number, batches, step.totals)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback holds the failed step's tensors.
            self.memory.halve(batches)
            self._reset_graphs()
            torch.cuda.empty_cache()

    def _backward(self, number: int, batches: list[Batch], totals: Totals) -> None:
        self.gradients.zero()
        generator = torch.cuda if self.world.device.type == "cuda" else torch.default_generator
        for position, batch in enumerate(batches):
            # Dropout follows from the step's number, so a checkpoint needs no random state.
            generator.manual_seed(
                hash((self.config.seed, number, self.world.rank, position)) % 2**63
            )
            if self._graphs and not self._must_measure:
                self._graphs(batch, totals)
            else:
                result = self.model(batch, totals)
                matching = self.model.match(result.costs)
                self.gradients.backward(self.model.losses(result, matching))
                del result  # or it would outlive the next forward pass

    def _reset_graphs(self) -> None:
        use_graphs = self.config.runtime.cuda_graphs
        self._graphs = GraphedStep(self.model, self.gradients) if use_graphs else None

    def _begin_phase(self, position: int) -> None:
        """A phase can only freeze weights. It never thaws those that the student has frozen."""
        self.phase, student = position, self.model.student
        if (trained := self.schedule.phases[position].trained) is not None:
            for parameter in set(student.parameters()) - set(student.parameters_of(*trained)):
                parameter.requires_grad_(False)
        groups = []
        for parameters, lr_factor in self.model.parameter_groups():
            for parameter in parameters:
                parameter.requires_grad_(parameter.requires_grad and lr_factor > 0)
            if learning := [parameter for parameter in parameters if parameter.requires_grad]:
                groups.append({"params": learning, "lr_factor": lr_factor})
        self.model.zero_grad()
        self.gradients, self._all_know_the_losses = GradientBuffer(self.model), False
        decay = self.config.optimizer.weight_decay
        self.optimizer = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        self._reset_graphs()

    def state(self) -> Weights:
        """All that a checkpoint holds: the model's weights, the EMA and the optimiser's moments."""
        state = dict(self.model.state_dict())
        if self.ema:
            state |= self.ema.student.state_dict(prefix="ema.")
        for name, parameter in self.gradients.parameters.items():
            for key, value in self.optimizer.state[parameter].items():
                state[f"optimizer.{name}.{key}"] = value
        return state

    def restore(self, state: Weights, phase: int, step: int, source: str) -> None:
        """The rest of `state`, for a model that was given its `model_weights`."""
        if self.ema:
            averaged = {k.removeprefix("ema."): v for k, v in state.items() if k.startswith("ema.")}
            load_exactly(self.ema.student, averaged, source)
        if step and self.schedule.phase(step - 1) != phase:
            return  # more epochs were asked for, so an earlier phase goes on afresh
        if phase != self.phase:
            self._begin_phase(phase)
        for name, parameter in self.gradients.parameters.items():
            if (count := state.get(f"optimizer.{name}.step")) is None:
                continue
            moments = {"step": count.to(parameter.device)}
            for key in ("exp_avg", "exp_avg_sq"):
                # The fused optimiser needs each moment laid out as its parameter is.
                moments[key] = torch.empty_like(parameter).copy_(state[f"optimizer.{name}.{key}"])
            self.optimizer.state[parameter] = moments


def model_weights(state: Weights) -> Weights:
    return {
        name: value for name, value in state.items() if not name.startswith(("ema.", "optimizer."))
    }
