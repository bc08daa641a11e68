"""From a reply to a move, in any of the usual ways to say one."""

import re
from collections.abc import Mapping

from coopbench import Illegal, read_answer

from .cards import COLOURS, Move

_SEAT = r"(?:p|player )(?P<seat>\d)"
_TRAIT = rf"(?:(?:rank |number )?(?P<rank>\d)'?s?|(?:colou?r )?(?P<colour>{'|'.join(COLOURS)})s?)"
# Not "play my 2", which may mean a card of that rank.
_CARD = re.compile(r"(play|discard)(?: (?:from )?(?:my |the )?(?:card in slot|slot|card))? #?(\d)")
_HINTS = (
    re.compile(rf"hint (?:to )?{_SEAT} (?:about )?{_TRAIT}"),
    re.compile(rf"hint {_TRAIT}(?: (?:to |for )?{_SEAT})?"),
)


def read_move(moves: Mapping[str, Move], reply: str) -> Move:
    """One of the legal `moves`, which are by their words."""
    if reply in moves:  # as bots and tapped cards reply
        return moves[reply]
    legal = ", ".join(moves)
    seats = {move.to for move in moves.values() if move.kind == "hint"}
    move = read_answer(reply, lambda text: _move(text, seats), f"exactly one of these: {legal}")
    if move not in moves.values():
        raise Illegal(f"That is not a legal move now. These are: {legal}.")
    return move


def _move(text: str, seats: set[int]) -> Move | None:
    """A hint needs no seat where only one can be hinted."""
    if "\n" in text:
        return None
    words = re.sub(r"[\s*_`\"“”,:]+", " ", text.lower()).strip(" '‘<>[]$.!")
    card = _CARD.fullmatch(words)
    if card:
        return Move("play" if card[1] == "play" else "discard", int(card[2]) - 1)
    hint = next(filter(None, (form.fullmatch(words) for form in _HINTS)), None)
    if hint is None or not (hint["seat"] or len(seats) == 1):
        return None
    return Move("hint", to=int(hint["seat"]) - 1 if hint["seat"] else min(seats), trait=hint["rank"] or hint["colour"])
