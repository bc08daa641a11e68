"""One game's words in three dimensions."""

import math
from typing import Any

import numpy as np

from .labels import HEIGHT, VIEW, labels
from .strategy import Vectors

THEME_COLOURS = ("#3ca951", "#e377c2", "#a463f2", "#00a6b8", "#9c6b4e")
WORDS_A_THEME = 5
AXES = "xyz"
DECIMALS = 3


def figure(
    players: tuple[str, ...], words: list[tuple[str, str]], vectors: dict[str, Vectors], won: bool, first_round: int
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
