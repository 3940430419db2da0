"""A prior for each image: how much of each colour it has."""

import numpy as np
from PIL import Image

from oraq_data.settings import Settings
from oraq_pipeline.priors import ImagePrior


class Palette(ImagePrior):
    class Config(Settings):
        bins: int = 4  # a channel

    def vector(self, picture: Image.Image) -> np.ndarray:
        pixels = np.asarray(picture.resize((32, 32))).reshape(-1, 3)
        counts, _ = np.histogramdd(pixels, self.config.bins, [(0, 256)] * 3)
        return counts.ravel() / len(pixels)
