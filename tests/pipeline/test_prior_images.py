import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.formats.priors import unpack_priors
from oraq_pipeline.models import device, diffusion
from support import configure, run_stages, spawn, wait_for

OWN = {name: [f"a {name} is cut", f"a {name} is lit"] for name in ("ball", "box", "cone", "wheel")}


@pytest.fixture(scope="module")
def tiny_pipeline(tmp_path_factory):
    from diffusers import (
        AutoencoderKL,
        DDIMScheduler,
        StableDiffusionPipeline,
        UNet2DConditionModel,
    )
    from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    tokens = {token: n for n, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    text = CLIPTextConfig(
        vocab_size=len(tokens),
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    folder = tmp_path_factory.mktemp("diffusion")
    StableDiffusionPipeline(
        vae=AutoencoderKL(block_out_channels=(8,), norm_num_groups=2),
        text_encoder=CLIPTextModel(text),
        tokenizer=CLIPTokenizer(vocab=tokens, merges=[], model_max_length=24),
        unet=UNet2DConditionModel(
            sample_size=16,
            block_out_channels=(8, 8),
            layers_per_block=1,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            cross_attention_dim=8,
            attention_head_dim=2,
            norm_num_groups=2,
        ),
        scheduler=DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return folder


@pytest.fixture
def prepare(here, tiny_pipeline, monkeypatch):
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)

    def prepare(own=OWN, **changes):
        Path("own.yaml").write_text(json.dumps(own))
        images = {
            "source": "diffusers",
            "model": str(tiny_pipeline),
            "count": 2,
            "steps": 2,
            **changes,
        }
        configure(
            "demo-active", descriptions={"source": "local", "own": "own.yaml"}, prior_images=images
        )
        return run_stages("ingest", "descriptions")

    return prepare


def cached():
    return {
        path: path.stat().st_mtime_ns
        for path in sorted(Path("data/cache/diffusion").glob("*/*.png"))
    }


def pixels():
    return np.stack([np.asarray(Image.open(path), dtype=int) for path in cached()])


def test_images_do_not_depend_on_the_batch_size(prepare, capfd):
    prepare(batch_size=1)
    build = run_stages()
    assert "Making 16 images" in capfd.readouterr().err
    singly = pixels()
    shutil.rmtree("data/cache/diffusion")
    prepare(batch_size=5)
    run_stages("prior_images")
    assert np.abs(pixels() - singly).max() <= 1  # the kernels round differently
    assert len(np.unique(singly, axis=0)) == 16
    priors = unpack_priors((build.folder / "priors.tar").read_bytes())
    assert priors["descriptions"].shape == (4, 2, 512)
    assert priors["prior_images"].shape == (4, 4, 512)
    assert build.read("prior_images")["source"].to_pylist()[:4] == OWN["ball"] * 2


def test_a_killed_stage_makes_only_the_missing_images(prepare):
    prepare(batch_size=1, steps=10)
    stage = spawn("oraq-pipeline", "run", "prior_images", "small")
    wait_for(cached)
    os.killpg(stage.pid, signal.SIGKILL)
    stage.wait()
    before = cached()
    run_stages("prior_images")
    assert len(before) < len(cached()) == 16
    assert before.items() <= cached().items()


def test_a_corrected_class_alone_is_painted_again(prepare):
    prepare()
    run_stages("prior_images")
    before = cached()
    prepare(OWN | {"box": ["a box is folded"]})
    table = run_stages("prior_images").read("prior_images", filters=[("object", "=", "box")])
    assert table["source"].to_pylist() == ["a box is folded"] * 2
    assert before.items() <= cached().items()
    assert len(cached()) == len(before) + 2


@pytest.mark.parametrize("blocked_calls", [2, 99])
def test_no_blacked_out_image_is_kept(prepare, tiny_pipeline, monkeypatch, blocked_calls):
    real, calls = diffusion._load(str(tiny_pipeline)), []

    def censor(**options):
        assert "height" not in options  # None is an error for some pipelines
        calls.append(made := real(**options))
        if len(calls) <= blocked_calls:
            made.images[0] = Image.new("RGB", (16, 16))
            made.nsfw_content_detected = [len(calls) == 1] + [False] * (len(made.images) - 1)
        return made

    monkeypatch.setattr(diffusion, "_load", lambda _: censor)
    prepare(batch_size=16)
    if blocked_calls > diffusion.ATTEMPTS:
        with pytest.raises(OraqError, match="'a ball is cut' came out black"):
            run_stages("prior_images")
    else:
        run_stages("prior_images")
        assert [len(call.images) for call in calls] == [16, 1, 1]
    assert pixels().any(axis=(1, 2, 3)).all()


def test_a_class_without_crops_is_masked_and_named(here, capfd):
    configure(prior_images={"source": "crops", "count": 1}, descriptions={"count": 2})
    build = run_stages()
    vectors = unpack_priors((build.folder / "priors.tar").read_bytes())["prior_images"]
    assert vectors.any(axis=2).tolist() == [[False] * 2] + [[True] * 2] * 4
    assert "get no crops: person." in capfd.readouterr().err


def test_weights_that_exist_only_as_a_variant(prepare, tiny_pipeline, here):
    shutil.copytree(tiny_pipeline, "model")
    for path in Path("model").glob("*/*.safetensors"):
        path.rename(path.with_suffix(".fp16.safetensors"))
    prepare(model="model", count=1)
    run_stages("prior_images")
    assert len(cached()) == 8


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("StableDiffusionPipeline", "its unet has no safetensors"),
        ("FuturePipeline", "has no pipeline FuturePipeline"),
        ("DDPMPipeline", "does not take prompt"),
        ("StableDiffusionImg2ImgPipeline", "no text-to-image pipeline"),
    ],
)
def test_a_model_that_cannot_paint_stops_the_survey(prepare, tiny_pipeline, pipeline, message):
    shutil.copytree(tiny_pipeline, "model")
    index = Path("model/model_index.json")
    index.write_text(index.read_text().replace("StableDiffusionPipeline", pipeline))
    if "safetensors" in message:
        (weights,) = Path("model/unet").glob("*.safetensors")
        weights.rename(weights.with_suffix(".bin"))
    with pytest.raises(OraqError, match=message):
        prepare(model="model")
    assert not Path("data/small/tables").exists()


@pytest.mark.parametrize(("has_bf16", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_gpu_never_gets_float16(tiny_pipeline, monkeypatch, has_bf16, dtype):
    from diffusers import DiffusionPipeline

    monkeypatch.setattr(device, "device", lambda: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (8 if has_bf16 else 7, 0))
    monkeypatch.setattr(DiffusionPipeline, "to", lambda pipeline, _: pipeline)
    assert diffusion._load.__wrapped__(str(tiny_pipeline)).unet.dtype == dtype
