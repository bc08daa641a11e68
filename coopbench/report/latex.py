"""The ranks as LaTeX tables, to `\\input` into a paper. They need no package, and look best with booktabs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ..contracts.metrics import Table
from ..scoring.boards import Board, Leaderboard, Overall
from ..text import printable
from . import tables
from .tables import MEANINGS
from .wording import board_headings, overall_heading, parts_of, real_models, shown

LONGEST_ON_A_LINE = 24
MOST_BESIDE_A_WIDE_NAME = 8
"""Columns."""
RULES = "".join(rf"\providecommand{{\{rule}}}{{\hline}}" for rule in ("toprule", "midrule", "bottomrule"))
ABOUT = (
    "Scores run from 0 to 1, and higher is better. Rank is the range of places that paired tests allow, at 95% over "
    "all pairs (Holm's method)."
)
DEFINED = MEANINGS.keys() - {"Rank", "Score", "95% interval"}
"""The columns that a caption defines, besides those in `ABOUT`."""
COMMON_REFERENCES = {
    "bot/routine": "is the baseline, which does not adapt to its partner",
    "bot/adaptive": "adapts by watching its partner",
}
"""For those that each game describes in its own words."""
_SPECIAL = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\ldots{}",
    "\N{EN DASH}": "--",
    # After a line's end, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_MINUS = re.compile(r"(?<![^ (])-(?=\d)")
"""Not a hyphen, as in the name of a model."""
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u030a": "r", "\u0327": "c"}


def latex(results: Leaderboard) -> str:
    parts = [RULES]
    for overall in results.overall:
        heading, by_category = overall_heading(overall), tables.parts(overall)
        boards = [board for board in results.boards if board.protocol in overall.protocols.values()]
        parts.append(_ranks(overall, tables.overall_standings(overall), f"{heading}: the mean over games", boards))
        sentences = [f"{heading}: the score in each game, from 0 to 1.", *_games(boards), *_references(overall, boards)]
        parts.append(_table(tables.by_game(overall), " ".join(sentences)))
        if by_category.rows:
            parts.append(_table(by_category, f"{heading}, by category. Scores run from 0 to 1. {by_category.caption}"))
        parts += _controls(overall, heading)
    for board, heading in zip(results.boards, board_headings(results.boards), strict=True):
        title = f"{heading} (version {board.terms.version}, configuration {board.protocol})"
        parts += [_ranks(board, tables.standings(board), title, [board]), *_controls(board, heading)]
        if board.is_cross_play:
            matrix = tables.cross_play(board)
            parts.append(_table(matrix, " ".join([f"{title}.", *_games([board]), matrix.caption, *real_models(board)])))
    parts += (_table(each, f"{each.title}. {each.caption}") for each in tables.by_setting(results.boards))
    return "\n\n".join(parts) + "\n"


def _ranks(ranked: Board | Overall, table: Table, title: str, boards: Sequence[Board]) -> str:
    """Its caption defines all that it shows. `boards` are those that it is made of."""
    sample = [note for note in ranked.notes if note.startswith(("Partial:", "Refused:"))]
    columns = [f"{column}: {MEANINGS[column]}." for column in table.columns if column in DEFINED]
    games = _games(boards) if isinstance(ranked, Board) else [f"The games: {', '.join(ranked.protocols)}."]
    sentences = [f"{title}.", *games, ABOUT, *columns, *_references(ranked, boards), *sample]
    return _table(table, " ".join([*sentences, *real_models(ranked)]))


def _games(boards: Sequence[Board]) -> list[str]:
    return list({board.game: f"{board.game}: {board.summary}" for board in boards if board.summary}.values())


def _references(ranked: Board | Overall, boards: Sequence[Board]) -> Iterator[str]:
    if ranked.panel:
        yield "Partners are drawn from a fixed pool, and every player meets the same ones."
    if ranked.references:
        yield "The last rows are unranked reference bots (ref.):"
    for name in (each.name for each in ranked.references):
        summaries = {each.summary for board in boards for each in board.references if each.name == name}
        yield f"{name} {summaries.pop() if len(summaries) == 1 else COMMON_REFERENCES.get(name, 'differs by game')}."


def _controls(table: Board | Overall, heading: str) -> Iterator[str]:
    if tables.has_controls(table):
        meanings = " ".join(f"{column} is {MEANINGS[column]}." for column in ("Told", "Self"))
        yield _table(tables.controls(table), f"{heading}. {meanings} Intervals are 95%.")


def _table(table: Table, caption: str) -> str:
    share = 0.28 if len(table.columns) <= MOST_BESIDE_A_WIDE_NAME else 0.2
    rows = [[_name(shown(row[0]), share), *(_number(shown(cell)) for cell in row[1:])] for row in table.rows]
    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_escaped(caption)}}}",
        r"\smallskip",
        rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}",
        r"\toprule",
        " & ".join(map(_escaped, table.columns)) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _name(name: str, share: float) -> str:
    """A long one takes several lines, in that share of the page's width."""
    if len(name) <= LONGEST_ON_A_LINE:
        return _escaped(name)
    breakable = r"\allowbreak{}".join(map(_escaped, parts_of(name)))
    return rf"\parbox[t]{{{share}\textwidth}}{{\raggedright\hangindent=1em {breakable}\strut}}"


def _number(text: str) -> str:
    """A dash between an interval's ends would be lost beside a minus sign."""
    between = ", " if "(" in text else "--"
    return "--" if text == "-" else _MINUS.sub("$-$", _escaped(text)).replace(" to ", between)


def _escaped(text: str) -> str:
    return "".join(_characters(printable(text).replace("\n", " ")))


def _characters(text: str) -> Iterator[str]:
    """Any that pdfLaTeX would stop at are given by their code."""
    for char in text:
        parts = unicodedata.normalize("NFD", char)
        letter, marks = parts[0], parts[1:]
        if char in _SPECIAL or char.isascii():
            yield _SPECIAL.get(char, char)
        elif letter.isascii() and letter.isalpha() and marks in _ACCENTS:
            yield f"\\{_ACCENTS[marks]}{{{letter}}}"
        else:
            yield f"(U+{ord(char):04X})"
