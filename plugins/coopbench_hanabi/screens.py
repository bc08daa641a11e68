"""The table as a person sees it, and as a replay shows it."""

from collections.abc import Sequence
from typing import Any

import coopbench
from coopbench import Action, Group, Screen

from .table import COLOURS, LIVES, PERFECT, RANKS, TOKENS, Card, Move, Told, Turn, hand_size, hints_for, name
from .view import Knowledge
from .wording import ORDINALS, all_hints, hinted, in_words, narrated, ruled_out, who

OPENING = "As a team, build a firework of each colour: a pile from 1 up to 5. You see every hand but your own."


def screen(view: Knowledge) -> Screen:
    """The piles, the others' hands, and the seat's own. Each card has the moves that can be made with it."""
    players, news = len(view.hands), _news(view)
    last_with_a_card = next((turn for turn in reversed(news) if turn.card), None)
    misplays = [turn for turn in view.last_round if turn.failed]
    mover = "your move" if view.moves else f"{who(view.to_move, view.seat, players)} is thinking"
    on_top = 2 if _has_room(view) else 1
    latest = [turn for turn in view.turns if turn in (*misplays, *view.turns[-on_top:])]
    earlier = [turn for turn in view.turns if turn not in latest]
    return Screen(
        title=f"Turn {view.turn}: {mover}",
        text="\n".join(narrated(turn, view.seat, players) for turn in latest) or OPENING,
        groups=(
            fireworks(view.fireworks, last_with_a_card, is_small=_is_crowded(view)),
            *_discards(view.discards, last_with_a_card),
            _supplies(view.tokens, view.lives, _time_left(view), bool(misplays)),
            *(_others_hand(view, seat) for seat in view.others),
            _own_hand(view),
        ),
        columns=("Turn", "Only the last few moves are kept"),
        rows=tuple((str(turn.number), narrated(turn, view.seat, players)) for turn in earlier),
        label=_advice(view),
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
    tokens, lives, deck = supplies
    return Screen(
        title="",
        groups=(
            fireworks(heights, turn),
            *_discards(discards, turn),
            _supplies(tokens, lives, f"{deck} in the deck", turn.failed),
            *(_open_hand(turn, seat, hand, told[seat]) for seat, hand in enumerate(hands)),
        ),
    )


def fireworks(heights: Sequence[int], last: Turn | None = None, is_small: bool = False) -> Group:
    """A card for each colour. One that the `last` move has added to is lit."""
    grown = last.card.colour if last and last.card and last.has_scored else None
    cards = []
    for colour, height in zip(COLOURS, heights, strict=True):
        text = f"{colour} {height}" if height or is_small else colour
        note = f"next: {height + 1}" if height < len(RANKS) else "complete"
        badge = "played" if colour == grown else ""
        cards.append(_card(text, colour, note="" if is_small else note, badge=badge, lit=bool(badge)))
    title = f"Fireworks: {sum(heights)} of {PERFECT} cards played"
    return Group(title=title, cards=tuple(cards), size="small" if is_small else "normal")


def _discards(discards: Sequence[Card], last: Turn | None) -> list[Group]:
    """One group, or none while there are no discards. A colour that the `last` move has added to is lit."""
    if not discards:
        return []
    badges = {last.card.colour: _deed(last)} if last and last.card and not last.has_scored else {}
    cards = []
    for colour in COLOURS:
        ranks = [str(card.rank) for card in discards if card.colour == colour]
        # A lone number would pass for a count.
        text = f"{colour} {ranks[0]}" if len(ranks) == 1 else ", ".join(ranks)
        badge = badges.get(colour, "")
        cards.append(_card(text or "–", colour if ranks else "muted", badge=badge, lit=bool(badge)))
    return [Group(title="Discarded or misplayed, by colour and number", cards=tuple(cards), size="small")]


def _open_hand(turn: Turn, seat: int, hand: Sequence[Card], told: Sequence[Told]) -> Group:
    move, cards = turn.move, []
    for slot, (card, known) in enumerate(zip(hand, told, strict=True)):
        is_used = move.kind != "hint" and seat == turn.seat and slot == move.slot
        is_touched = move.kind == "hint" and seat == move.to and slot in turn.touched
        note = _knows(known.after(move.trait, True, turn.number) if is_touched else known)
        badge = _deed(turn) if is_used or is_touched else ""
        cards.append(_face(card.rank, card.colour, label=f"slot {slot + 1}", note=note, badge=badge, lit=bool(badge)))
    return Group(title=f"{name(seat)}’s hand, from the oldest card", cards=tuple(cards), size="large")


def _time_left(view: Knowledge) -> str:
    if view.deck:
        return f"{view.deck} in the deck"
    return f"{view.last_turns} turn{'s' * (view.last_turns > 1)} left"


def _news(view: Knowledge) -> list[Turn]:
    """The others' moves since this seat's last; or that one, if there are none yet."""
    last_round = view.last_round
    own_place = max((place for place, turn in enumerate(last_round) if turn.seat == view.seat), default=-1)
    return list(last_round[own_place + 1 :] or last_round[-1:])


def _deed(turn: Turn) -> str:
    return "misplayed" if turn.failed else {"hint": "hinted", "play": "played", "discard": "discarded"}[turn.move.kind]


def _advice(view: Knowledge) -> str:
    others = "your partner’s" if len(view.hands) == 2 else "another’s"
    if view.tokens == TOKENS:
        return f"Tap a card: yours to play it, or {others} to give a hint. With all hints left, you cannot discard."
    if not view.tokens:
        return "Tap one of your cards, and then play or discard it. No hints are left."
    return f"Tap a card, and then choose: yours to play or discard it, or {others} to give a hint."


def _card(text: str, tone: str, **more: Any) -> coopbench.Card:
    return coopbench.Card.model_validate({"text": text, "tone": tone, **more})


def _face(rank: int | str, colour: str | None, is_large: bool = True, **more: Any) -> coopbench.Card:
    """Without a colour, it is drawn as the back of a card."""
    if colour is None:
        return _card(str(rank), "back", **more)
    return _card(f"{rank}\n{colour}" if is_large else f"{colour} {rank}", colour, **more)


def _knows(told: Told) -> str:
    if told.colour and told.rank:
        return "told both"
    return f"told {told.colour or told.rank}" if told.traits else ""


def _supplies(tokens: int, lives: int, deck: str, has_lost_a_life: bool) -> Group:
    cards = (
        _card(f"{tokens} of {TOKENS} hints left", "muted"),
        _card(f"{lives} of {LIVES} lives left", "bad" if has_lost_a_life or lives == 1 else "muted"),
        _card(deck, "muted"),
    )
    return Group(cards=cards, size="small")


def _others_hand(view: Knowledge, seat: int) -> Group:
    holder, cards = who(seat, view.seat, len(view.hands)).capitalize(), []
    for slot, (card, told) in enumerate(zip(view.hands[seat], view.told[seat], strict=True)):
        detail = f"{holder}’s {ORDINALS[slot]} card is a {card}. {_hints_about(view, seat, slot)}"
        actions = _hints(view, seat, card)
        cards.append(_face(card.rank, card.colour, _has_room(view), note=_knows(told), detail=detail, actions=actions))
    return _hand(view, seat, f"{holder}’s hand. They cannot see it", cards)


def _own_hand(view: Knowledge) -> Group:
    cards = []
    for slot, told in enumerate(view.told[view.seat]):
        detail = f"Your {ORDINALS[slot]} card. {_hints_about(view, view.seat, slot)}"
        note = "" if _is_crowded(view) else "\n".join(ruled_out(told))
        actions = _uses(view, slot)
        cards.append(_face(told.rank or "?", told.colour, _has_room(view), note=note, detail=detail, actions=actions))
    return _hand(view, view.seat, "Your hand. You see only what hints have told you", cards)


def _hand(view: Knowledge, seat: int, title: str, cards: Sequence[coopbench.Card]) -> Group:
    """The cards with their places, and with what has just happened to them."""
    placed = []
    for card, place, badge in zip(cards, ORDINALS, _badges(view, seat), strict=False):
        is_one_line = badge and _is_crowded(view)
        words = {"badge": f"{place}, {badge}"} if is_one_line else {"label": place, "badge": badge}
        placed.append(card.model_copy(update={"lit": badge == "hinted", **words}))
    return Group(title=title, cards=tuple(placed), size="large" if _has_room(view) else "normal")


def _has_room(view: Knowledge) -> bool:
    return len(view.hands) == 2


def _is_crowded(view: Knowledge) -> bool:
    """Four hands or five fit on a phone only without the small print, which a tap then shows."""
    return len(view.hands) > 3


def _hints_about(view: Knowledge, seat: int, slot: int) -> str:
    can_be = f" It can be {view.possibilities(seat, in_words)[slot]}." if view.deductions else ""
    return all_hints(view.told[seat][slot]) + can_be


def _badges(view: Knowledge, seat: int) -> list[str]:
    """By slot, from the last round. A hint's cards may have moved since it was given."""
    size = len(view.told[seat])
    has_used_a_card = any(turn.seat == seat and turn.card for turn in view.last_round)
    has_shrunk = has_used_a_card and size < hand_size(len(view.hands))  # the deck had none to replace it
    badges = [""] * (size + 1 if has_shrunk else size)
    for turn in view.last_round:
        if turn.move.kind == "hint" and turn.move.to == seat:
            badges = ["hinted" if slot in turn.touched else badge for slot, badge in enumerate(badges)]
        elif turn.seat == seat and turn.card:
            del badges[turn.move.slot]
            if not has_shrunk:
                badges.append("new")
    return badges


def _uses(view: Knowledge, slot: int) -> tuple[Action, ...]:
    moves = {
        "Play it\n(a miss costs a life)": Move("play", slot),
        "Discard it\n(wins back a hint)": Move("discard", slot),
    }
    return tuple(Action(label=label, reply=str(move)) for label, move in moves.items() if str(move) in view.moves)


def _hints(view: Knowledge, seat: int, card: Card) -> tuple[Action, ...]:
    """Each says all the cards that it would point to."""
    touched, actions = hints_for(view.hands[seat]), []
    for trait in card.colour, str(card.rank):
        reply = str(Move("hint", to=seat, trait=trait))
        if reply in view.moves:
            actions.append(Action(label=f"Use a hint: {hinted(trait, touched[trait])}", reply=reply))
    return tuple(actions)
