"""Machines that are not as a run would like them, and data that is larger than usual."""

import math
import tracemalloc
from contextlib import ExitStack

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import downloads
from oraq.config.recipe import load_config
from oraq.data.collate import MAX_LABELS, Collator, needs_mask
from oraq.data.dataset import Dataset
from oraq.data.loader import loading
from oraq.data.sampler import Sampler
from oraq.engine.distributed import World
from oraq.hardware import autocast, default_device
from oraq.models.layers.position import cell_coordinates
from oraq.structures import Images
from oraq_data.errors import OraqError
from stand_in import build_stand_in
from support import TINY, log_of, oraq, settings, write_json, write_picture


def test_loader_workers_carry_on_when_shared_memory_is_full(monkeypatch, capfd):
    def no_room(*_):
        raise RuntimeError("unable to allocate shared memory(shm): No space left on device")

    monkeypatch.setattr(torch.UntypedStorage, "_share_fd_cpu_", no_room)
    with loading(lambda n: [torch.full((9,), n)], range(5), workers=1, pin=False) as items:
        assert [item[0].sum() for item in items] == [0, 9, 18, 27, 36]
    assert capfd.readouterr().err.count("--shm-size") == 1


def test_a_gpu_that_torch_cannot_use_stops_the_run(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(OraqError, match="driver is too old"):
        default_device()
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "V100")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (7, 0))
    with pytest.raises(OraqError, match=r"no kernels for the V100.*CUDA 12\.6"):
        default_device()
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (9, 0))
    assert default_device().type == "cuda"


def test_attention_never_goes_to_cudnn():
    with autocast(torch.device("cpu"), bf16=False):
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_passes_that_overlap_as_threads_do_keep_attention_from_cudnn():
    first, second = ExitStack(), ExitStack()
    with second:
        with first:
            for stack in (first, second):
                stack.enter_context(autocast(torch.device("cpu"), bf16=False))
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_a_collectives_error_keeps_its_whole_text(monkeypatch):
    def fail(_):
        raise RuntimeError("NCCL error\nLast error: out of memory")

    monkeypatch.setattr(torch.distributed, "all_reduce", fail)
    with pytest.raises(OraqError, match=r"^The ranks could not.*\nLast error: out of memory"):
        World(torch.device("cpu"), size=2).all_reduce(torch.zeros(1))


def dataset_with(folder, pairs_by_image, objects=2, verbs=1):
    def record(name, pairs):
        write_picture(folder / name, (64, 48), (len(records), 0, 0))
        people = [
            downloads.pair_record(name, human_box=(n % 40, n // 80, 50, 40 + n % 80 // 40))
            for n in range(pairs)
        ]
        relations = [
            {"subject_id": 2 * n, "object_id": 2 * n + 1, "category_id": 1} for n in range(pairs)
        ]
        boxes = [box for pair in people for box in pair["annotations"]]
        return {"file_name": name, "annotations": boxes, "hoi_annotation": relations}

    records = []
    for number, pairs in enumerate([*pairs_by_image, 1]):
        records.append(record(f"{number}.png", pairs))
    write_json(folder / "train.json", records[:-1])
    write_json(folder / "test.json", records[-1:])
    card = {
        "task": "hoi",
        "objects": ["person", *(f"object {n}" for n in range(1, objects))],
        "verbs": [f"verb {n}" for n in range(verbs)],
        "splits": {
            s: {"format": "pairs", "labels": f"{s}.json", "images": "."} for s in ("train", "test")
        },
    }
    return build_stand_in(folder / "workspace", str(write_json(folder / "card.yaml", card)), folder)


def test_a_busy_image_pads_no_other_and_is_bounded(tmp_path):
    manifest = dataset_with(tmp_path, [2000, 2, 1, 1])
    plain = TINY | {"stitch.probability": 0, "augment.crop_probability": 0}
    step = Collator(Sampler(Dataset(manifest), load_config("doq", "hoi", changes=plain)))[0]
    assert [tuple(part.targets.valid.shape) for part in step.micro_batches] == [
        (3, 2),
        (1, MAX_LABELS),
    ]
    assert step.totals.labels == MAX_LABELS + 4
    options = "--recipe", "doq", "--out", tmp_path / "run", "--steps", 1
    oraq("train", "--shards", manifest, *options, *settings(plain))
    assert log_of(tmp_path / "run")[0]["gradient_norm"] > 0


def test_memory_does_not_grow_with_labels_times_classes(tmp_path):
    manifest = dataset_with(tmp_path, [2000] * 5, objects=20, verbs=4000)
    tracemalloc.start()
    counts = Dataset(manifest).training_counts
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts.objects[1] == counts.verbs[1, 0] == counts.verbs.sum() == 10_000
    assert peak < 10_000 * 4000 / 5


@given(st.lists(st.tuples(*[st.integers(33, 200)] * 2), min_size=1, max_size=3), st.integers(0, 63))
def test_a_batch_goes_without_a_mask_exactly_when_that_would_hide_nothing(sizes, margin):
    padded = tuple(max(sides) + margin for sides in zip(*sizes, strict=True))
    columns, rows = (math.ceil(side / 32) for side in padded)
    images = Images(torch.empty(len(sizes), padded[1], padded[0], 3), torch.tensor(sizes))
    cells = cell_coordinates(images, torch.empty(len(sizes), 1, rows, columns))
    assert needs_mask(sizes, padded, 32) == (cells > 1).any()
