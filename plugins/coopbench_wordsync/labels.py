"""Placing the words of a trajectory so that they do not overprint, as it is first seen."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

EYE = (0.3, -0.4, 1.9)
"""Nearly straight down the third component, where the words lie farthest apart."""
VIEW = {
    "camera": {
        "eye": dict(zip("xyz", EYE, strict=True)),
        "up": {"x": 0, "y": 1, "z": 0},
        "projection": {"type": "orthographic"},
    },
    "aspectmode": "manual",
    "aspectratio": dict.fromkeys("xyz", 1.3),
}
HEIGHT = 480
CUBE = 260
"""About how many pixels the plot's side takes; the sizes below are in pixels too."""
LETTER, LINE = 7, 16
REACH = 160
"""Labels end so near to the middle, so that a phone shows them whole."""
OFFSETS = [
    (round(1.6 * reach * math.cos(turn * math.pi / 6)), round(reach * math.sin(turn * math.pi / 6)))
    for reach in range(18, 130, 14)
    for turn in (9, 3, 10, 8, 2, 4, 11, 7, 1, 5, 0, 6)
]
"""Where a label may stand from its point, the nearest first."""


def labels(points: Mapping[str, Sequence[float]]) -> list[dict[str, Any]]:
    """Plotly annotations, each at the nearest place that is clear of the points and of the labels before it."""
    seen = _on_screen(np.array(list(points.values())))
    taken = [(x, y, LETTER) for x, y in seen]
    annotations = []
    for (text, point), (x, y) in zip(points.items(), seen, strict=True):
        width = LETTER * len(text)
        inside = [(across, down) for across, down in OFFSETS if abs(x + across) + width / 2 <= REACH] or OFFSETS
        clear = ((across, down) for across, down in inside if _is_clear(x + across, y + down, width, taken))
        across, down = next(clear, inside[0])
        taken.append((x + across, y + down, width))
        at = dict(zip("xyz", point, strict=True))
        annotations.append({"text": text, **at, "ax": across, "ay": down, "arrowwidth": 0.6, "arrowhead": 0})
    return annotations


def _is_clear(x: float, y: float, width: float, taken: Sequence[tuple[float, float, int]]) -> bool:
    return all(abs(y - top) >= LINE or abs(x - middle) >= (width + size) / 2 for middle, top, size in taken)


def _on_screen(points: "np.ndarray[Any, Any]") -> list[list[float]]:
    """Rightwards and downwards from the middle, once each axis is stretched to the side of the cube."""
    right = np.cross((0, 1, 0), EYE)
    down = np.cross(right, EYE)
    in_cube = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) - 0.5
    directions = np.array([each / np.linalg.norm(each) for each in (right, down)])
    pixels: list[list[float]] = (CUBE * in_cube @ directions.T).tolist()
    return pixels
