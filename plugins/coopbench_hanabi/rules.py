"""The rules: the seats play, discard or hint in turn. What each move does is in `table.py`."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from random import Random
from typing import Literal

from pydantic import Field

import coopbench
from coopbench import Forfeit, Frozen, Instance, Play, ask, lenient

from .prompts import SeatView
from .table import DECK, PERFECT, TOKENS, Card, Move, Table, Turn, hand_size
from .wording import read_move

KEPT_ANSWERS = 6


class Settings(coopbench.Settings):
    """The defaults are the usual game for two, but for the score after the last life."""

    players: int = Field(default=2, ge=2, le=5, description="seats")
    keep_fireworks: bool = Field(default=True, description="whether the fireworks still score after the last life")
    deductions: bool = Field(default=False, description="whether prompts list what each card can still be")
    recent_moves: int = Field(default=8, ge=5, le=200, description="how many of the latest moves a prompt shows")


class Deal(Instance):
    """The deck from the top, of which each seat in order takes its whole hand; and who begins."""

    deck: tuple[Card, ...]
    first: int
    settings: Settings


class Conduct(Frozen):
    """How one seat spent its turns. A misplay is not among the `plays`."""

    plays: int
    misplays: int
    discards: int
    needed_discards: int
    hints: int


class Outcome(coopbench.Outcome):
    """`progress` has the cards on the fireworks after each turn, and `heights` each firework at the end."""

    ending: Literal["perfect", "out_of_cards", "out_of_lives", "forfeit"]
    fireworks: int
    heights: tuple[int, ...]
    progress: tuple[int, ...]
    last_round: tuple[Turn, ...]
    seats: tuple[Conduct, ...]

    def describe(self) -> str:
        why = {
            "perfect": "Every firework is complete",
            "out_of_cards": "The cards ran out",
            "out_of_lives": "The last life was lost",
            "forfeit": "A player ran out of tries at a legal move",
        }
        return f"{why[self.ending]}. The team played {self.fireworks} of the {PERFECT} cards."


def deal(settings: Settings, rng: Random) -> Deal:
    return Deal(deck=tuple(rng.sample(DECK, len(DECK))), first=rng.randrange(settings.players), settings=settings)


def play(deal: Deal) -> Play[Outcome]:
    """Take turns until the game is over. A forfeit ends it as the last life does."""
    table = Table(deal.deck, deal.settings.players, deal.first)
    view = partial(view_of, table, deal.settings)
    while not table.is_over:
        moves = table.legal_moves()
        read = lenient(partial(read_move, moves))
        try:
            move = yield from ask(table.seat, view(table.seat, moves), read, meanwhile=view)
        except Forfeit:
            break
        table.make(move)
    return outcome_of(table, deal.settings)


def outcome_of(table: Table, settings: Settings) -> Outcome:
    """Of a game that has ended. A table that is not over was left by a forfeit."""
    ending = _ending(table)
    scores = settings.keep_fireworks or ending in ("perfect", "out_of_cards")
    return Outcome(
        ending=ending,
        score=table.points / PERFECT if scores else 0,
        fireworks=table.points,
        heights=table.heights,
        progress=tuple(accumulate(int(turn.has_scored) for turn in table.turns)),
        last_round=tuple(table.turns[-len(table.hands) :]),
        seats=tuple(_conduct(table, seat) for seat in range(settings.players)),
    )


def view_of(table: Table, settings: Settings, seat: int, moves: dict[str, Move] | None = None) -> SeatView:
    """All of the table but the deck and the seat's own cards. A seat that waits has no `moves`."""
    turns = table.turns
    return SeatView(
        seat=seat,
        to_move=table.seat,
        turn=len(turns) + 1,
        hands=tuple(() if holder == seat else tuple(hand) for holder, hand in enumerate(table.hands)),
        told=tuple(map(tuple, table.told)),
        fireworks=table.heights,
        discards=table.discards,
        tokens=table.tokens,
        lives=table.lives,
        deck=len(table.deck),
        last_turns=table.last_turns,
        turns=_remembered(turns, settings.recent_moves),
        moves=tuple(moves or ()),
        keep_fireworks=settings.keep_fireworks,
        deductions=settings.deductions,
    )


def _remembered(turns: Sequence[Turn], recent: int) -> tuple[Turn, ...]:
    """The latest turns, and before them the best evidence of what a partner means, each with the move that led to it.

    That is every misplay, and the last few unproved plays that answered a hint.
    """
    unproved = [place for place, turn in enumerate(turns) if turn.unproved]
    misplays = [place for place in unproved if turns[place].failed]
    answers = [place for place in unproved if place and turns[place - 1].move.kind == "hint"][-KEPT_ANSWERS:]
    kept = {place - step for place in misplays + answers for step in (0, 1)}
    earlier = [turns[place] for place in sorted(kept) if 0 <= place < len(turns) - recent]
    return (*earlier, *turns[-recent:])


def most_turns(settings: Settings) -> int:
    """The most turns that one seat can have: each card drawn allows one hint, and so does each first token."""
    drawn = len(DECK) - settings.players * hand_size(settings.players)
    return (2 * drawn + TOKENS) // settings.players + 2


def _ending(table: Table) -> Literal["perfect", "out_of_cards", "out_of_lives", "forfeit"]:
    if not table.is_over:
        return "forfeit"
    if not table.lives:
        return "out_of_lives"
    return "perfect" if table.points == PERFECT else "out_of_cards"


def _conduct(table: Table, seat: int) -> Conduct:
    kinds = ["misplay" if turn.failed else turn.move.kind for turn in table.turns if turn.seat == seat]
    return Conduct(
        plays=kinds.count("play"),
        misplays=kinds.count("misplay"),
        discards=kinds.count("discard"),
        needed_discards=table.needed_discards[seat],
        hints=kinds.count("hint"),
    )
