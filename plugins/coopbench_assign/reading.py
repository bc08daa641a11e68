"""From a reply to a proposal, an answer to one, or a pass."""

import re

from coopbench import Illegal, read_answer

from .grid import PAPERS, REVIEWERS, SIZE
from .prompts import FORM
from .view import PASS, Proposal

_ROWS = {name.casefold(): number for number, name in enumerate(REVIEWERS)}
_COLUMNS = {name.casefold(): number for number, name in enumerate(PAPERS)}
_JOINTS = {"i", "propose", "proposal", "to", "on", "for", "gets", "with", "and"}


def read_move(may_propose: bool, reply: str) -> Proposal | str:
    """A whole assignment, or a pass."""
    pairs = read_answer(reply, _pairs, f'"propose" and all {SIZE} pairs, as in {FORM}; or "{PASS}"')
    if not pairs:
        return PASS
    if not may_propose:
        raise Illegal("You have no proposal left.")
    for names, named in (REVIEWERS, [row for row, _ in pairs]), (PAPERS, [column for _, column in pairs]):
        counts = {name: named.count(place) for place, name in enumerate(names)}
        faults = [f"{name} {count} times" for name, count in counts.items() if count != 1]
        if faults:
            raise Illegal(f"A proposal names each reviewer and each paper once. Yours names {', '.join(faults)}.")
    return Proposal(tuple(column for _, column in sorted(pairs)))


def _pairs(text: str) -> tuple[tuple[int, int], ...] | None:
    """A text of nothing but pairs, in either order and with any marks between them. A pass has none."""
    words = [word for word in re.findall(r"\w+", text.casefold()) if word not in _JOINTS]
    if words == [PASS]:
        return ()
    if not words or len(words) % 2 or "?" in text:
        return None
    pairs = []
    for both in zip(words[::2], words[1::2], strict=True):
        reviewer, paper = both if both[0] in _ROWS else reversed(both)
        if reviewer not in _ROWS or paper not in _COLUMNS:
            return None
        pairs.append((_ROWS[reviewer], _COLUMNS[paper]))
    return tuple(pairs)
