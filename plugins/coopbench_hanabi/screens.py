"""The table as a person sees it. The cards of a hand stand in the same columns as the buttons for them."""

from collections.abc import Iterator, Sequence
from typing import Any

import coopbench
from coopbench import Group, Screen

from .cards import COLOURS, LIVES, PERFECT, TOKENS, Card, Told, Turn, name
from .telling import facts, happened, ranks
from .view import Knowledge


def screen(view: Knowledge) -> Screen:
    """The fireworks, the others' hands and the hints for them, and then the seat's own hand."""
    news = [happened(turn, view.seat) for turn in view.turns[-len(view.hands) :]]
    deck = (view.deck, "in the deck") if view.deck else (view.last_turns, "turns left")
    groups = [fireworks(view.fireworks, view.discards), _supplies(view.tokens, view.lives, deck)]
    for seat in view.others:
        groups.append(_hand(view, seat, f"{name(seat)}’s hand, and what {name(seat)} has been told"))
        groups += _hints(view, seat)
    groups.append(_hand(view, view.seat, "Your hand, from the oldest card to the newest"))
    groups += _buttons(view)
    return Screen(
        title=f"Turn {view.turn}: " + ("your move" if view.moves else f"{name(view.to_move)} is thinking"),
        text="\n".join(f"{line[0].upper()}{line[1:]}." for line in news)
        or "Play each colour in order, from 1 to 5. A card that does not fit costs a life.",
        groups=tuple(groups),
        pick=1,
        columns=("Turn", "Earlier moves"),
        rows=tuple((str(turn.number), happened(turn, view.seat)) for turn in view.turns[: -len(view.hands)]),
        label="Your move",
    )


def whole_table(
    turn: Turn,
    hands: Sequence[Sequence[Card]],
    told: Sequence[Sequence[Told]],
    heights: Sequence[int],
    discards: Sequence[Card],
    supplies: tuple[int, int, int],
) -> Screen:
    """For a replay: every hand face up as it was at a move, with the cards of that move lit."""
    move, (tokens, lives, deck) = turn.move, supplies
    grown = turn.card.colour if turn.card and move.kind == "play" and not turn.failed else None
    groups = [fireworks(heights, discards, lit=grown)]
    for seat, hand in enumerate(hands):
        cards = []
        for slot, card in enumerate(hand):
            is_used = move.kind != "hint" and (seat, slot) == (turn.seat, move.slot)
            is_touched = move.kind == "hint" and seat == move.to and slot in turn.touched
            knows = [trait for trait, _ in told[seat][slot].traits] + [move.trait] * is_touched
            notes = [f"told {' '.join(sorted(set(knows), key=str.isdigit))}"] if knows else []
            notes += ["misplayed" if turn.failed else f"{move.kind}ed"] * is_used
            cards.append(_card(str(card), card.colour, note="\n".join(notes), lit=is_used or is_touched))
        groups.append(Group(title=f"{name(seat)}’s hand, from the oldest card", cards=tuple(cards)))
    return Screen(title="", groups=(*groups, _supplies(tokens, lives, (deck, "in the deck"), turn.failed)))


def _card(text: str, trait: str = "", **more: Any) -> coopbench.Card:
    """A card in the tone of `trait`, if that is a colour."""
    return coopbench.Card.model_validate({"text": text, "tone": trait if trait in COLOURS else "plain", **more})


def fireworks(heights: Sequence[int], discards: Sequence[Card] = (), lit: str | None = None) -> Group:
    """A card for each colour, with the ranks of it that are lost."""
    cards = []
    for colour, height in zip(COLOURS, heights, strict=True):
        lost = ranks(discards, colour)
        cards.append(_card(f"{colour} {height}", colour, note=f"lost {lost}" if lost else "", lit=colour == lit))
    return Group(
        title=f"Fireworks ({sum(heights)} of {PERFECT})" + " and discards" * bool(discards), cards=tuple(cards)
    )


def _supplies(tokens: int, lives: int, deck: tuple[int, str], has_lost_a_life: bool = False) -> Group:
    cards = (
        _card(f"{tokens} of {TOKENS}", tone="muted", note="hint tokens"),
        _card(f"{lives} of {LIVES}", tone="bad" if has_lost_a_life else "muted", note="lives"),
        _card(str(deck[0]), tone="muted", note=deck[1]),
    )
    return Group(cards=cards)


def _hand(view: Knowledge, seat: int, title: str) -> Group:
    cards = []
    deduced = view.possibilities(seat) if view.deductions else None
    for slot, told in enumerate(view.told[seat]):
        note = "\n".join([*facts(told), *([deduced[slot]] if deduced else [])])
        if seat == view.seat:
            traits = sorted((trait for trait, _ in told.traits), key=str.isdigit)
            cards.append(_card(" ".join(traits) or "?", traits[0] if traits else "", note=note))
        else:
            card = view.hands[seat][slot]
            cards.append(_card(str(card), card.colour, note=note))
    return Group(title=title, cards=tuple(cards))


def _hints(view: Knowledge, seat: int) -> Iterator[Group]:
    hints = {move.split()[-1]: move for move in view.moves if move.startswith(f"hint {name(seat)} ")}
    if hints:
        cards = tuple(_card(trait, trait, reply=move) for trait, move in hints.items())
        yield Group(title=f"Hint to {name(seat)}", cards=cards)


def _buttons(view: Knowledge) -> Iterator[Group]:
    for kind in "play", "discard":
        cards = tuple(_card(move, reply=move) for move in view.moves if move.startswith(kind))
        if cards:
            yield Group(title=f"{kind.capitalize()} a card", cards=cards)
