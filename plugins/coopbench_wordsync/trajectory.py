"""One game's words in three dimensions."""

from typing import Any

import numpy as np

from .strategy import Vectors

THEME_COLOURS = ("#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777")


def figure(
    players: tuple[str, ...], words: list[tuple[str, str]], vectors: dict[str, Vectors], won: bool
) -> dict[str, Any]:
    """A path for each player, the words coloured by theme, and the match marked."""
    known = list(dict.fromkeys(word for pair in words for word in pair if word in vectors))
    matrix = np.array([vectors[word] for word in known])
    left, sizes, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    place = dict(zip(known, np.pad(left * sizes, ((0, 0), (0, 3)))[:, :3].astype(float).round(3).tolist(), strict=True))

    def trace(name: str, shown: list[str], **style: Any) -> dict[str, Any]:
        axes = {axis: [place[word][number] for word in shown] for number, axis in enumerate("xyz")}
        return {"type": "scatter3d", "name": name, "text": shown, "hoverinfo": "text+name", **axes, **style}

    paths = [
        trace(
            f"{player} (seat {seat})",
            [pair[seat] for pair in words if pair[seat] in place],
            mode="lines",
            line={"width": 4},
        )
        for seat, player in enumerate(players)
    ]
    groups = [
        trace(f"theme: {name}", members, mode="markers+text", marker={"size": 4, "color": colour})
        for (name, members), colour in zip(themes(known, matrix).items(), THEME_COLOURS, strict=False)
    ]
    marker = {"size": 8, "symbol": "diamond-open", "color": "#000"}
    match = [trace("match", [words[-1][0]], mode="markers", marker=marker)] if won and words[-1][0] in place else []
    scene = {
        f"{axis}axis": {"title": {"text": f"PC {number}"}, "showticklabels": False}
        for number, axis in enumerate("xyz", 1)
    }
    return {
        "data": [*paths, *groups, *match],
        "layout": {"scene": scene | {"aspectmode": "cube"}, "height": 560, "margin": {"l": 0, "t": 0, "b": 0}},
    }


def themes(words: list[str], matrix: Vectors) -> dict[str, list[str]]:
    """Ward's clusters, about five words each, named for the word nearest their centre."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(len(THEME_COLOURS), -(-len(words) // 5))
    cluster = fcluster(linkage(matrix, "ward"), count, "maxclust")
    groups = [np.flatnonzero(cluster == number) for number in np.unique(cluster)]
    return {
        words[rows[np.argmax(matrix[rows] @ matrix[rows].mean(axis=0))]]: [words[row] for row in rows]
        for rows in groups
    }
