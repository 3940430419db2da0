import pytest
import torch
from torch.nn import functional as F

from oraq.models import build_student
from oraq.models.backbones import IMAGENET_WEIGHTS, build_backbone
from oraq.recipe import load_config
from oraq.tensors import Images
from oraq.weights.start import load_start
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary


@pytest.mark.parametrize("backbone", ["resnet50", "swin-t"])
def test_imagenet_backbones_give_timms_features(backbone):
    import timm

    config = load_config(
        "kad", "active", changes={"student": {"backbone": backbone, "queries": 20}}
    )
    student = build_student(config.student, Vocabulary(task="active", objects=[])).eval()
    load_start(student, config)
    images = Images(torch.randint(256, (1, 224, 224, 3), dtype=torch.uint8))
    theirs = timm.create_model(
        IMAGENET_WEIGHTS[backbone], pretrained=True, features_only=True
    ).eval()
    with torch.no_grad():
        expected, found = theirs(student.backbone.colours(images))[-2], student.backbone(images)[-2]
        if backbone == "swin-t":
            expected = F.layer_norm(expected, expected.shape[-1:]).permute(0, 3, 1, 2)
        torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-3)
        odd = student(Images(images.pixels[:, :97, :130]))
    assert odd.student.object_boxes.isfinite().all()


@pytest.mark.parametrize(("name", "millions"), [("resnet101", 42), ("swin-l", 195)])
def test_the_large_backbones(name, millions):
    with torch.device("meta"):
        assert (
            round(sum(p.numel() for p in build_backbone(name, True).parameters()) / 1e6) == millions
        )


def test_detrs_weights_are_checked_and_vcoco_gets_a_row_for_no_object():
    def started(card, recipe="doq", **changes):
        config = load_config(recipe, "hoi", changes={"student": changes})
        load_start(student := build_student(config.student, load_card(card).vocabulary()), config)
        return student

    hico, vcoco = (started(card).object_head.weight for card in ("hico", "vcoco"))
    assert torch.equal(vcoco[[*range(80), 81]], hico)
    with pytest.raises(OraqError, match=r"backbone\.stages\.2\.6\..* is missing"):
        started("hico", backbone="resnet101")


def test_swins_windows_do_not_join_opposite_edges():
    block = build_backbone("swin-t", pretrained=False).swin.layers[0].blocks[1].eval()
    x = torch.randn(1, 120, 20, 96)
    changed = x.clone()
    changed[:, 0] = torch.randn(20, 96)
    with torch.no_grad():
        moved = (block(x) - block(changed)).abs().amax(dim=(0, 2, 3)) > 1e-6
    assert moved.nonzero().flatten().tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["resnet18", "resnet101"])
def test_a_resnet_without_weights_gives_normalised_features(name):
    images = Images(torch.randint(256, (1, 96, 96, 3), dtype=torch.uint8))
    with torch.no_grad():
        assert 0.1 < build_backbone(name, pretrained=False)(images)[-1].std() < 20


def test_a_backbone_comes_from_a_file(tmp_path):
    from torchvision.models import resnet18

    torch.save(saved := resnet18().state_dict(), file := tmp_path / "resnet.pth")
    changes = {"student": {"backbone": "resnet18", "weights": str(file)}}
    config = load_config("kad", "active", changes=changes)
    student = build_student(config.student, Vocabulary(task="active", objects=[]))
    assert load_start(student, config) is False  # it has not seen COCO
    assert torch.equal(student.backbone.stem.weight, saved["conv1.weight"])
