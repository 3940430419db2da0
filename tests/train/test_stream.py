"""The epoch's sampler, and that every box stays on its pixels."""

import itertools
from collections import Counter
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance

import downloads
from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.recipe import load_config
from oraq.data.ccs import Region, Stitcher, merged
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.loader import loading
from oraq.data.sampler import Sampler
from oraq.data.transforms import draw_jitter, scaled_side
from oraq.engine.distributed import World
from oraq.engine.prefetch import prefetching
from oraq.models.backbones.normalize import Normalize
from oraq.structures import Images, map_tensors, tensors_in
from stand_in import build_stand_in
from support import write_json, write_picture

CLASSES = 6
seeds = st.integers(0, 2**31)


def colour(label, side):
    """A box's paint tells its class, and whether it is the human's."""
    return 40 * label + 20, 255 * side, 255


@pytest.fixture(scope="module")
def painted(tmp_path_factory):
    """Flat boxes on black, in images of many shapes; one has no pairs, and some pairs no object."""
    root, rng, records = tmp_path_factory.mktemp("painted"), Random(0), []
    for number in range(16):
        width, height = rng.choice([(240, 160), (150, 260), (700, 120), (1800, 1200)])
        pen = ImageDraw.Draw(image := Image.new("RGB", (width, height)))
        cells, boxes, relations = (
            rng.sample(list(itertools.product(range(3), range(4))), 12),
            [],
            [],
        )
        for label in rng.sample(range(CLASSES), number % 4):
            for side in (0, 1):
                column, row = cells.pop()
                x, y = column * width // 3, row * height // 4
                box = [
                    x + rng.choice([0, 5]),
                    y + rng.choice([0, 5]),
                    x + width // 3,
                    y + height // 4,
                ]
                pen.rectangle([*box[:2], box[2] - 1, box[3] - 1], fill=colour(label, side))
                boxes.append({"bbox": box, "category_id": label + 1 if side else 1})
            relations.append(
                {
                    "subject_id": len(boxes) - 2,
                    "object_id": len(boxes) - 1,
                    "category_id": label + 1,
                }
            )
        if number == 5:
            relations[0]["object_id"] = -1
        image.save(
            root / (name := f"{number}.{'jpg' if width > 1000 else 'png'}"),
            quality=98,
            subsampling=0,
        )
        records.append({"file_name": name, "annotations": boxes, "hoi_annotation": relations})
    write_json(root / "train.json", records)
    write_json(root / "test.json", [downloads.pair_record("test.png")])
    write_picture(root / "test.png")
    names = ["person", *"abcde"]
    card = {
        "task": "hoi",
        "objects": names,
        "verbs": names,
        "optional_object": True,
        "splits": {
            s: {"format": "pairs", "labels": f"{s}.json", "images": "."} for s in ("train", "test")
        },
    }
    workspace = tmp_path_factory.mktemp("workspace")
    return Dataset(
        build_stand_in(workspace, str(write_json(workspace / "painted.yaml", card)), root)
    )


def sampler_of(dataset, **changes):
    return Sampler(
        dataset, load_config("doq", "hoi", changes={"image_size": 200, "batch_size": 4, **changes})
    )


@pytest.mark.parametrize("stitching", [0, 1])
@settings(max_examples=25)
@given(seed=seeds)
def test_every_box_stays_on_its_pixels(painted, stitching, seed):
    sampler = sampler_of(
        painted, seed=seed, **{"stitch.probability": stitching, "augment.jitter": 0}
    )
    (images, targets), margin = Collator(sampler)[0].micro_batches[0], 2.5
    rows = zip(sampler.batch(0), images.pixels.int(), images.sizes, *targets, strict=True)
    for sample, pixels, size, *columns in rows:
        unexplained = (pixels[..., 2] > 250) & (pixels[..., 1] > 250)  # the objects' paint
        for valid, has_object, *boxes, _, verbs, _ in zip(*columns, strict=True):
            for side in range(int(valid) + int(has_object)):
                box = cxcywh_to_xyxy(boxes[side]) * size.repeat(2)
                assert (box >= -1e-3).all()
                assert (box <= size.repeat(2) + 1e-3).all()
                x1, y1, x2, y2 = (
                    (box + torch.tensor([1, 1, -1, -1]) * 2 * margin).round().int().clamp(min=0)
                )
                assert (
                    (pixels[y1:y2, x1:x2] - torch.tensor(colour(verbs.argmax(), side))).abs() < 12
                ).all()
                x1, y1, x2, y2 = (
                    (box + torch.tensor([-1, -1, 1, 1]) * margin).round().int().clamp(min=0)
                )
                unexplained[y1:y2, x1:x2] = False
        # A crop that loses a pair's human loses the pair, and image 5 has paint that is no object.
        tiles = sample.layout.tiles
        if columns[0].sum() == sum(len(tile.rows) for tile in tiles) and sample.image != 5:
            assert not unexplained.any()
        assert not pixels[size[1] :].any()
        assert not pixels[:, size[0] :].any()


@settings(max_examples=25)
@given(seed=seeds)
def test_uncropped_boxes_cover_all_of_their_paint(painted, seed):
    sampler = sampler_of(
        painted, seed=seed, **{"stitch.probability": 0.7, "augment.crop_probability": 0}
    )
    images, targets = Collator(sampler)[0].micro_batches[0]
    for n, sample in enumerate(sampler.batch(0)):
        assert targets.valid[n].sum() == sum(len(tile.rows) for tile in sample.layout.tiles)
        paint = (images.pixels[n, ..., 1:] > 250).all(dim=-1)
        for box in cxcywh_to_xyxy(targets.object_boxes[n, targets.has_object[n]]) * images.sizes[
            n
        ].repeat(2):
            x1, y1, x2, y2 = (box + torch.tensor([-1, -1, 1, 1]) * 1.5).round().int().clamp(min=0)
            paint[y1:y2, x1:x2] = False
        assert not paint.any() or sample.image == 5  # which has paint that is no object


corner = st.integers(0, 60)


@given(st.lists(st.tuples(corner, corner, st.integers(1, 25), st.integers(1, 25)), max_size=12))
def test_regions_end_up_apart_with_every_pair_inside_one(sized):
    boxes = [(x, y, x + w, y + h) for x, y, w, h in sized]
    regions = merged(Region(0, box, (row,)) for row, box in enumerate(boxes))
    assert sorted(row for region in regions for row in region.rows) == list(range(len(boxes)))
    for (_, a, _), (_, b, _) in itertools.combinations(regions, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    for _, box, rows in regions:
        assert all(
            np.less_equal([*box[:2], *boxes[row][2:]], [*boxes[row][:2], *box[2:]]).all()
            for row in rows
        )


def mosaics(dataset, **changes):
    stitcher = Stitcher(dataset, load_config("doq", "hoi", changes={"stitch": changes}).stitch)
    return {image: stitcher.stitch(image, Random(image)).tiles for image in range(24)}


def test_each_variant_of_stitching_changes_what_it_should(manifests):
    dataset = Dataset(manifests["hoi"])

    def from_neighbors(made):
        return [
            {t.image for t in tiles} <= {n, *dataset.priors["neighbors"][n]}
            for n, tiles in made.items()
        ]

    def gained(made):
        return [sum(len(t.rows) for t in tiles) - len(dataset.rows(n)) for n, tiles in made.items()]

    usual = mosaics(dataset)
    assert all(from_neighbors(usual))
    assert np.mean([len({tile.image for tile in tiles}) for tiles in usual.values()]) > 3.5
    assert all(len(tiles) == 4 and all(tile.rows for tile in tiles) for tiles in usual.values())
    assert np.mean(gained(usual)) >= 2
    assert not all(from_neighbors(mosaics(dataset, context=False)))
    for n, tiles in mosaics(dataset, diversity=False).items():
        assert [(tile.image, tile.rows) for tile in tiles] == [(n, tiles[0].rows)] * 4
    assert max(gained(mosaics(dataset, more_pairs=False))) == 0


def test_images_without_an_object_are_never_stitched(painted):
    sampler = sampler_of(painted, **{"stitch.probability": 1})
    for sample in (sample for step in range(20) for sample in sampler.batch(step)):
        images = {tile.image for tile in sample.layout.tiles}
        assert (
            images == {sample.image}
            if sample.image in (0, 4, 5, 8, 12)
            else not images & {0, 4, 5, 8, 12}
        )


@given(seed=seeds, batch_size=st.integers(1, 24), epoch=st.integers(0, 99))
def test_an_epoch_has_each_image_once_from_wherever_it_is_entered(
    manifests, seed, batch_size, epoch
):
    dataset = Dataset(manifests["hoi"])
    sampler, other = (sampler_of(dataset, seed=seed, batch_size=batch_size) for _ in range(2))
    steps = range(epoch * sampler.steps_per_epoch, (epoch + 1) * sampler.steps_per_epoch)
    batches = [sampler.batch(step) for step in steps]
    seen = Counter(sample.image for batch in batches for sample in batch)
    assert (len(seen), set(seen.values())) == (24 // batch_size * batch_size, {1})
    assert max(seen) < 24
    assert [other.batch(step) for step in reversed(steps)] == batches[::-1]
    assert sampler.batch(steps.stop) != batches[0]


@pytest.mark.parametrize(
    ("image_size", "stride", "expected"),
    [
        (384, 32, [224, 256, 288, 320, 352, 384]),
        (200, 16, [136, 168, 200]),
        (32, 32, [32]),
        (224, 14, [140, 168, 196, 224]),
    ],
)
def test_scaled_sides_fill_their_last_cell_as_the_test_size_does(image_size, stride, expected):
    sides = {scaled_side(side, image_size, stride) for side in range(480, 801, 32)}
    assert sorted(sides) == expected


def test_padding_to_few_shapes_changes_no_label_or_pixel(painted):
    sampler = sampler_of(painted)
    for step in range(4):
        (tight,), (padded,) = (Collator(sampler, few_shapes=f)[step].micro_batches for f in (0, 1))
        _, height, width, _ = tight.images.pixels.shape
        assert [side % 64 for side in padded.images.pixels.shape[1:3]] == [0, 0]
        assert torch.equal(padded.images.pixels[:, :height, :width], tight.images.pixels)
        assert padded.images.pixels.sum() == tight.images.pixels.sum()
        assert padded.targets.valid.shape == (4, 32)
        for short, long in zip(tight.targets, padded.targets, strict=True):
            assert torch.equal(long[:, : short.shape[1]], short)
        assert padded.targets.valid.sum() == tight.targets.valid.sum()


def test_each_label_of_a_mosaic_knows_its_image(painted):
    sampler = sampler_of(painted, **{"stitch.probability": 1, "augment.crop_probability": 0})
    targets = Collator(sampler)[0].micro_batches[0].targets
    for sample, ids, valid in zip(sampler.batch(0), targets.image_ids, targets.valid, strict=True):
        assert ids[valid].tolist() == [t.image for t in sample.layout.tiles for _ in t.rows]
    assert max(len(set(ids.tolist())) for ids in targets.image_ids) > 2


def test_sizes_are_the_papers_and_batches_hold_similar_ones(painted):
    def sizes(**changes):
        sampler = sampler_of(painted, image_size=800, batch_size=2, **changes)
        return np.array(
            [[sample.layout.size for sample in sampler.batch(step)] for step in range(200)]
        )

    grouped, mixed = sizes(), sizes(**{"augment.group_sizes": False})
    flat = grouped.reshape(-1, 2)
    assert flat.max() == 1333
    assert set(flat[flat.max(axis=1) < 1333].min(axis=1)) == set(range(480, 801, 32))
    assert grouped.max(axis=1).prod(axis=1).sum() < 0.85 * mixed.max(axis=1).prod(axis=1).sum()


@pytest.mark.parametrize("task", ["hoi", "active"], ids=["unequal shards", "one shard"])
@pytest.mark.parametrize(
    ("ranks", "workers", "micro_batch"), [(1, 1, 1), (2, 3, None), (3, 2, None), (5, 0, 1)]
)
def test_batches_are_the_same_for_any_ranks_and_workers(
    manifests, task, ranks, workers, micro_batch
):
    sampler = sampler_of(Dataset(manifests[task]), image_size=48)
    by_rank = []
    for rank in range(ranks):
        with loading(
            Collator(sampler, rank, ranks, micro_batch).__getitem__, range(4, 9), workers, pin=False
        ) as steps:
            by_rank.append(list(steps))
    for number, shares in zip(range(4, 9), zip(*by_rank, strict=True), strict=True):
        expected = Collator(sampler)[number]
        parts = [list(tensors_in(part)) for share in shares for part in share.micro_batches]
        assert all(
            map(
                torch.equal,
                map(torch.cat, zip(*parts, strict=True)),
                tensors_in(expected.micro_batches),
            )
        )
        assert all(all(map(torch.equal, share.totals, expected.totals)) for share in shares)


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("image_size", [56, 256], ids=["shrunk", "enlarged"])
def test_resizing_on_the_device_gives_the_loaders_pixels(manifests, image_size, workers):
    changes = {"stitch.probability": 0.5, "runtime.device_resize": True, "runtime.workers": workers}
    sampler = sampler_of(Dataset(manifests["hoi"]), image_size=image_size, **changes)
    with prefetching(sampler, range(3), World(torch.device("cpu")), 1e-3) as steps:
        for number, step in enumerate(steps):
            (found,), (expected,) = step.micro_batches, Collator(sampler)[number].micro_batches
            gaps = (found.images.pixels.int() - expected.images.pixels).abs()
            assert gaps.max() == 1  # uint8 is rounded after each axis, and floats once
            assert all(map(torch.equal, found.targets, expected.targets))
    sketch = map_tensors(lambda tensor: tensor.to("meta"), Collator(sampler).unresized(0))
    assert all(tensor.is_meta for tensor in tensors_in(sketch.resized(in_floats=True)))


@given(seed=seeds)
def test_jitter_is_pillows_and_ignores_padding(seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (20, 30, 3), dtype=np.uint8)
    steps, picture = draw_jitter(0.4, Random(seed)), Image.fromarray(pixels)
    for own, of_grey, of_mean in steps:
        kind = (
            ImageEnhance.Color
            if of_grey
            else ImageEnhance.Contrast
            if of_mean
            else ImageEnhance.Brightness
        )
        picture = kind(picture).enhance(own)
    padded = torch.from_numpy(np.pad(pixels, ((0, 12), (0, 2), (0, 0))))[None]
    colours = Normalize((0.5, 0.4, 0.3), (0.2, 0.3, 0.4))
    found = colours(Images(padded, torch.tensor([[30, 20]]), torch.tensor([steps])))[0]
    assert not found[:, 20:].any()
    found = (found * colours.std + colours.mean)[:, :20, :30].permute(1, 2, 0)
    np.testing.assert_allclose(found, np.asarray(picture), atol=5)
