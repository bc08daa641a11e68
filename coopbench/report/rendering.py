"""`render`: the leaderboard of run folders, in any format."""

from typing import Literal, get_args

from ..analysis.measuring import Measurer
from ..analysis.ranking import rank
from ..analysis.results import Leaderboard
from ..analysis.tally import Tally
from ..contracts.errors import unknown
from ..records.folder import Location
from ..registry import Registry
from .sections import sections
from .spreadsheet import csv_line
from .text import markdown, plain

Format = Literal["table", "json", "csv", "md", "html"]


def render(
    *folders: Location,
    format: Format = "table",
    brief: bool = False,
    analyses: bool = False,
    embedder: str | None = None,
    registry: Registry | None = None,
) -> str:
    """What `coopbench leaderboard` prints. `brief` keeps table and md to the ranks and headline metrics."""
    if format not in get_args(Format):
        raise unknown("format", format, get_args(Format))
    registry = registry or Registry()
    tally = Tally(folders, Measurer(registry.metrics))
    results = rank(tally, analyses or format == "html", embedder, registry)
    if format == "html":
        from .page import page

        return page(results, tally, registry)
    if format == "json":
        return results.model_dump_json(indent=1) + "\n"
    if format == "csv":
        return _csv(results)
    return (markdown if format == "md" else plain)(sections(results, brief))


def _csv(results: Leaderboard) -> str:
    rows = results.rows()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_line(columns) + "".join(csv_line(map(row.get, columns)) for row in rows)
