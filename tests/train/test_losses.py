import numpy as np
import pytest
import torch

from learners import Trial
from oraq.losses.matcher import hungarian_match
from oraq.losses.reweighting import rarity_weights


def test_a_quality_target_is_the_worse_boxs_iou(manifests):
    criterion, owner = Trial(manifests, "paired").model.criterion, torch.tensor([[[0, -1, 1]]])
    found = torch.tensor([0.5, 0.5, 0.4, 0.4]).expand(1, 1, 3, 4)
    humans = torch.tensor([[[0.5, 0.5, 0.4, 0.2], [0.5, 0.5, 0.4, 0.3]]])
    things = torch.tensor([[[0.5, 0.5, 0.4, 0.1], [0, 0, 0, 0]]])
    targets = criterion.positive_targets(owner, (found, humans), (found, things))
    assert targets.flatten().tolist() == pytest.approx([0.25, 0, 0.75])


def test_matching_leaves_out_padding_and_the_dearest_label():
    cost = torch.tensor([[[[1.0, 2], [0, 0], [1, 9], [8, 8]]]])
    valid = torch.tensor([[True, False, True, True]])
    assert hungarian_match(cost, valid).tolist() == [[[1, -1, 0, -1]]]


def test_rarity_weights_are_cdns():
    raw = np.array([(10 / 8) ** 0.7, (10 / 2) ** 0.7])
    expected = [raw[0] / raw.mean(), 0, raw[1] / raw.mean(), (1 / 3) ** 0.7]
    assert rarity_weights(torch.tensor([8.0, 0, 2]), torch.tensor(30.0)).tolist() == pytest.approx(
        expected
    )
