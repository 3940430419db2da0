import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from torch.nn import functional as F

from oraq.config.recipe import load_config
from oraq.engine.setup import load_start
from oraq.models.backbones import build_backbone
from oraq.models.backbones.timm_backbone import SHORT_NAMES
from oraq.models.student import build_student
from oraq.structures import Images
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.synthetic.scenes import draw_scene
from oraq_data.vocabulary import Vocabulary


def noise(height, width):
    return Images(torch.randint(256, (1, height, width, 3), dtype=torch.uint8))


def dino_on(backbone, weights="imagenet"):
    student = {"backbone": backbone, "weights": weights, "queries": 20, "encoder_layers": 1}
    config = load_config("kad", "active", changes={"student": student})
    student = build_student(config.student, Vocabulary(task="active", objects=[])).eval()
    assert load_start(student, config) is False  # it has not seen COCO
    return student


@pytest.mark.parametrize(
    ("name", "size", "strides", "levels"),
    [
        ("resnet50", 224, [4, 8, 16, 32], 4),
        ("swin-t", 224, [4, 8, 16, 32], 5),
        ("vit_small_patch14_dinov2", 518, [14], 2),
    ],
)
def test_pretrained_backbones_give_timms_features(name, size, strides, levels):
    student, images = dino_on(name), noise(size, size)
    assert (student.backbone.strides, len(student.neck)) == (strides, levels)
    theirs = timm.create_model(SHORT_NAMES.get(name, name), pretrained=True, features_only=True)
    # At 224, timm's Swin shifts no window in its last stage, as it does at other sizes.
    level = -2 if name == "swin-t" else -1
    with torch.no_grad():
        expected = theirs.eval()(student.backbone.normalize(images))[level]
        if name != "resnet50":
            cells = expected if name == "swin-t" else expected.movedim(1, -1)
            expected = F.layer_norm(cells, cells.shape[-1:]).movedim(-1, 1)
        torch.testing.assert_close(student.backbone(images)[level], expected, atol=1e-3, rtol=1e-3)
        assert student(noise(97, 130)).student.object_boxes.isfinite().all()


def test_a_backbone_states_its_own_normalisation():
    halves = build_backbone("vit_tiny_patch16_224").normalize
    assert halves.mean.flatten().tolist() == halves.std.flatten().tolist() == [127.5] * 3


@pytest.mark.parametrize(("name", "millions"), [("resnet101", 42), ("swin-l", 195)])
def test_the_large_backbones(name, millions):
    with torch.device("meta"):
        assert round(sum(p.numel() for p in build_backbone(name).parameters()) / 1e6) == millions


def test_detrs_weights_are_checked_and_vcoco_gets_a_row_for_no_object():
    def started(card, **changes):
        config = load_config("doq", "hoi", changes={"student": changes})
        load_start(student := build_student(config.student, load_card(card).vocabulary()), config)
        return student

    hico, vcoco = (started(card).object_head.weight for card in ("hico", "vcoco"))
    assert torch.equal(vcoco[[*range(80), 81]], hico)
    with pytest.raises(OraqError, match="is a DETR on another backbone than resnet101"):
        started("hico", backbone="resnet101")


def test_swins_windows_do_not_join_opposite_edges():
    block = build_backbone("swin-t").model.layers_0.blocks[1].eval()
    x = torch.randn(1, 120, 20, 96)
    changed = x.clone()
    changed[:, 0] = torch.randn(20, 96)
    with torch.no_grad():
        moved = (block(x) - block(changed)).abs().amax(dim=(0, 2, 3)) > 1e-6
    assert moved.nonzero().flatten().tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["resnet18", "resnet101", "efficientnet_b0", "regnetx_002"])
def test_a_backbone_without_weights_gives_normalised_features(name):
    torch.manual_seed(0)
    backbone = build_backbone(name)
    backbone.start_from_scratch()
    pixels = torch.tensor(np.array(draw_scene("a", look_alikes=False)[0]))[None]
    with torch.no_grad():
        assert 0.01 < backbone(Images(pixels))[-1].std() < 20


def test_a_backbone_comes_from_a_file_whole_or_not_at_all(tmp_path):
    from torchvision.models import resnet18

    torch.save(saved := resnet18().state_dict(), file := tmp_path / "resnet.pth")
    backbone = dino_on("resnet18", str(file)).backbone.model
    assert torch.equal(backbone.layer4[1].conv2.weight, saved["layer4.1.conv2.weight"])
    assert not backbone.conv1.weight.requires_grad
    del saved["layer4.1.conv2.weight"]
    save_file(saved, file := tmp_path / "part.safetensors")
    with pytest.raises(OraqError, match=r"layer4\.1\.conv2\.weight is missing"):
        dino_on("resnet18", str(file))


@pytest.mark.parametrize(
    ("name", "message"),
    [("hf-hub:timm/resnet18", "or one of timm's models"), ("mixer_s32_224", "any size")],
)
def test_what_cannot_be_a_backbone_says_why(name, message):
    with pytest.raises(OraqError, match=message):
        dino_on(name, weights=None)
