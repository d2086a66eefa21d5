"""Why is an image's entropy slower in PyTorch on the GPU than in NumPy?"""

import numpy as np
import torch
from numpy.typing import NDArray

import gpubench


def make_image(pixels: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).integers(256, size=pixels, dtype="u1").astype("f4")


def entropy_numpy(image: NDArray[np.float32]) -> float:
    counts = np.histogram(image, bins=256, range=(0, 256))[0]
    shares = counts[counts > 0] / image.size
    return float(-(shares * np.log2(shares)).sum())


def entropy_torch(image: torch.Tensor) -> float:
    counts = torch.histc(image, bins=256, min=0, max=256)
    shares = counts[counts > 0] / image.numel()
    return float(-(shares * shares.log2()).sum())


result = gpubench.race(
    make_image, cpu=entropy_numpy, gpu=entropy_torch, arrays="torch", sizes="1e1..1e8"
)
print(result.answer)
