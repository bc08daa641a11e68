"""One game's words in three dimensions, with labels that do not overprint as it is first seen."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .mirroring import Vectors

THEME_COLOURS = ("#3ca951", "#e377c2", "#a463f2", "#00a6b8", "#9c6b4e")
WORDS_A_THEME = 5
AXES = "xyz"
DECIMALS = 3

EYE = (0.3, -0.4, 1.9)
"""Nearly straight down the third component, where the words lie farthest apart."""
VIEW = {
    "camera": {
        "eye": dict(zip(AXES, EYE, strict=True)),
        "up": {"x": 0, "y": 1, "z": 0},
        "projection": {"type": "orthographic"},
    },
    "aspectmode": "manual",
    "aspectratio": dict.fromkeys(AXES, 1.3),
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


def figure(
    players: tuple[str, ...], words: Sequence[tuple[str, str]], vectors: dict[str, Vectors], won: bool, first_round: int
) -> dict[str, Any]:
    """A path for each player, the words numbered by round and coloured by theme, and the start and match marked."""
    first_said: dict[str, int] = {}
    for number, pair in enumerate(words, first_round):
        for word in pair:
            first_said.setdefault(word, number)
    known = [word for word in first_said if word in vectors]
    matrix = np.array([vectors[word] for word in known])
    place = dict(zip(known, _principal_components(matrix), strict=True))

    def trace(name: str, shown: list[str], **style: Any) -> dict[str, Any]:
        coordinates = {}
        for number, axis in enumerate(AXES):
            coordinates[axis] = [place[word][number] for word in shown]
        return {"type": "scatter3d", "name": name, "text": shown, "hoverinfo": "text+name", **coordinates, **style}

    data = []
    for seat, player in enumerate(players):
        path = [pair[seat] for pair in words if pair[seat] in place]
        data.append(trace(f"{player} (P{seat + 1})", path, mode="lines", line={"width": 4}))
    for (name, members), colour in zip(themes(known, matrix).items(), THEME_COLOURS, strict=False):
        data.append(trace(f"theme: {name}", members, mode="markers", marker={"size": 4, "color": colour}))
    openings = [word for word in words[0] if word in place]
    data.append(trace("start", openings, mode="markers", marker={"size": 8, "symbol": "square-open", "color": "#000"}))
    last_word = words[-1][0]
    if won and last_word in place:
        marker = {"size": 8, "symbol": "diamond-open", "color": "#000"}
        data.append(trace("match", [last_word], mode="markers", marker=marker))

    scene: dict[str, Any] = {}
    for number, axis in enumerate(AXES, 1):
        scene[f"{axis}axis"] = {"title": {"text": f"PC {number}"}, "showticklabels": False}
    numbered = {f"{first_said[word]} {word}": place[word] for word in known}
    layout: dict[str, Any] = {"scene": scene | VIEW | {"annotations": labels(numbered)}, "height": HEIGHT}
    unknown = [f"{word} (round {first_said[word]})" for word in first_said if word not in place]
    if unknown:
        layout["title"] = {"text": f"Not drawn, for want of a vector: {', '.join(unknown)}."}
    return {"data": data, "layout": layout}


def themes(words: list[str], matrix: Vectors) -> dict[str, list[str]]:
    """Ward's clusters, about five words each, named for the word nearest their centre."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(len(THEME_COLOURS), math.ceil(len(words) / WORDS_A_THEME))
    cluster = fcluster(linkage(matrix, "ward"), count, "maxclust")
    named = {}
    for number in np.unique(cluster):
        rows = np.flatnonzero(cluster == number)
        centre = matrix[rows].mean(axis=0)
        nearest = rows[np.argmax(matrix[rows] @ centre)]
        named[words[nearest]] = [words[row] for row in rows]
    return named


def _principal_components(matrix: Vectors) -> list[list[float]]:
    """Each row's coordinates, one for each axis. They are 0 on the axes for which there is no component."""
    left, sizes, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    padded = np.pad(left * sizes, ((0, 0), (0, len(AXES))))
    coordinates: list[list[float]] = padded[:, : len(AXES)].astype(float).round(DECIMALS).tolist()
    return coordinates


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
        at = dict(zip(AXES, point, strict=True))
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
