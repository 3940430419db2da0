"""DETR (Carion et al., 2020) for active objects: a box and one "active" logit a query."""

from torch import Tensor, nn

from oraq.config import StudentConfig
from oraq.losses.active import ActiveCriterion
from oraq.models.layers import PRIOR_BIAS, PreciseLinear, box_head
from oraq.models.trunk import DetrTrunk
from oraq.tensors import Images, Lesson, Outputs, Predictions
from oraq_data.vocabulary import Vocabulary


class Detr(DetrTrunk):
    task = "active"
    criterion = ActiveCriterion

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.active_head, self.object_box_head = (
            PreciseLinear(config.width, 1),
            box_head(config.width),
        )
        nn.init.constant_(self.active_head.bias, PRIOR_BIAS)

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        memory = self.encode(images)
        queries = self.ask(memory, lesson)
        # KAD has one oracle query, and what DETR calls a query is the position.
        queries = queries._replace(content=queries.content.new_zeros(queries.content.shape))
        embeddings, attention = self.decoder(queries, memory)
        boxes = self.object_box_head(embeddings).sigmoid()
        return self.apart(Predictions(embeddings, self.active_logits(embeddings), boxes), attention)

    def active_logits(self, embeddings: Tensor) -> Tensor:
        return self.active_head(embeddings)
