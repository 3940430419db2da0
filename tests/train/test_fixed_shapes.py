import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.ops import box_iou, nms

from oraq.fixed_shapes import crop_and_resize, survivors
from oraq_data.synthetic.scenes import draw_scene


def test_survivors_are_those_of_greedy_nms():
    low = torch.rand(100, 2, generator=torch.Generator().manual_seed(0))
    boxes = torch.cat([low, low + 0.4], dim=-1)
    kept = survivors(box_iou(boxes, boxes) > 0.6)
    assert kept.nonzero()[:, 0].tolist() == nms(boxes, -torch.arange(100.0), 0.6).tolist()


@pytest.mark.parametrize("box", [(0, 0, 150, 100), (30, 41, 55, 100)])
def test_a_crop_is_pillows(box):
    picture = draw_scene("a", look_alikes=False)[0].resize((150, 100))
    ours = crop_and_resize(torch.tensor(np.array(picture))[None], torch.tensor([[box]]), 40)
    # In floats, since Pillow rounds and clips bytes between its two passes.
    red = picture.getchannel("R").convert("F").crop(box).resize((40, 40), Image.Resampling.BICUBIC)
    np.testing.assert_allclose(ours[0, 0, 0], np.array(red).clip(0, 255), atol=0.01)
