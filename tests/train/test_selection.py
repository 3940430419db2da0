import pytest
import torch

from oraq.config import DetectConfig
from oraq.selection import Selector
from oraq.tensors import Candidates
from oraq_data.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"top_k": 3}, [0.9, 0.8, 0.7]),
        ({"top_k": None}, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.1, 0]),
        ({"nms": 0.7}, [0.9, 0.7, 0.6, 0.5, 0.4, 0]),
        ({"nms": 0.7, "nms_by": "query"}, [0.9, 0.6, 0.5, 0.4, 0.1, 0]),
    ],
)
def test_selection(config, expected):
    vocabulary = Vocabulary(
        task="hoi", objects=["a", "b"], verbs=["x", "y"], combinations=[(0, 0), (1, 0), (0, 1)]
    )
    here, there = [0.1, 0.1, 0.5, 0.5], [0.5, 0.5, 0.9, 0.9]
    scores = torch.tensor([[[0.9, 0.1], [0.8, 0.7], [0.6, 0.5], [0.4, 0.99]]])
    things, humans = torch.tensor([[here, here, there, here]]), torch.tensor([[here] * 4])
    found, _ = Selector(DetectConfig(**config), vocabulary)(
        Candidates(scores, things, humans, torch.tensor([[0, 0, 0, 1]])), [(200, 100)]
    )
    assert found.score.tolist() == pytest.approx(expected)
    assert found.human_box[0].tolist() == pytest.approx([20, 10, 100, 50])
