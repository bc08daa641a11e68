"""Moves, hints and cards in words, for the prompts and the lines of a replay."""

from collections.abc import Iterable
from functools import lru_cache

from .cards import COLOURS, Card, Told, Turn, name
from .deduction import Cards, members


@lru_cache(maxsize=4096)
def happened(turn: Turn, viewer: int) -> str:
    """A past move, as told to one seat."""
    move = turn.move
    who = "you" if turn.seat == viewer else name(turn.seat)
    if move.kind == "hint":
        whom = "you" if move.to == viewer else name(move.to)
        return f"{who} hinted {whom} {hint_in_short(turn)}"
    verb = "MISPLAYED" if turn.failed else f"{move.kind}ed"
    return f"{who} {verb} slot {move.slot + 1}{', unproved' * (turn.unproved and not turn.failed)}: {turn.card}"


def hint_in_short(turn: Turn) -> str:
    """As in "red: slots 1 3"."""
    slots = " ".join(str(slot + 1) for slot in turn.touched)
    return f"{turn.move.trait}: slot{'s' * (len(turn.touched) > 1)} {slots}"


def facts(told: Told) -> list[str]:
    """What hints have said of a card, and when."""
    found = [f"{trait} (T{turn})" for trait, turn in told.traits]
    return [*found, f"not {' or '.join(told.denied)}"] if told.denied else found


@lru_cache(maxsize=4096)
def slot_line(slot: int, card: Card | None, told: Told) -> str:
    """One card of a hand, in a prompt. None is a card that the seat cannot see."""
    return f"{slot + 1}. {card or '?'}, told {', '.join(facts(told)) or 'nothing'}"


def ranks(cards: Iterable[Card], colour: str) -> str:
    """The ranks of the cards of one colour, as in "1 1 4"."""
    return " ".join([str(card.rank) for card in cards if card.colour == colour])


@lru_cache(maxsize=256)
def by_colour(cards: tuple[Card, ...]) -> str:
    """As in "red 1 1 4, blue 2"."""
    listed = {colour: ranks(cards, colour) for colour in COLOURS}
    return ", ".join(f"{colour} {each}" for colour, each in listed.items() if each)


def in_short(cards: Cards) -> str:
    """As in "RB12 G2": colours that allow the same ranks stand together, by their initials."""
    initials: dict[str, str] = {}
    for colour in COLOURS:
        digits = ranks(members(cards), colour).replace(" ", "")
        if digits:
            initials[digits] = initials.get(digits, "") + colour[0].upper()
    return " ".join(f"{letters}{digits}" for digits, letters in initials.items())
