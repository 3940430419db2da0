"""Making the features that a dataset still lacks. A run and the DVC stage both do it here."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from torch import Tensor

from oraq.accelerate.apply import accelerate_inference
from oraq.config.schema import RuntimeConfig
from oraq.data.dataset import Dataset, spread
from oraq.data.feature_steps import CachedFeatures
from oraq.data.features import Extracted, FeatureStore, write_shard
from oraq.data.layout import Size
from oraq.data.pixels import pixels_of, resized
from oraq.data.transforms import fit_size
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.coverage import boxed
from oraq.frozen.extractor import Extractor
from oraq.frozen.info import digest_of
from oraq.frozen.origin import Frozen
from oraq.hardware import autocast, default_workers, uses_bf16
from oraq.inference.batches import map_ahead
from oraq.structures import Features, map_tensors
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.formats.manifest import FEATURES, FEATURES_LIST, File
from oraq_data.formats.tables import picture_digest
from oraq_data.pictures.images import Header, decode_image, read_header
from oraq_data.progress import console, progress

# Pictures of a shard, which is the work that a killed process loses. A large dataset has larger
# shards, so that they stay few.
LEAST_PICTURES, MOST_PICTURES, SHARDS = 32, 512, 128
LEAST_BOXED = 0.25  # the share of the labels that a user's own boxes must hold


def cache_folder(runtime: RuntimeConfig) -> Path:
    return Path(runtime.cache_dir).expanduser()


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OraqError(
            f"The cached features cannot be kept in {folder}: {error}. Make room, or choose "
            "another place: --set runtime.cache_dir=FOLDER. What is done so far is kept."
        ) from None


class FeatureMaker:
    """Reads the build's own features, and keeps new ones in `out`, by default the user's cache."""

    def __init__(
        self,
        dataset: Dataset,
        frozen: Frozen,
        image_size: int,
        runtime: RuntimeConfig,
        device: torch.device,
        out: Path | None = None,
    ) -> None:
        self.dataset, self.frozen = dataset, frozen
        self.image_size, self.device = image_size, device
        self.bf16, self.cache = uses_bf16("auto", device), cache_folder(runtime)
        self.out = out or self.cache / FEATURES
        folders = [self.out, self.cache / FEATURES]
        if not dataset.store.is_remote:
            folders.insert(1 if out else 0, Path(dataset.store.root, FEATURES))
        self.store = FeatureStore(folders, frozen.info.key(image_size))

    @cached_property
    def pictures(self) -> list[str]:
        """Each image's name in the store. A user's own boxes are part of it."""
        digests = self.dataset.picture_digests or self._read_digests()
        if not (boxes := self.frozen.boxes):
            return digests
        named = zip(digests, self.dataset.names, strict=True)
        return [digest_of(digest, boxes.of(name))[:32] for digest, name in named]

    def has(self, split: str) -> bool:
        images = self.dataset.images_of(split).tolist()
        return bool(self.store.entries) and not self._missing(images)

    def complete(self, splits: Iterable[str], quiet: bool = False) -> CachedFeatures:
        """Processes that share the folder share the work, be they ranks or separate runs."""
        images = sorted(
            image for split in splits for image in self.dataset.images_of(split).tolist()
        )
        with writing_to(self.out):
            cached = CachedFeatures(self.dataset, self.store, self.pictures)
            if self.dataset.store.is_remote and self._missing(images):
                self._fetch()
            if self.frozen.boxes:
                self._check_boxes(self.frozen.boxes, cached, images, quiet)
            if missing := self._missing(images):
                if not quiet:
                    console.print(
                        f"Running the frozen models once on {len(missing):,} of {len(images):,} "
                        f"pictures. Their features are kept in {self.out}."
                    )
                self._make(images, quiet)
        return cached

    def _missing(self, images: Sequence[int]) -> list[int]:
        """One image for each picture that the store lacks."""
        by_picture = {self.pictures[image]: image for image in images}
        return [image for picture, image in by_picture.items() if picture not in self.store.entries]

    def _make(self, images: list[int], quiet: bool) -> None:
        size = min(MOST_PICTURES, max(LEAST_PICTURES, len(images) // SHARDS))
        groups = [images[start : start + size] for start in range(0, len(images), size)]
        with progress("Features", len(self._missing(images)), quiet=quiet) as advance:
            # First those that no one else is at, and then those that must be waited for.
            for patience in (0, -1):
                for group in filter(self._missing, groups):
                    name = digest_of(*(self.pictures[image] for image in group))[:16]
                    try:
                        with self._lock(name, patience):
                            self.store.refresh()
                            for _ in self._extract(self._missing(group)):
                                advance()
                    except Timeout:
                        continue

    def _lock(self, name: str, patience: float = -1) -> FileLock:
        return FileLock(self.cache / "locks" / f"{self.store.key}-{name}", patience)

    def _extract(self, images: list[int]) -> Iterator[None]:
        done: list[Extracted] = []
        threads = max(1, default_workers(self.device))
        try:
            with map_ahead(self._decode, images, threads, threads) as decoded:
                for image, (pixels, header) in zip(images, decoded, strict=True):
                    name, size = self.dataset.names[image], header.displayed_size
                    features = self._features(pixels, name, size)
                    done.append(
                        Extracted(self.pictures[image], name, size, header.orientation, features)
                    )
                    yield
        finally:  # also after Ctrl-C
            if done:
                write_shard(self.out, self.store.key, done, self.frozen.info.detector.classes)
                self.store.refresh()

    def _decode(self, image: int) -> tuple[Tensor, Header]:
        """As `Detector.prepare` does."""
        content = self.dataset.read([image])[image]
        picture = decode_image(content, apply_exif=True)
        size = fit_size(picture.size, self.image_size, self.image_size)
        return resized(pixels_of(picture), size), read_header(content)

    def _features(self, pixels: Tensor, name: str, size: Size) -> Features:
        """One picture at a time, so that its features never depend on those beside it."""
        extractor, boxes = self._extractor, self.frozen.boxes
        given = boxes.detections(name, size, self.frozen.info.detector.classes) if boxes else None
        with torch.inference_mode(), autocast(self.device, self.bf16):
            features = map_tensors(Tensor.cpu, extractor(pixels[None].to(self.device), given))
        if not all(tensor.isfinite().all() for tensor in features):
            raise OraqError(
                f"The frozen models give no finite numbers for {name}. Check their files."
            )
        return features

    @cached_property
    def _extractor(self) -> Extractor:
        extractor = Extractor(self.frozen.info, self.frozen.weights()).to(self.device)
        accelerate_inference(extractor, self.device, torch.bfloat16 if self.bf16 else torch.float32)
        return extractor

    def _fetch(self) -> None:
        """A remote build's features are read in every epoch, so they are copied here once."""
        remote = self.dataset.store
        listing = remote.optional(f"{FEATURES}/{FEATURES_LIST}")
        files = [
            File.checked(file, FEATURES_LIST)
            for file in json.loads(listing or "{}").get("files", [])
        ]
        with self._lock("fetch"):
            for file in files:
                path = self.out / Path(file.path).name
                if path.name.startswith(self.store.key) and not path.exists():
                    write_file(path, remote.whole(file))
        self.store.refresh()

    def _read_digests(self) -> list[str]:
        """An earlier build's index lacks them, so its files are read once, without decoding."""
        shards = digest_of(*(shard.sha256 for shard in self.dataset.manifest.shards))
        kept = self.cache / "digests" / shards[:32]
        if not kept.exists():
            contents = (self.dataset.read([n])[n] for n in range(len(self.dataset.names)))
            write_file(kept, "\n".join(picture_digest(content) for content in contents))
        return kept.read_text().split("\n")

    def _check_boxes(
        self, boxes: OwnBoxes, cached: CachedFeatures, images: list[int], quiet: bool
    ) -> None:
        """A misread file would only give a low score, so a few pictures try it first."""
        names = [self.dataset.names[image] for image in images]
        without = [name for name in names if not boxes.of(name)]
        if 2 * len(without) > len(names):
            raise OraqError(
                f"{boxes.path} has no boxes for {len(without):,} of the {len(names):,} pictures, "
                f"such as {without[0]}. It must cover every split, and an image_id is a picture's "
                "file name, or the number that ends it."
            )
        if without and not quiet:
            console.print(
                f"{boxes.path} has no boxes for {len(without):,} pictures, such as {without[0]}."
            )
        tried = spread(images, LEAST_PICTURES)
        self._make(tried, quiet=True)
        found, total = boxed(cached, tried)
        if found < LEAST_BOXED * total:
            raise OraqError(
                f"{boxes.path} has the boxes of only {found} of {total} labels that were tried. A "
                "bbox is x, y, width and height, in the pixels of the picture as it is displayed. "
                "If an image_id is not the number in its picture's name, give a COCO file that has "
                "`images`."
            )
