"""CDN (Zhang et al., 2021): one decoder finds the pairs, and a second names what they do."""

import torch

from oraq.models.layers.transformer import Decoder, Queries, TransformerConfig
from oraq.models.students.qpic import Qpic
from oraq.structures import Images, Outputs, TrainingInputs
from oraq_data.vocabulary import Vocabulary


class Cdn(Qpic):
    Config = TransformerConfig
    reweighted_parts = (*Qpic.reweighted_parts, "interaction_decoder")

    def __init__(self, config: TransformerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.interaction_decoder = Decoder(config, config.decoder_layers)

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        memory = self.encode(images)
        queries = self.build_queries(memory, inputs)
        pairs, _ = self.decoder(queries, memory)  # [L, B, Q + N, D]
        pair_queries = Queries(pairs[-1], torch.zeros_like(pairs[-1]), queries.bias)
        interactions, attention = self.interaction_decoder(pair_queries, memory)
        return self.split_outputs(self.predict(pairs, interactions), attention)
