"""Moves, hints and cards in words: short ones for prompts, everyday ones for people, and reading a reply."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from coopbench import Illegal, read_answer

from .table import COLOURS, RANKS, Card, Cards, Move, Told, Turn, members, name

ORDINALS = ("1st", "2nd", "3rd", "4th", "5th")

_SEAT = r"(?:p|player )(?P<seat>\d)"
_TRAIT = rf"(?:(?:rank |number )?(?P<rank>\d)'?s?|(?:colou?r )?(?P<colour>{'|'.join(COLOURS)})s?)"
# Not "play my 2", which may mean a card of that rank.
_CARD = re.compile(r"(play|discard)(?: (?:from )?(?:my |the )?(?:card in slot|slot|card))? #?(\d)")
_HINTS = (
    re.compile(rf"hint (?:to )?{_SEAT} (?:about )?{_TRAIT}"),
    re.compile(rf"hint {_TRAIT}(?: (?:to |for )?{_SEAT})?"),
)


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


@lru_cache(maxsize=4096)
def slot_line(slot: int, card: Card | None, told: Told) -> str:
    """One card of a hand, in a prompt. None is a card that the seat cannot see."""
    facts = [f"{trait} (T{turn})" for trait, turn in told.traits]
    if told.denied:
        facts.append(f"not {' or '.join(told.denied)}")
    return f"{slot + 1}. {card or '?'}, told {', '.join(facts) or 'nothing'}"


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


def who(seat: int, viewer: int, players: int) -> str:
    """What one seat calls another, or itself."""
    if seat == viewer:
        return "you"
    return "your partner" if players == 2 else f"player {seat + 1}"


def sentence(text: str) -> str:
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


def read_move(moves: Mapping[str, Move], reply: str) -> Move:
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
