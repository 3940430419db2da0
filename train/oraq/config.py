"""Every setting of a run. The defaults are DOQ's; a recipe lists what it changes."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from oraq_data.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]
Precision = Literal["auto", "fp32", "bf16"]

PAPER_SIZE = 800  # lengths in pixels are stated for this image size, and scale with it
PAPER_LONG_SIDE = 1333


class StudentConfig(Settings):
    kind: str = "qpic"
    backbone: str = "resnet50"
    # A DETR on the hub or in a file, "imagenet" for the backbone alone, or null for none.
    weights: str | None = "facebook/detr-resnet-50"
    width: PositiveInt = 256
    heads: PositiveInt = 8
    feedforward: PositiveInt = 2048
    encoder_layers: NonNegativeInt = 6
    decoder_layers: PositiveInt = 6
    queries: PositiveInt = 100
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    attention_prior: Literal["none", "region", "gaussian"] = "none"  # QPIC
    # HOTR and the paired student stand on a whole DETR, whose queries are called slots.
    slots: PositiveInt = 100
    slot_layers: PositiveInt = 6
    freeze_detector: bool = True
    pointer_temperature: PositiveFloat = 0.2  # HOTR
    denoising_queries: NonNegativeInt = 300  # DINO: positives, with as many negatives

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.width % self.heads or self.width % 32:
            raise ValueError("width must be a multiple of heads, and of 32")
        return self


class TeacherConfig(Settings):
    enabled: bool = True
    weight: NonNegativeFloat = 1  # of its own detection losses
    boxes: Literal["relative", "absolute", "none"] = "relative"
    words: Literal["object", "verbs", "zero"] = "object"  # HOI
    descriptions: NonNegativeInt = 0  # how many of each class's to read
    images: NonNegativeInt = 0
    fusion: Literal["attentive", "max", "mean"] = "attentive"


class DistillConfig(Settings):
    weight: NonNegativeFloat = 1
    cosine: NonNegativeFloat = 1
    cosine_layers: PositiveInt = 1  # counted from the last
    attention: NonNegativeFloat = 10
    attention_layers: PositiveInt = 3
    over_layers: Literal["mean", "sum"] = "mean"
    over_cells: Literal["mean", "sum"] = "mean"  # "sum" is Equation 8 as the paper prints it
    detach: bool = False


class LossConfig(Settings):
    object_class: NonNegativeFloat = 1
    no_pair: NonNegativeFloat = 0.1  # the weight of that class
    verb: NonNegativeFloat = 1  # for active objects, the "active" logit
    focal_alpha: Probability | None = None
    focal_gamma: NonNegativeFloat = 2
    quality: bool = False  # a label's target is its boxes' IoU rather than 1
    l1: NonNegativeFloat = 2.5
    giou: NonNegativeFloat = 1
    verb_cost: NonNegativeFloat = 1
    l1_cost: NonNegativeFloat = 2.5
    giou_cost: NonNegativeFloat = 1
    slot_class: NonNegativeFloat = 1  # HOTR, if its DETR is not frozen
    pointer_cost: NonNegativeFloat = 20  # HOTR
    reweight_objects: bool = True  # in the re-weighted phase; verbs always are


class AugmentConfig(Settings):
    flip: Probability = 0.5
    jitter: Probability = 0.4
    crop_probability: Probability = 0.5
    short_sides: Annotated[list[PositiveInt], Field(min_length=1)] = list(range(480, 801, 32))


class StitchConfig(Settings):
    probability: Probability = 0.25
    context: bool = True  # partners are neighbours, rather than any images
    diversity: bool = True  # four images, rather than one region four times
    more_pairs: bool = True


class OptimizerConfig(Settings):
    lr: PositiveFloat = 1e-4
    backbone_factor: NonNegativeFloat = 0.1  # of the learning rate; 0 freezes
    detector_factor: NonNegativeFloat = 1  # likewise, for the rest of the DETR under the heads
    weight_decay: NonNegativeFloat = 1e-4
    clip: PositiveFloat = 0.1
    # Shares of the run, so that they move with its length.
    warmup: Probability = 0
    drop_at: Probability | None = 0.75  # to a tenth; null is a cosine decay instead
    reweighted: Probability = 0  # CDN's last phase
    average: Annotated[float, Field(ge=0, lt=1)] = 0  # the decay of averaged weights; 0 is off


class DetectConfig(Settings):
    top_k: PositiveInt | None = 100
    nms: Probability | None = None
    nms_by: Literal["interaction", "query"] = "interaction"
    pool_pointers: bool = False  # HOTR: add up the queries that point at the same two slots


class RuntimeConfig(Settings):
    """How a run uses the machine. These may change when it resumes. Null picks for you."""

    micro_batch: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    data_root: str | None = None
    cache_dir: str = "~/.cache/oraq"  # for remote shards
    cache_gb: NonNegativeFloat = 20
    checkpoint_seconds: NonNegativeFloat = 600
    score_every: PositiveInt = 1  # epochs
    # These are off until they have been measured on a GPU: see docs/performance.md.
    cuda_graphs: bool = False
    cudnn_fusion: bool = False
    compile: bool = False
    device_resize: bool = False


class Config(Settings):
    epochs: PositiveInt = 80
    steps: NonNegativeInt | None = None
    batch_size: PositiveInt = 16
    image_size: Annotated[int, Field(ge=32, le=4096)] = PAPER_SIZE
    seed: NonNegativeInt = 42
    precision: Precision = "auto"
    init: str | None = None  # a model to fine-tune
    # Off, it is the benchmarks' baseline: float32, BatchNorm unfolded, sizes mixed.
    fast_path: bool = True
    student: StudentConfig = StudentConfig()
    teacher: TeacherConfig = TeacherConfig()
    distill: DistillConfig = DistillConfig()
    loss: LossConfig = LossConfig()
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

    def for_model(self) -> Self:
        """Without what belongs to one run."""
        own = ("init", "steps", "seed", "runtime")
        kept = {key: value for key, value in self.settings.items() if key.split(".")[0] not in own}
        return self.model_copy(update={"settings": kept})
