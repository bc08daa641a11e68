"""What is measured in finished episodes: metrics for the boards, and analyses for the report."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from ..format.record import Record
from ..frozen import Frozen

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Value = float | tuple[float, float] | None
Embed = Callable[[Sequence[str]], Mapping[str, "NDArray[np.float32]"]]
"""From words to their vectors. A word that the embedder does not know is left out."""


@dataclass(frozen=True)
class Metric:
    """A figure on the boards. It is measured whenever a folder is read, so it can change at any time.

    `measure` returns a number, which is averaged; a `(numerator, denominator)` pair, each of which is summed
    before dividing; or None, for an episode that does not count. A mapping of those splits the metric:
    each part is shown as `name.part`, and their pool as `name`.
    """

    name: str
    measure: Callable[[Record], Value | Mapping[str, Value]]
    _: KW_ONLY
    game: str | None = None
    """`NAME` measures all versions of a game, `NAME@VERSION` one of them, and None every game, or its own `Game`."""
    summary: str = ""


class Table(Frozen):
    """Rows under named columns. Text is shown as text, and None as a dash."""

    title: str
    caption: str = ""
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float | None, ...], ...]


class Plot(Frozen):
    """Plotly figures as plain JSON, each `{"data": ..., "layout": ...}`. The reader picks one by its key."""

    title: str
    caption: str = ""
    figures: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Tables and plots about the episodes of one protocol."""

    name: str
    game: str = ""
    """`NAME` for all versions of a game, or `NAME@VERSION` for one. One in `Game.analyses` needs none."""
    analyse: Callable[[Iterable[Record], Embed], Iterable[Table | Plot]]
    """The records can be iterated more than once. The vectors come from `--embedder`, with length 1."""
    summary: str = ""
    across: tuple[str, ...] = ()
    """Settings that the analysis compares itself: it gets together the protocols that differ only in them."""


@dataclass(frozen=True, kw_only=True)
class Embedder:
    """Serves `--embedder NAME/MODEL`."""

    name: str
    summary: str
    connect: Callable[[str], Embed]
    prefixes: Callable[[], Collection[str]] | None = None
    """Further names that it serves, as for a `Backend`."""
    default: str | None = None
    """The MODEL to use without `--embedder`, if it needs no key, extra or download."""
    cached: bool = True
    """Whether to keep its vectors on disk."""
