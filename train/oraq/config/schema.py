"""The settings that all runs share. The defaults are DOQ's; a recipe lists what it changes.

The sections `student`, `loss` and `teacher` belong to the class that their `kind` names. Its own
`Config` extends the one here, with the settings that it alone reads.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
)

from oraq_data.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]
Precision = Literal["auto", "fp32", "bf16"]

PAPER_SIZE = 800  # lengths in pixels are stated for this image size, and scale with it
PAPER_LONG_SIDE = 1333


class StudentConfig(Settings):
    kind: str = "qpic"
    backbone: str = "resnet50"  # any of timm's, or a short name from models/backbones
    # A DETR or a backbone, on the hub or in a file; "imagenet" for timm's own; null for none.
    weights: str | None = "facebook/detr-resnet-50"
    width: PositiveInt = 256
    queries: PositiveInt = 100
    decoder_layers: PositiveInt = 6


class LossConfig(Settings):
    kind: str  # the student names the default


class TeacherConfig(Settings):
    kind: str  # the student names the default
    enabled: bool = True
    weight: NonNegativeFloat = 1  # of its own detection losses


class DistillConfig(Settings):
    weight: NonNegativeFloat = 1
    cosine: NonNegativeFloat = 1
    cosine_layers: PositiveInt = 1  # counted from the last
    attention: NonNegativeFloat = 10
    attention_layers: PositiveInt = 3
    over_layers: Literal["mean", "sum"] = "mean"
    over_cells: Literal["mean", "sum"] = "mean"  # "sum" is Equation 8 as the paper prints it
    detach: bool = False


class AugmentConfig(Settings):
    flip: Probability = 0.5
    jitter: Probability = 0.4
    crop_probability: Probability = 0.5
    short_sides: Annotated[list[PositiveInt], Field(min_length=1)] = list(range(480, 801, 32))
    group_sizes: bool = True  # a batch holds similar sizes, and so little padding


class StitchConfig(Settings):
    """Context-Consistent Stitching (CCS), which makes a mosaic of pairs from similar images."""

    probability: Probability = 0.25
    context: bool = True  # partners are neighbours, rather than any images
    diversity: bool = True  # four images, rather than one region four times
    more_pairs: bool = True

    @property
    def reads_neighbors(self) -> bool:
        return bool(self.probability) and self.context and self.diversity


class OptimizerConfig(Settings):
    lr: PositiveFloat = 1e-4
    backbone_factor: NonNegativeFloat = 0.1  # of the learning rate; 0 freezes
    detector_factor: NonNegativeFloat = 1  # likewise, for the rest of the DETR under the heads
    weight_decay: NonNegativeFloat = 1e-4
    clip: PositiveFloat = 0.1
    # Fractions of the run, so that they move with its length.
    warmup: Probability = 0
    drop_at: Probability | None = 0.75  # to a tenth; null is a cosine decay instead
    reweighted: Probability = 0  # CDN's last phase
    ema: Annotated[float, Field(ge=0, lt=1)] = 0  # the decay of the weights' EMA; 0 is off


class DetectConfig(Settings):
    top_k: PositiveInt | None = 100
    nms: Probability | None = None
    nms_by: Literal["interaction", "query"] = "interaction"
    pool_pointers: bool = False  # HOTR: add up the queries that point at the same two boxes


class RuntimeConfig(Settings):
    """How a run uses the machine. These may change when it resumes. Null picks for you."""

    micro_batch: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    data_root: str | None = None
    cache_dir: str = "~/.cache/oraq"  # for remote shards
    cache_gb: NonNegativeFloat = 20
    checkpoint_seconds: NonNegativeFloat = 600
    score_every: PositiveInt = 1  # epochs
    loggers: list[Literal["tensorboard", "wandb", "mlflow"]] = ["tensorboard"]
    project: str = "oraq"  # W&B's project, and MLflow's experiment
    # Whether to check the speed-ups first. Null does so once, for a long run on a GPU.
    check: bool | None = None
    # Null takes what the check found to be right and faster: see docs/performance.md.
    cuda_graphs: bool | None = None
    cudnn_fusion: bool | None = None
    compile: bool | None = None
    device_resize: bool | None = None


class Config(Settings):
    epochs: PositiveInt = 80
    min_steps: NonNegativeInt = 0  # a small dataset gets more epochs, unless the user chose those
    steps: NonNegativeInt | None = None
    patience: PositiveInt | None = None  # stop after so many epochs without a better val score
    batch_size: PositiveInt = 16
    image_size: Annotated[int, Field(ge=32, le=4096)] = PAPER_SIZE
    seed: NonNegativeInt = 42
    precision: Precision = "auto"
    init: str | None = None  # a model to fine-tune
    student: SerializeAsAny[StudentConfig]
    teacher: SerializeAsAny[TeacherConfig]
    distill: DistillConfig = DistillConfig()
    loss: SerializeAsAny[LossConfig]
    augment: AugmentConfig = AugmentConfig()
    stitch: StitchConfig = StitchConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    detect: DetectConfig = DetectConfig()
    runtime: RuntimeConfig = RuntimeConfig()

    def last_step(self, steps_per_epoch: int) -> int:
        whole = self.epochs * steps_per_epoch
        return whole if self.steps is None else min(whole, self.steps)


class Recipe(Settings):
    """A recipe as a model remembers it, so that fine-tuning needs none of its files."""

    name: str
    base: str | None  # the built-in recipe that it is, or builds on
    settings: dict[str, Any] = {}  # what the user's files add, by dotted key
    from_run: bool = False  # a run's config.yaml, which lists every setting

    def for_model(self) -> Self:
        """Without what belongs to one run."""
        own = ("init", "steps", "patience", "seed", "runtime")
        kept = {key: value for key, value in self.settings.items() if key.split(".")[0] not in own}
        return self.model_copy(update={"settings": kept})
