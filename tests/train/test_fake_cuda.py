"""The branches that only a GPU takes, forward and backward, on fake CUDA tensors."""

import pytest
import torch
from torch._subclasses.fake_tensor import DataDependentOutputException

from fake_cuda import CUDA, fake_cuda, matching_zeros
from learners import RECIPES
from oraq.accelerate.apply import default_tricks
from oraq.checkpoints.model_file import ModelInfo
from oraq.config.recipe import load_config
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.engine.distributed import World
from oraq.engine.schedule import Schedule
from oraq.engine.setup import build_model
from oraq.engine.trainer import Trainer
from oraq.inference.detector import Detector
from oraq.models.layers.basic import MLP
from oraq.structures import map_tensors, tensors_in
from support import tiny

pytestmark = pytest.mark.filterwarnings("ignore:Accessing the data pointer of FakeTensor")

ALL_SPEED_UPS = {"runtime.cuda_graphs": True, "runtime.device_resize": True}


def prepared(manifests, student, changes):
    recipe, task = RECIPES[student]
    changes = tiny(recipe, task) | {"precision": "auto", "runtime.micro_batch": 4} | changes
    config, dataset = load_config(recipe, task, changes=changes), Dataset(manifests[task])
    return build_model(config, dataset), Sampler(dataset, config)


def train_two_steps(manifests, student, changes=None):
    model, sampler = prepared(manifests, student, changes or {})
    config, collator = model.config, Collator(sampler, micro_batch=4, few_shapes=True)
    step = collator.unresized(0) if config.runtime.device_resize else collator[0]
    model.criterion.match = matching_zeros(model.criterion.match)
    phases = model.student.phases(config.optimizer, config.epochs)
    schedule = Schedule(config.optimizer, config.epochs, sampler.steps_per_epoch, phases)
    with fake_cuda():
        tricks = [*default_tricks(CUDA), *(["fuse"] if changes else [])]
        trainer = Trainer(model, schedule, World(CUDA), tricks)
        step = map_tensors(lambda tensor: tensor.to(CUDA), step)
        if config.runtime.device_resize:
            step = step.resized(in_floats=True)
        trainer.step(0, step)
        # The last step is in the student's last phase.
        return trainer, trainer.step(config.last_step(sampler.steps_per_epoch) - 1, step)


@pytest.mark.parametrize("changes", [{}, ALL_SPEED_UPS], ids=["eager", "sped up"])
@pytest.mark.parametrize("student", RECIPES)
def test_a_step(manifests, student, changes):
    trainer, report = train_two_steps(manifests, student, changes)
    assert trainer.gradients.flat.is_cuda
    assert report.values.device.type == "cpu"
    assert len(report.values) > len(report.loss_names) > 0


@pytest.mark.parametrize("student", RECIPES)
def test_prediction(manifests, student):
    model, _ = prepared(manifests, student, {})
    config, vocabulary = model.config, model.student.vocabulary
    info = ModelInfo(
        student=config.student, detect=config.detect, image_size=64, vocabulary=vocabulary
    )
    with fake_cuda():
        detector = Detector(model.student, info, CUDA, bf16=True)
        _, candidates = detector.run(torch.zeros(2, 64, 96, 3, dtype=torch.uint8))
    assert all(tensor.is_cuda for tensor in tensors_in(candidates))
    assert candidates.scores.dtype == candidates.object_boxes.dtype == torch.float32


class HostTensorInBackward(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.clone()

    @staticmethod
    def backward(_, gradient):
        return gradient * torch.ones(gradient.shape)


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (lambda x: x + torch.zeros(x.shape), RuntimeError, "(?i)device"),
        (HostTensorInBackward.apply, RuntimeError, "(?i)device"),
        (lambda x: x * x.sum().item(), DataDependentOutputException, "_local_scalar_dense"),
    ],
    ids=["a host tensor", "a host tensor in backward", "item"],
)
def test_a_planted_fault_is_noticed(manifests, monkeypatch, fault, error, message):
    forward = MLP.forward
    monkeypatch.setattr(MLP, "forward", lambda self, x: fault(forward(self, x)))
    with pytest.raises(error, match=message):
        train_two_steps(manifests, "qpic")
