"""CDN (Zhang et al., 2021): one decoder finds the pairs, and a second names what they do."""

import torch

from oraq.config import StudentConfig
from oraq.models.qpic import Qpic
from oraq.models.transformer import Decoder, Queries
from oraq.tensors import Images, Lesson, Outputs
from oraq_data.vocabulary import Vocabulary


class Cdn(Qpic):
    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.interaction_decoder = Decoder(config)

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        memory = self.encode(images)
        queries = self.ask(memory, lesson)
        pairs, _ = self.decoder(queries, memory)
        found = Queries(pairs[-1], torch.zeros_like(pairs[-1]), queries.bias)
        interactions, attention = self.interaction_decoder(found, memory)
        return self.apart(self.predict(pairs, interactions), attention)
