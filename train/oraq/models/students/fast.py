"""The `fast` students: a small head on frozen detections, as in UPT, PViC and ADA-CM.

A pair's logit for a verb is a weighted sum of evidence: the detector's scores, the boxes' layout,
language, and the labels' counts. That formula needs no training. Training reweighs it for each
verb, and adds the answer of a decoder, which starts at zero. So one model serves any number of
labels, from none.
"""

from typing import ClassVar, NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import DetectConfig, OptimizerConfig, Probability
from oraq.models.feature_student import Descriptions, Embed, FeatureStudent, FeatureStudentConfig
from oraq.models.layers.basic import IMPOSSIBLE, Float32Linear, zero_init
from oraq.models.layers.transformer import (
    Decoder,
    DenseAttention,
    Memory,
    Queries,
    TransformerConfig,
    mask_to_bias,
)
from oraq.models.pretrained import Weights, copy_rows_by_name
from oraq.models.student import ParameterGroup
from oraq.models.students import pairs as geometry
from oraq.models.students.counts import frequencies, ruled_out
from oraq.models.students.formula import INTERACTIONS, Evidence, Formula, Start
from oraq.models.students.language import Language
from oraq.models.students.pairs import CUES, FLOOR, LAYOUT, Pairs
from oraq.models.students.probes import Probes
from oraq.structures import (
    Candidates,
    Features,
    LabelCounts,
    OracleQueries,
    Outputs,
    PairPredictions,
    TrainingInputs,
    gather_rows,
)
from oraq_data.vocabulary import Vocabulary

EMBEDDING_LENGTH = 8
LOOK_FACTOR = 0.1  # of the formula's learning rate: hundreds of a probe's weights move as one
CLASS_SPREAD = 0.1  # how far the penalty lets the weights that correct a class stray
NAME_WEIGHT = 0.5  # of language beside the detector, in naming an object
MISNAMED = 0.1  # the share of a detection that may be of a class that the detector lacks


class FastConfig(FeatureStudentConfig, TransformerConfig):
    width: PositiveInt = 64
    queries: PositiveInt = 48  # pairs
    decoder_layers: PositiveInt = 1
    heads: PositiveInt = 2
    feedforward: PositiveInt = 128
    dropout: Probability = 0
    feature_dropout: Probability = 0.5  # on the frozen models' vectors, which are easy to memorise
    head_penalty: NonNegativeFloat = 1000  # on the decoder's heads, beside the formula's
    formula_factor: NonNegativeFloat = 20  # of the learning rate, for the formula's weights


class Answer(NamedTuple):
    """Of the Q pairs, and then of the oracle's N queries."""

    embeddings: Tensor  # [L, B, Q + N, D]
    logits: Tensor  # [L, B, Q + N, V]
    attention: DenseAttention


class FastStudent(FeatureStudent):
    """What the two tasks share: a decoder whose queries are pairs, and whose memory detections."""

    Config = FastConfig
    formula_start: ClassVar[Start]
    dataset_buffers = (*FeatureStudent.dataset_buffers, "allowed", "frequencies", "anchor")
    allowed: Tensor  # [C, V] the verbs that each class can take
    frequencies: Tensor  # [C, V, 2] what the labels' counts say; zeros without labels
    anchor: Tensor  # the penalised weights as the run began

    def __init__(
        self, config: FastConfig, vocabulary: Vocabulary, verbs: list[str], allowed: Tensor
    ) -> None:
        super().__init__(config, vocabulary)
        width = config.width
        self.register_buffer("allowed", allowed)
        self.register_buffer("frequencies", torch.zeros(*allowed.shape, 2))
        self.language = None
        if config.language_width:
            self.language = Language(vocabulary.objects, verbs, allowed, config.language_width)
        self.formula = Formula(self.formula_start, len(verbs), bool(self.language))
        self.probes = Probes(len(verbs), config.detector_classes, config.language_width)
        self.token = nn.Linear(config.detector_classes + 4 + config.detector_width, width)
        self.human, self.object = nn.Linear(width, width), nn.Linear(width, width)
        self.position = nn.Sequential(
            nn.Linear(CUES + LAYOUT, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.decoder = Decoder(config, config.decoder_layers)
        self.verb_head = Float32Linear(width, len(verbs))
        self.pair_head = Float32Linear(width, 1)  # whether they interact at all
        zero_init(self.verb_head)
        zero_init(self.pair_head)
        self.class_shift = None
        if self.task == "hoi":
            self.class_shift = Float32Linear(width, len(vocabulary.objects))
            zero_init(self.class_shift)
        self.register_buffer("anchor", self._penalised().detach())

    def tokens(self, features: Features) -> Tensor:
        """[B, K, D]: all that is known of each detection."""
        frozen = EMBEDDING_LENGTH * F.normalize(features.embeddings, dim=-1)
        frozen = F.dropout(frozen, self.config.feature_dropout, self.training)
        known = [4 * features.probabilities.sqrt(), features.boxes, frozen]
        return F.layer_norm(self.token(torch.cat(known, dim=-1)), [self.config.width])

    def names(self, features: Features) -> Tensor:
        """[B, K, objects + 1]: the logarithm of each name's probability, by language alone."""
        if not self.language:
            return features.boxes.new_zeros(*features.valid.shape, len(self.vocabulary.objects) + 1)
        with torch.autocast(features.boxes.device.type, enabled=False):  # cosines differ by 0.01
            return self.language.names(features.regions)

    def answer(
        self,
        features: Features,
        tokens: Tensor,
        names: Tensor,
        pairs: Pairs,
        objects: Tensor,
        classes: Tensor,
        oracle: OracleQueries | None,
    ) -> Answer:
        """For pairs whose objects have the [B, K] scores, and are of the [B, Q] classes."""
        boxes, people = geometry.in_pixels(features), self.people(features)
        cues, layout = geometry.cues(boxes, people, objects, pairs), geometry.layout(boxes, pairs)
        rivals = geometry.rivals(boxes, pairs)
        allowed = self.allowed[classes] & pairs.valid[..., None]
        evidence = self.frequencies[classes]
        if self.language:
            with torch.autocast(boxes.device.type, enabled=False):
                likenesses = self.language(features, pairs, classes, names)
            evidence = torch.cat([evidence, likenesses], dim=-1)

        position = self.position(torch.cat([cues / 2, layout], dim=-1))
        content = gather_rows(self.human(tokens), pairs.human) + position
        content = content + gather_rows(self.object(tokens), pairs.object)
        x, attention = self._decode(features, tokens, Queries(position, content), rivals, oracle)
        learnt = self.verb_head(x) + self.pair_head(x)  # [L, B, Q + N, V]
        count = pairs.valid.shape[1]
        of_pairs = learnt[:, :, :count] + self.probes(features, pairs)
        logits = self.formula(Evidence(cues, layout, evidence, allowed, rivals), of_pairs)
        if not self.training:  # there, a duplicate is a negative
            logits = geometry.without_duplicates(logits, rivals[:, 2], IMPOSSIBLE)
        return Answer(x, torch.cat([logits, learnt[:, :, count:]], dim=2), attention)

    def _decode(
        self,
        features: Features,
        tokens: Tensor,
        queries: Queries,
        rivals: Tensor,
        oracle: OracleQueries | None,
    ) -> tuple[Tensor, DenseAttention]:
        """A pair attends to those that share its person or its object, and to all detections."""
        sees = rivals.any(dim=1)
        if oracle:
            queries = queries.with_oracle(oracle)
            sees = F.pad(sees, (0, oracle.valid.shape[1], 0, oracle.valid.shape[1]))
        sees = sees | torch.eye(sees.shape[1], dtype=torch.bool, device=sees.device)
        scores = features.probabilities.sum(dim=-1) + FLOOR**2
        # Padding lies outside the picture, which is how the attention's loss leaves it out. The
        # first row always counts, since that loss divides by their number.
        is_padding = F.pad(~features.valid[:, 1:], (1, 0))
        places = (features.boxes[..., :2] + 2 * is_padding[..., None])[:, None]
        memory = Memory(tokens, tokens, scores.log()[:, None, None], places)
        x, attention = self.decoder(queries._replace(bias=mask_to_bias(sees[:, None])), memory)
        return x, attention

    def people(self, features: Features) -> Tensor:
        return features.probabilities @ self.person_map

    def start_from_text(self, embed: Embed, descriptions: Descriptions) -> None:
        assert self.language
        self.language.read(embed, descriptions)

    def load_model(self, weights: Weights, vocabulary: Vocabulary, source: str) -> None:
        texts = self.language.state_dict(prefix="language.") if self.language else {}
        super().load_model(weights | texts, vocabulary, source)
        self.anchor.copy_(self._penalised().detach())

    def penalty(self) -> Tensor:
        """Minus the logarithm of a Gaussian prior, around the weights that the run began with."""
        return (self._penalised() - self.anchor).square().sum() / 2

    def _penalised(self) -> Tensor:
        """All that adds to the formula's start, each in units of its prior's deviation."""
        scale = self.config.head_penalty**0.5
        weights = self.parameters_of("formula", "probes")
        heads = [scale * weight for weight in self.parameters_of("verb_head", "pair_head")]
        classes = [weight / CLASS_SPREAD for weight in self.parameters_of("class_shift")]
        return torch.cat([weight.flatten() for weight in (*weights, *heads, *classes)])

    def parameter_groups(self, optimizer: OptimizerConfig) -> list[ParameterGroup]:
        linear, factor = set(self.parameters_of("formula", "probes")), self.config.formula_factor
        looks = set(self.probes.looks.parameters())
        return [
            ParameterGroup([p for p in self.parameters() if p in looks], LOOK_FACTOR * factor),
            ParameterGroup([p for p in self.parameters() if p in linear - looks], factor),
            ParameterGroup([p for p in self.parameters() if p not in linear], 1),
        ]


class Fast(FastStudent):
    task = "hoi"
    default_loss = "fast"
    default_teacher = "doq"
    formula_start = INTERACTIONS
    untrained_threshold = 0.25

    def __init__(self, config: FastConfig, vocabulary: Vocabulary) -> None:
        allowed = torch.from_numpy(vocabulary.validity())
        super().__init__(config, vocabulary, vocabulary.verbs, allowed)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        by_verb = dict.fromkeys(("verb_head", *Formula.by_verb, *Probes.by_verb), vocabulary.verbs)
        return by_verb | {"class_shift": vocabulary.objects}

    def load_model(self, weights: Weights, vocabulary: Vocabulary, source: str) -> None:
        # Its columns are verbs, as its rows are.
        key, verbs = "formula.company", self.vocabulary.verbs
        theirs = weights[key].transpose(0, 1)
        fresh = theirs.new_zeros(len(verbs), *theirs.shape[1:])
        columns = copy_rows_by_name(fresh, verbs, theirs, vocabulary.verbs).transpose(0, 1)
        super().load_model(weights | {key: columns}, vocabulary, source)

    def start_from_counts(self, counts: LabelCounts) -> None:
        classes = len(self.allowed)
        objects = torch.from_numpy(counts.objects[:classes]).float()
        verbs = torch.from_numpy(counts.verbs[:classes]).float()
        validity = torch.from_numpy(self.vocabulary.validity())
        self.frequencies.copy_(frequencies(objects, verbs, validity))
        self.allowed.copy_(validity & ~ruled_out(verbs, self.vocabulary))

    def forward(self, features: Features, inputs: TrainingInputs | None = None) -> Outputs:  # type: ignore[override]
        oracle, tokens = inputs.oracle if inputs else None, self.tokens(features)
        names = self.names(features)
        scores, class_logits = self.classify(features, tokens, names[..., :-1])
        pairs = geometry.likeliest_pairs(
            geometry.in_pixels(features),
            self.people(features),
            scores,
            self.config.queries,
            self.vocabulary.optional_object,
        )
        class_logits = gather_rows(class_logits, pairs.object)
        alone = (pairs.human == pairs.object)[..., None]
        if self.vocabulary.optional_object:
            no_object = torch.where(alone, -IMPOSSIBLE, IMPOSSIBLE)
            class_logits = torch.cat([class_logits, no_object], dim=-1)
        classes = class_logits.argmax(dim=-1)
        answer = self.answer(features, tokens, names, pairs, scores, classes, oracle)

        def predictions(queries: slice, *by_pair: Tensor) -> PairPredictions:
            x = answer.embeddings[:, :, queries]
            human_boxes, object_boxes, classes = (t.expand(len(x), -1, -1, -1) for t in by_pair)
            verbs = answer.logits[:, :, queries]
            return PairPredictions(x, human_boxes, object_boxes, classes, verbs)

        count, boxes = pairs.valid.shape[1], features.boxes
        human, object_ = gather_rows(boxes, pairs.human), gather_rows(boxes, pairs.object)
        student, teacher = predictions(slice(count), human, object_, class_logits), None
        if inputs and oracle:
            # The oracle was told its boxes and its object, so it is asked only for the verbs.
            targets = inputs.targets
            told = class_logits.new_zeros(*targets.valid.shape, class_logits.shape[-1])
            teacher = predictions(
                slice(count, None), targets.human_boxes, targets.object_boxes, told
            )
        penalty = self.penalty() if inputs else None
        return Outputs(student, teacher, answer.attention, penalty=penalty)

    def classify(self, features: Features, tokens: Tensor, names: Tensor) -> tuple[Tensor, Tensor]:
        """Each detection's [B, K] score as one of the dataset's objects, and its class logits."""
        with torch.autocast(tokens.device.type, enabled=False):
            probabilities = features.probabilities @ F.normalize(self.class_map, p=1, dim=1)
            is_new = self.class_map.sum(dim=0) == 0
            share = is_new * names.exp() if self.language else is_new / (is_new.sum() + 1)
            # What the detector lacks, it takes for some other class, often one that is not ours.
            known = probabilities.sum(dim=-1, keepdim=True)
            elsewhere = (features.probabilities.sum(dim=-1, keepdim=True) - known).clamp(min=0)
            probabilities = probabilities + (elsewhere + MISNAMED * known) * share
        scores = probabilities.sum(dim=-1)
        logits = (probabilities / scores[..., None].clamp(min=FLOOR**2) + FLOOR).log()
        assert self.class_shift
        return scores.clamp(max=1), logits + NAME_WEIGHT * names + self.class_shift(tokens)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        predictions = outputs.student
        assert isinstance(predictions, PairPredictions)
        confidence, objects = predictions.object_logits[-1].softmax(dim=-1).max(dim=-1)
        scores = probabilities_of(predictions.verb_logits[-1]) * confidence[..., None]
        object_boxes, human_boxes = predictions.object_boxes[-1], predictions.human_boxes[-1]
        return Candidates(
            scores, cxcywh_to_xyxy(object_boxes), cxcywh_to_xyxy(human_boxes), objects
        )


def probabilities_of(logits: Tensor) -> Tensor:
    """With exactly 0 for what is impossible, which the post-processor then drops."""
    return logits.sigmoid() * (logits > IMPOSSIBLE)
