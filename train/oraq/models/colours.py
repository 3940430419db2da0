"""From uint8 pixels to a backbone's input, on the device: colour jitter, then normalisation."""

import torch
from torch import Tensor, nn

from oraq.models.layers import lowered
from oraq.tensors import Images
from oraq_data.images import IMAGENET_STATISTICS

LUMA = (0.299, 0.587, 0.114)


def unpadded(sizes: Tensor, padded: torch.Size, grid: torch.Size) -> tuple[Tensor, Tensor]:
    """Which rows [B, h] and columns [B, w] of a grid over the padded images show the image."""
    rows, columns = (
        torch.arange(cells, device=sizes.device) * pixels < sizes[:, axis, None] * cells
        for cells, pixels, axis in zip(grid, padded, (1, 0), strict=True)
    )
    return rows, columns


class Colours(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        mean, deviation = 255 * torch.tensor(IMAGENET_STATISTICS)
        self.register_buffer("mean", mean[:, None, None], persistent=False)
        self.register_buffer("deviation", deviation[:, None, None], persistent=False)

    def forward(self, images: Images) -> Tensor:
        """[B, 3, height, width], zero where padded."""
        # Whole colour planes are several times quicker to work on than interleaved pixels.
        x = images.pixels.permute(0, 3, 1, 2).to(
            torch.float32, memory_format=torch.contiguous_format
        )
        if images.sizes is None:
            return lowered((x - self.mean) / self.deviation)
        rows, columns = unpadded(images.sizes, x.shape[2:], x.shape[2:])
        inside = (rows[:, None, :, None] & columns[:, None, None, :]).float()
        if images.jitter is not None:
            area = (images.sizes[:, 0] * images.sizes[:, 1])[:, None, None, None]
            for weights in images.jitter[..., None, None, None].unbind(1):
                own, of_grey, of_mean = weights.unbind(1)
                red, green, blue = x.split(1, dim=1)
                grey = (red * LUMA[0]).add_(green, alpha=LUMA[1]).add_(blue, alpha=LUMA[2])
                mean = (grey * inside).sum(dim=(2, 3), keepdim=True) / area
                x = torch.addcmul(grey.mul_(of_grey).add_(of_mean * mean), x, own).clamp_(0, 255)
        return lowered(x.sub_(self.mean).mul_(inside / self.deviation))
