"""What a marker looks like."""

import cv2
import numpy as np
from numpy.typing import NDArray

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000)
CELLS = 6
"""Across a marker, with its black border."""
WITH_MARGIN = 1.25
"""The side of a picture, over that of its black square."""

Pixels = NDArray[np.uint8]


def picture(marker: int, side: int = 32 * CELLS) -> Pixels:
    """With its white margin. `side` is the black square's, in pixels."""
    square = cv2.aruco.generateImageMarker(DICTIONARY, marker, side)
    return np.pad(square, round(side * (WITH_MARGIN - 1) / 2), constant_values=255)
