"""The Places365 scene classifier of Zhou et al. (CC BY), which DOQ finds neighbours with."""

import pickle
import shutil
import urllib.request
from collections.abc import Sequence
from functools import cache
from http.client import HTTPException
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.files import sha256, writing
from oraq_data.pictures.images import IMAGENET_STATISTICS
from oraq_pipeline.build import Build, Vectors
from oraq_pipeline.models.urls import Url, hide

URL = "http://places2.csail.mit.edu/models_places365/resnet18_places365.pth.tar"
SHA256 = "2f4759217d470da2b803f8f66cd4488a066406b555a5fb95ee9a4663f9f05588"
SCENE_NAMES = Path(__file__).with_suffix(".txt").read_text().split()
SQUEEZED, CROPPED = 256, 224
BATCH = 16  # small enough for a CPU's cache


def is_download(weights: str) -> bool:
    return weights.startswith(("http://", "https://"))


def find_weights(build: Build) -> Path:
    settings = build.settings["scenes"]
    way_out = (
        f"Set {build.setting('scenes.weights')} to a copy of the file, or set scenes.source "
        "there to `clip` to use CLIP's features instead."
    )
    if not is_download(settings.weights):
        if not Path(settings.weights).is_file():
            raise OraqError(f"There are no Places365 weights at {settings.weights}. {way_out}")
        return Path(settings.weights).absolute()
    path = build.cache.path("places365", settings.sha256, suffix=".pth")
    if not path.exists():
        url = Url.parse(settings.weights)
        with writing(path) as file:
            try:
                _download(url, file)
            except (OSError, HTTPException, ValueError) as error:
                reason = hide(str(error), url.secrets)
                raise OraqError(
                    f"Places365 could not be downloaded from {url.bare}: {reason}. {way_out}"
                ) from None
            file.flush()
            if (found := sha256(Path(file.name))) != settings.sha256:
                raise OraqError(
                    f"The download from {url.bare} has the SHA-256 {found}, not "
                    f"{settings.sha256}. {way_out}"
                )
    return path


def _download(url: Url, file: BinaryIO) -> None:
    # urllib takes no login in a URL. This way, a redirect to another host does not get it either.
    logins = urllib.request.HTTPPasswordMgrWithPriorAuth()
    if url.has_login:
        logins.add_password(None, url.host, url.user, url.password, is_authenticated=True)
    opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(logins))
    with opener.open(f"{url.bare}?{url.query}" if url.query else url.bare, timeout=30) as response:
        shutil.copyfileobj(response, file)


@cache
def _load(path: Path, modified: int) -> tuple[Any, Any]:
    """The trunk, with its BatchNorm folded, and the classifier."""
    import torch
    from torch.nn.utils import fuse_conv_bn_eval
    from torchvision import models

    from oraq_pipeline.models.device import device, fast_dtype

    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        weights = {key.removeprefix("module."): value for key, value in saved["state_dict"].items()}
        resnet = models.resnet50 if "layer1.0.conv3.weight" in weights else models.resnet18
        model = resnet(num_classes=len(SCENE_NAMES)).eval()
        model.load_state_dict(weights)
    except (pickle.UnpicklingError, RuntimeError, KeyError, EOFError) as error:
        raise OraqError(f"{path} is not a Places365 ResNet-18 or -50: {error!r:.300}") from None
    for parent in list(model.modules()):
        children = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in pairwise(children):
            if isinstance(norm, torch.nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, torch.nn.Identity())
    classifier, model.fc = model.fc.to(device()), torch.nn.Identity()
    return model.to(device(), fast_dtype(), memory_format=torch.channels_last), classifier


def classify(path: Path, pictures: Sequence[Image.Image]) -> tuple[Vectors, Vectors]:
    """Each picture's pooled features, and its score for each scene."""
    import torch

    from oraq_pipeline.models.device import device, fast_dtype

    trunk, classifier = _load(path, path.stat().st_mtime_ns)
    margin = (SQUEEZED - CROPPED) / 2 / SQUEEZED

    def centre(picture: Image.Image) -> Image.Image:
        x, y = picture.width * margin, picture.height * margin
        box = x, y, picture.width - x, picture.height - y
        return picture.resize((CROPPED, CROPPED), Image.Resampling.BILINEAR, box)

    pixels = torch.from_numpy(np.stack([np.asarray(centre(picture)) for picture in pictures]))
    statistics = 255 * torch.tensor(IMAGENET_STATISTICS, device=device())
    mean, deviation = statistics[:, None, :, None, None]  # each [1, 3, 1, 1]
    with torch.inference_mode():
        batches = pixels.to(device()).permute(0, 3, 1, 2).split(BATCH)  # each [N, 3, H, W]
        pooled = [trunk(((batch - mean) / deviation).to(fast_dtype())) for batch in batches]
        features = torch.cat(pooled).float()
        return features.cpu().numpy(), classifier(features).cpu().numpy()
