"""Backbones: any of timm's, and a tiny ResNet for the demos."""

from oraq.models.backbones.base import Backbone
from oraq.models.backbones.timm_backbone import TimmBackbone
from oraq.models.backbones.tiny import TinyResNet

__all__ = ["Backbone", "build_backbone"]


def build_backbone(name: str) -> Backbone:
    return TinyResNet() if name == "tiny" else TimmBackbone(name)
