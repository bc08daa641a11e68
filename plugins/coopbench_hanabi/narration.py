"""Moves and hints in everyday words, for people. The prompts' shorter ones are in `telling.py`."""

from collections.abc import Sequence

from .cards import COLOURS, RANKS, Told, Turn
from .deduction import Cards, members

ORDINALS = ("1st", "2nd", "3rd", "4th", "5th")


def who(seat: int, viewer: int, players: int) -> str:
    """What one seat calls another, or itself."""
    if seat == viewer:
        return "you"
    return "your partner" if players == 2 else f"player {seat + 1}"


def sentence(text: str) -> str:
    """With a capital and a full stop."""
    return f"{text[0].upper()}{text[1:]}."


def listed(words: Sequence[str], last: str = "and") -> str:
    """As in "1st, 2nd and 4th"."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def hinted(trait: str, touched: Sequence[int]) -> str:
    """As in "1st and 3rd cards are red"."""
    places = listed([ORDINALS[slot] for slot in touched])
    if len(touched) == 1:
        return f"{places} card is {_described(trait)}"
    return f"{places} cards are {trait if trait in COLOURS else f'each a {trait}'}"


def narrated(turn: Turn, viewer: int, players: int) -> str:
    """A past move, as told to one seat."""
    move, mover = turn.move, who(turn.seat, viewer, players)
    if move.kind == "hint":
        whose = "your" if move.to == viewer else "their"
        return sentence(f"{mover} told {who(move.to, viewer, players)}: {whose} {hinted(move.trait, turn.touched)}")
    card = f"{'your' if turn.seat == viewer else 'their'} {ORDINALS[move.slot]} card, a {turn.card}"
    if move.kind == "discard":
        return sentence(f"{mover} discarded {card}")
    if turn.failed:
        return sentence(f"{mover} played {card}. It did not fit, and cost a life")
    return sentence(f"{mover} played {card}{', on a guess' * turn.unproved}. It fit")


def ruled_out(told: Told) -> list[str]:
    """What a card is not, by colour and by number. Where fewer are left than are ruled out, it names those."""
    lines = []
    for kind in COLOURS, RANKS:
        denied = [each for each in kind if each in told.denied]
        left = [each for each in kind if each not in told.denied]
        if len(denied) > len(left):
            lines.append(listed(left, "or") if len(left) > 1 else f"must be {left[0]}")
        elif denied:
            lines.append(f"not {listed(denied, 'or')}")
    return lines


def all_hints(told: Told) -> str:
    """All that hints have said of a card, and when."""
    said = [f"{_described(trait)} (turn {turn})" for trait, turn in told.traits]
    return f"Hints say: {'; '.join([*said, *ruled_out(told)])}." if said or told.denied else "It has had no hint."


def in_words(cards: Cards) -> str:
    """As in "red 1 or 2; blue 1"."""
    ranks = {colour: [str(card.rank) for card in members(cards) if card.colour == colour] for colour in COLOURS}
    alike: dict[str, list[str]] = {}
    for colour, own in ranks.items():
        if own:
            alike.setdefault(listed(own, "or"), []).append(colour)
    return "; ".join(f"{listed(colours, 'or')} {numbers}" for numbers, colours in alike.items())


def _described(trait: str) -> str:
    """What a card with it is: "red", or "a 2"."""
    return trait if trait in COLOURS else f"a {trait}"
