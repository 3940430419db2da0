import pytest
import torch

from oraq.config.schema import DetectConfig
from oraq.inference.postprocess import PostProcessor
from oraq.structures import Candidates
from oraq_data.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"top_k": 3}, [0.9, 0.8, 0.7]),
        ({"top_k": None}, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.1]),
        ({"nms": 0.7}, [0.9, 0.7, 0.6, 0.5, 0.4]),
        ({"nms": 0.7, "nms_by": "query"}, [0.9, 0.6, 0.5, 0.4, 0.1]),
    ],
)
def test_selection(config, expected):
    vocabulary = Vocabulary(
        task="hoi", objects=["a", "b"], verbs=["x", "y"], combinations=[(0, 0), (1, 0), (0, 1)]
    )
    here, there = [0.1, 0.1, 0.5, 0.5], [0.5, 0.5, 0.9, 0.9]
    scores = torch.tensor([[[0.9, 0.1], [0.8, 0.7], [0.6, 0.5], [0.4, 0.99]]])
    things, humans = torch.tensor([[here, here, there, here]]), torch.tensor([[here] * 4])
    found, _ = PostProcessor(DetectConfig(**config), vocabulary)(
        Candidates(scores, things, humans, torch.tensor([[0, 0, 0, 1]])), [(200, 100)]
    )
    assert found.score.tolist() == pytest.approx(expected)
    assert found.human_box[0].tolist() == pytest.approx([20, 10, 100, 50])


def test_boxes_are_clipped_after_nms():
    # Once clipped, the two boxes are the same.
    things = torch.tensor([[[-0.5, 0.5, 0.123456, 1.5], [-0.01, 0.5, 0.123456, 1.01]]])
    select = PostProcessor(DetectConfig(nms=0.5), Vocabulary(task="active", objects=[]))
    found, _ = select(Candidates(torch.tensor([[[0.9], [0.8]]]), things), [(200, 100)])
    assert found.object_box.tolist() == [[0, 50, 24.691, 100]] * 2
