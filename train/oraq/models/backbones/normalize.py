"""From uint8 pixels to a backbone's input, on the device: colour jitter, then normalisation."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from oraq.models.layers.position import unpadded_masks
from oraq.structures import Images

LUMA = (0.299, 0.587, 0.114)


class Normalize(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None], persistent=False)
        self.register_buffer("std", 255 * torch.tensor(std)[:, None, None], persistent=False)

    def forward(self, images: Images) -> Tensor:
        """[B, 3, height, width], zero where padded."""
        # Whole colour planes are several times quicker to work on than interleaved pixels.
        planes = images.pixels.permute(0, 3, 1, 2)
        x = planes.to(torch.float32, memory_format=torch.contiguous_format)
        if images.sizes is None:
            return (x - self.mean) / self.std
        rows, columns = unpadded_masks(images.sizes, x.shape[2:], x.shape[2:])
        valid = (rows[:, None, :, None] & columns[:, None, None, :]).float()
        if images.jitter is not None:
            area = (images.sizes[:, 0] * images.sizes[:, 1])[:, None, None, None]
            # Brightness, saturation and contrast each blend a pixel with its grey or the mean grey.
            for weights in images.jitter[..., None, None, None].unbind(1):
                of_pixel, of_grey, of_mean = weights.unbind(1)
                red, green, blue = x.split(1, dim=1)
                grey = (red * LUMA[0]).add_(green, alpha=LUMA[1]).add_(blue, alpha=LUMA[2])
                mean = (grey * valid).sum(dim=(2, 3), keepdim=True) / area
                blend = grey.mul_(of_grey).add_(of_mean * mean)
                x = torch.addcmul(blend, x, of_pixel).clamp_(0, 255)
        return x.sub_(self.mean).mul_(valid / self.std)
