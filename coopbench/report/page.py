"""The report as one HTML file, which opens offline."""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from ..analysis.analyses import Sample
from ..analysis.boards import Leaderboard
from ..analysis.tally import Tally
from ..format.record import Record
from ..registry import Registry
from ..text import printable
from .sections import board_section, overall_section, shown, span
from .transcripts import remark

ASSETS = Path(__file__).parent / "assets"
MOST_TRANSCRIPTS = 200
MOST_CHARACTERS = 2_000_000
"""Both limits are for each game."""


def page(results: Leaderboard, tally: Tally, registry: Registry) -> str:
    """The whole page, with its style, scripts and a sample of transcripts inside it."""
    games, transcripts = [], {}
    for name in dict.fromkeys(board.game for board in results.boards):
        teams = [team for team in tally.teams.values() if tally.protocols[team.protocol].game == name]
        sample = Sample(tally, teams, MOST_TRANSCRIPTS)
        transcripts[name] = list(_transcripts(sample))
        games.append(
            {
                "name": name,
                "summary": next((game.summary for game in registry.games if game.name == name), ""),
                "boards": [(board, board_section(board)) for board in results.boards if board.game == name],
                "findings": [found for found in results.analyses if found.game == name],
                "shown": len(transcripts[name]),
                "total": sample.total,
            }
        )
    plots = any(found.plots for found in results.analyses)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"shown": shown, "span": span, "inert": _inert}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(
        results=results,
        overall=[(each, overall_section(each)) for each in results.overall],
        games=games,
        transcripts=transcripts,
        plotly=_plotly() if plots else "",
        style=(ASSETS / "page.css").read_text("utf-8"),
        script=(ASSETS / "page.js").read_text("utf-8"),
    )


def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def _inert(value: Any) -> Any:
    """Plotly reads some HTML in its labels, links too. Names and words must stay text."""
    if isinstance(value, dict):
        return {key: _inert(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_inert(each) for each in value]
    return html.escape(value, quote=False) if isinstance(value, str) else value


def _transcripts(sample: Sample) -> Iterator[dict[str, Any]]:
    size = 0
    for record in sample:
        yield _transcript(record)
        size += sum(len(move.prompt) + len(move.reply) + len(move.reasoning) for move in record.moves)
        if size > MOST_CHARACTERS:
            return


def _transcript(record: Record) -> dict[str, Any]:
    return {
        "title": f"{', '.join(record.players)}: {record.ending.replace('_', ' ')}, {record.score:.2f} ({record.id})",
        "seats": [
            f"Seat {seat}, {role}: {name}"
            for seat, (role, name) in enumerate(zip(record.terms.roles, record.players, strict=True))
        ],
        "instance": record.instance,
        "moves": [
            [move.seat, *map(printable, (move.prompt, move.reasoning, move.reply)), remark(move)]
            for move in record.moves
        ],
    }
