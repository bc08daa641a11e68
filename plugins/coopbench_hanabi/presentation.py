"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from coopbench import Line, Mark, Screen, Step

from .prompts import SeatView
from .rules import Deal, Outcome, Settings
from .screens import fireworks, whole_table
from .table import LIVES, PERFECT, TOKENS, Cards, Move, Table, Turn, allowed_by, chance_among, name, unseen
from .wording import hint_in_short, narrated

LONG_SHOT = 0.5


def instructions(settings: Settings) -> str:
    loss = "the game ends" if settings.keep_fireworks else "the game ends, and scores nothing"
    return f"""\
You build five fireworks together, one of each colour, by playing cards in order from 1 to 5. The catch is that you \
see everyone’s cards but your own.

On your turn, tap a card, and do one of three things:
• Give a hint. Choose a colour or a number, and that player is shown all their cards that have it. It costs one of \
your team’s {TOKENS} hints.
• Play one of your cards. If it is the next of its colour, it joins the firework, and a 5 wins back a hint. If not, \
the card is lost, and so is one of {LIVES} lives.
• Discard one of your cards, which wins back a hint. You cannot while you have all {TOKENS}.

Your oldest card is on the left. When one goes, those after it move left, and a new one is drawn on the right. Each \
colour has three 1s, one 5 and two of the rest, so take care what you discard.

You cannot talk, and have agreed on nothing. A partner may be a person, an AI model or a simple program. Some play \
only what hints prove. Others take a hint that proves nothing playable as a signal to play a card, by a rule of \
their own: it need not be a card that the hint points to, and the rule may differ for colours and numbers. They give \
you hints by the same rule, though some of their hints only inform. So watch what they do. One who is told nothing \
for long may play a card blind.

When the last life is lost, {loss}. When the deck runs out, everyone has one more turn. Your score is the number of \
cards on the fireworks, out of {PERFECT}."""


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    lost = " A game that is lost scores nothing." if outcome.fireworks and not outcome.score else ""
    last_round = [narrated(turn, seat, len(view.hands)) for turn in outcome.last_round]
    return Screen(
        title=f"The game is over: {outcome.fireworks} of {PERFECT} cards",
        text="\n".join([*last_round, outcome.describe() + (lost or " That share is your score.")]),
        groups=(fireworks(outcome.heights),),
    )


class Moment(NamedTuple):
    """A move, as it was judged."""

    turn: Turn
    chance: float
    """For a play, that its card would fit, by its hints and the cards in its holder's sight."""
    is_needed: bool
    mark: Mark | None
    answers: int | None
    """The number of the turn whose hint it misread."""
    lives: int
    draw: Callable[[], Screen]
    """The hands as they were when it was made, and the rest of the table after it."""


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    played = list(moments(deal, [step.move for step in steps]))
    misread = {moment.answers for moment in played}
    for moment in played:
        number = moment.turn.number
        mark = "unclear" if number in misread else moment.mark
        yield Line(_text(moment), number, mark=mark, lost=not moment.lives, table=moment.draw)


def moments(deal: Deal, moves: Sequence[Move]) -> Iterator[Moment]:
    """Play the moves again, and judge each by what its seat could see."""
    table = Table(deal.deck, deal.settings.players, deal.first)
    for move in moves:
        hands, told = tuple(map(tuple, table.hands)), tuple(map(tuple, table.told))
        chance = _chance(table, move.slot, table.outlook.playable) if move.kind == "play" else 0
        is_needed = table.loses_a_needed_card(move)
        hint = _hint_behind(table, move, chance)
        is_blunder = _is_blunder(table, move, chance, hint)
        table.make(move)
        turn = table.turns[-1]
        answers = hint if turn.failed and not is_blunder else None
        mark: Mark | None = "blunder" if is_blunder else "misread" if answers else None
        supplies = table.tokens, table.lives, len(table.deck)
        draw = partial(whole_table, turn, hands, told, table.heights, table.discards, supplies)
        yield Moment(turn, chance, is_needed, mark, answers, table.lives, draw)


def _chance(table: Table, slot: int, among: Cards) -> float:
    """That a card of the seat to move is one of these, by its hints and the cards in that seat's sight."""
    in_sight = [hand for seat, hand in enumerate(table.hands) if seat != table.seat]
    copies, possible = unseen(table.outlook, in_sight)
    return chance_among(allowed_by(table.told[table.seat][slot]) & possible, among, copies)


def _hint_behind(table: Table, move: Move, chance: float) -> int | None:
    """The hint that a play answers: the last since the seat moved; or, for a long shot, the last to name the card."""
    if move.kind != "play":
        return None
    since = takewhile(lambda turn: turn.seat != table.seat, reversed(table.turns))
    fresh = [turn.number for turn in since if turn.move.kind == "hint" and turn.move.to == table.seat]
    earlier = [number for _, number in table.told[table.seat][move.slot].traits if chance < LONG_SHOT]
    return max(fresh or earlier, default=None)


def _is_blunder(table: Table, move: Move, chance: float, hint: int | None) -> bool:
    """Playing a card that cannot fit, or a long shot that no hint has led to; or needlessly giving up a last copy.

    Once the deck is empty, a long shot has little to lose.
    """
    if move.kind == "play":
        return chance == 0 or (hint is None and chance < LONG_SHOT and bool(table.deck))
    if not table.loses_a_needed_card(move):
        return False
    are_last = [_chance(table, slot, table.outlook.last) == 1 for slot in range(len(table.hands[table.seat]))]
    return are_last[move.slot] and not all(are_last)


def _text(moment: Moment) -> str:
    turn, move = moment.turn, moment.turn.move
    if move.kind == "hint":
        return f"hinted {name(move.to)} {hint_in_short(turn)}"
    card = f"slot {move.slot + 1}, {turn.card}"
    if move.kind == "discard":
        return f"discarded {card}{', the last that was left' * moment.is_needed}"
    odds = "" if moment.chance == 1 else f", which was {moment.chance:.0%} likely to fit"
    if not turn.failed:
        return f"played {card}{odds}"
    odds = odds if moment.chance else ", which it could see would not fit"
    return f"misplayed {card}{odds}, and lost {'a' if moment.lives else 'the last'} life"
