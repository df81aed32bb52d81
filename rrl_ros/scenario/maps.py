"""Reads a Nav2 map, or makes an open floor."""

import math
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from rrl_ros.documents import Document, Share
from rrl_ros.errors import InputError, Location
from rrl_ros.files import beside
from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.floor import Floor

CELL_LIMIT = 16_000_000
OPEN_MARGIN = 3.0

_FINEST, _COARSEST = 0.025, 0.05
_CELLS_WORTH_REFINING = 400_000


class MapFile(BaseModel):
    """Other tools add keys of their own, which Nav2 ignores too."""

    model_config = ConfigDict(allow_inf_nan=False)

    image: str
    resolution: float = Field(ge=0.001, le=1)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map(path: Path) -> Floor:
    document = Document(path)
    spec = document.read(MapFile)
    if spec.free_thresh > spec.occupied_thresh:
        raise InputError("free_thresh is above occupied_thresh", document.at("free_thresh"))
    occupancy = _read_occupancy(beside(path, spec.image), spec, document.at("image"))
    occupancy = occupancy[::-1].T  # an image's first row is the map's top
    # Split the cells, so that the middle of a narrow doorway falls on one.
    affordable = min(spec.resolution / _FINEST, math.sqrt(_CELLS_WORTH_REFINING / occupancy.size))
    split = max(math.ceil(spec.resolution / _COARSEST - 1e-6), math.floor(affordable + 1e-6))
    _check_size(occupancy.size * split**2, document.at("resolution"))
    walls, free = (
        grid.repeat(split, axis=0).repeat(split, axis=1)
        for grid in (occupancy > spec.occupied_thresh, occupancy < spec.free_thresh)
    )
    return Floor(Pose(*spec.origin), spec.resolution / split, walls, free)


def _read_occupancy(path: Path, spec: MapFile, at: Location) -> Floats:
    """From 0 to 1, and NaN where the image itself says unknown."""
    try:
        with Image.open(path) as image:
            _check_size(image.width * image.height, at)
            deep = image.mode.startswith("I")
            pixels = np.asarray(image if deep else image.convert("RGBA"), np.float32)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        if isinstance(error, InputError):
            raise
        cause = getattr(error, "strerror", None) or "it is no image, or is damaged or too large"
        raise InputError(f"cannot read the image {path}: {cause}", at) from None
    shade = pixels / 257 if deep else pixels[..., :3].mean(axis=-1)
    if spec.mode == "raw":
        return np.where(shade <= 100, shade / 100, np.nan)
    occupancy = shade.astype(float) / 255 if spec.negate else 1 - shade.astype(float) / 255
    return occupancy if deep else np.where(pixels[..., 3] == 255, occupancy, np.nan)


def open_floor(points: Floats, at: Location) -> Floor:
    low, high = (
        np.floor(points.min(axis=0) - OPEN_MARGIN),
        np.ceil(points.max(axis=0) + OPEN_MARGIN),
    )
    shape = np.rint((high - low) / _COARSEST).astype(int).tolist()
    _check_size(math.prod(shape), at)
    return Floor(
        Pose(*low.tolist()), _COARSEST, np.zeros(shape, np.bool_), np.ones(shape, np.bool_)
    )


def _check_size(cells: int, at: Location) -> None:
    if cells > CELL_LIMIT:
        raise InputError(f"the floor has {cells:,} cells; the limit is {CELL_LIMIT:,}", at)
