"""A step of `kad` beside one of transformers' Deformable DETR: kad.py MANIFEST [options]

Both have the paper's sizes and random weights, and get the same image in the same precision.
The peer does less: it has no teacher, denoising queries, matching, real losses or EMA.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import torch

from model_rows import HAS_BF16
from oraq.accelerate.apply import CPU_TRICKS
from oraq.accelerate.process import tune_process
from oraq.data.collate import Collator
from oraq.hardware import autocast
from stand_in import build_stand_in
from steps import Bench, peak_memory
from timing import call

HEIGHT, WIDTH = 672, 912  # 0.61 megapixels
STEPS = 2  # after one that is not timed
DINO_TRICKS = ("embedding_bags",)


def oraq_step(manifest: Path, tricks: Collection[str]) -> Callable[[], object]:
    bench = Bench(manifest, {"batch_size": 1}, "kad", tricks)
    step = Collator(bench.sampler)[0]
    (batch,) = step.micro_batches
    pixels = torch.randint(256, (1, HEIGHT, WIDTH, 3), dtype=torch.uint8)
    images = batch.images._replace(pixels=pixels, sizes=torch.tensor([[WIDTH, HEIGHT]]))
    step = step._replace(micro_batches=[batch._replace(images=images)])
    return lambda: bench.trainer.step(0, step)


def peer_step() -> Callable[[], object]:
    from transformers import DeformableDetrConfig, DeformableDetrForObjectDetection

    config = DeformableDetrConfig(
        two_stage=True,
        with_box_refine=True,
        two_stage_num_proposals=900,
        num_queries=900,
        encoder_ffn_dim=2048,
        decoder_ffn_dim=2048,
        dropout=0.0,
    )
    model = DeformableDetrForObjectDetection(config).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    pixels = torch.randn(1, 3, HEIGHT, WIDTH)

    def step() -> None:
        optimizer.zero_grad()
        with autocast(pixels.device, HAS_BF16):
            outputs = model(pixels)
        (outputs.logits.float().mean() + outputs.pred_boxes.float().mean()).backward()
        optimizer.step()

    return step


def _measure(step: Callable[[], object]) -> dict[str, float]:
    step()
    began = time.perf_counter()
    for _ in range(STEPS):
        step()
    speed = STEPS * HEIGHT * WIDTH / 1e6 / (time.perf_counter() - began)
    return {"speed": speed, "peak_gb": peak_memory() / 1e9}


def _in_own_process(*options: str) -> dict[str, float]:
    """So that the peak memory is this model's."""
    folder = Path("stand-in").absolute()
    manifest = folder / "manifests/demo-active.json"
    if not manifest.exists():
        build_stand_in(folder, "demo-active", folder / "active", drawn={"train": 16, "test": 1})
    return json.loads(call(sys.executable, __file__, manifest, *options))


def _line(name: str, found: dict[str, float]) -> str:
    return f"{name}: {found['speed']:.3f} megapixels/s, {found['peak_gb']:.1f} GB"


def kad(hico: Path) -> Iterator[str]:
    ours, theirs = _in_own_process(), _in_own_process("--peer")
    yield _line("Oraq", ours)
    yield _line("transformers", theirs)
    precision = "bf16" if HAS_BF16 else "float32"
    yield f"{ours['speed'] / theirs['speed']:.2f} times as fast, in {precision}"


def kad_tricks(hico: Path) -> Iterator[str]:
    with_all = _in_own_process()
    yield _line("all tricks", with_all)
    for name in DINO_TRICKS:
        without = _in_own_process("--without", name)
        saved = 1 - without["speed"] / with_all["speed"]
        yield f"{_line(f'without {name}', without)}; it saves {saved:.1%} of a step"


ROWS = kad, kad_tricks

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--without", nargs="+", default=[], choices=CPU_TRICKS)
    given = parser.parse_args()
    if given.peer:
        step = peer_step()
    else:
        tune_process()
        step = oraq_step(given.manifest, set(CPU_TRICKS) - set(given.without))
    print(json.dumps(_measure(step)))
