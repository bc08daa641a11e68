"""The move that a recorded person would most likely make.

Cues are what a person might notice about a position and a move, as numbers from 0 to 1. A small network for each kind
of move turns them into an appeal. It counts in whole numbers, so that every machine chooses alike. The weights are
fitted to the cues, so after any change run `scripts/fit_people.py`.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .table import COLOURS, PERFECT, RANKS, TOKENS, Move, Told, Turn, allowed_by, hints_for, narrowed
from .view import Deductions, Knowledge

Cues = dict[str, float]
HAND = 5
FULL_DECK = 40
LONG_AGO = 32
"""Turns."""

WEIGHTS = Path(__file__).with_name("weights.npz")
Weights = Mapping[str, NDArray[np.int64]]
"""For each kind of move: `KIND.position` and `KIND.move`, from cues to hidden units; and `KIND.appeal`, from those.

`KIND.own` has a row for each person, which is added to the last of these.
"""
CUE_STEPS = 60
"""What a cue of 1 counts as."""


class Sight(Deductions):
    """One view, with all that the cues need of it."""

    def __init__(self, view: Knowledge) -> None:
        super().__init__(view)
        self.fit = [self.chance(slot, self.table.playable) for slot in self.slots]
        self.useless = [self.chance(slot, self.table.useless) for slot in self.slots]
        self.last = [self.chance(slot, self.table.last) for slot in self.slots]
        """For each of its own cards, the chance that it fits, is useless, or is the last copy."""
        self.own_turns = [turn for turn in view.turns if turn.seat == view.seat]
        self.news = [turn for turn in view.turns[1 - len(view.hands) :] if turn.seat != view.seat]
        """The others' moves since its own."""
        hints = [turn for turn in self.news if turn.move.kind == "hint" and turn.move.to == view.seat]
        self.hinted, self.touched = (hints[-1].move.trait, hints[-1].touched) if hints else ("", ())
        """The hint that it has just had, if any."""
        self.hopeful = [slot for slot in self.touched if self.fit[slot]]


def untouched(hand: Sequence[Told]) -> list[int]:
    """The slots that no hint has touched, the oldest first."""
    return [slot for slot, told in enumerate(hand) if not told.traits]


def of_position(sight: Sight) -> Cues:
    """The supplies, the last moves, and the most pressing thing in each hand."""
    return _supplies(sight) | _last_moves(sight) | _own_hand(sight) | _next_hand(sight)


def of_move(sight: Sight, move: Move) -> Cues:
    """A play and a discard have the cues of their card."""
    if move.kind == "hint":
        return _cards_touched(sight, move) | _what_it_proves(sight, move) | _habit_of_hinting(sight, move)
    return _what_is_known(sight, move.slot) | _place_in_hand(sight, move.slot)


def _supplies(sight: Sight) -> Cues:
    view = sight.view
    return {
        "always": 1,
        **{f"{count} tokens": view.tokens == count for count in (0, 1, 2, 7, 8)},
        "tokens": view.tokens / TOKENS,
        "one life": view.lives == 1,
        "two lives": view.lives == 2,
        "deck": view.deck / FULL_DECK,
        "deck is empty": view.deck == 0,
        "deck is nearly empty": view.deck <= 4,
        "first round": view.turn <= 2,
        "opening": view.turn <= 8,
        "points": sum(view.fireworks) / PERFECT,
    }


def _last_moves(sight: Sight) -> Cues:
    return {
        **_kind_of("their last", sight.news[-1:]),
        **_kind_of("my last", sight.own_turns[-1:]),
        **_kind_of("my last but one", sight.own_turns[-2:-1]),
        "one card was touched": len(sight.touched) == 1,
        "cards touched": len(sight.touched) / HAND,
        "a touched card may fit": bool(sight.hopeful),
        "best fit of a touched card": max((sight.fit[slot] for slot in sight.touched), default=0),
    }


def _own_hand(sight: Sight) -> Cues:
    hand = sight.view.told[sight.view.seat]
    named = [slot for slot, told in enumerate(hand) if len(told.traits) == 2]
    return {
        "my best fit": max(sight.fit),
        "one of mine fits": 1 in sight.fit,
        "one of mine fits and is named": any(sight.fit[slot] == 1 for slot in named),
        "my most useless": max(sight.useless),
        "one of mine is useless": 1 in sight.useless,
        "my untouched cards": len(untouched(hand)) / HAND,
    }


def _next_hand(sight: Sight) -> Cues:
    seat = sight.view.others[0]
    hand, wanted, last = sight.view.hands[seat], sight.wanted(seat), sight.holding(seat, sight.table.last)
    bare = untouched(sight.view.told[seat])
    return {
        "their untouched cards": len(bare) / HAND,
        "they need telling": bool(wanted),
        "cards to tell": len(wanted) / HAND,
        "a card to tell is half told": any(slot not in bare for slot in wanted),
        "their newest is to tell": len(hand) - 1 in wanted,
        "they know of a play": any(map(sight.must_fit, sight.known[seat])),
        "they know of a discard": any(map(sight.must_be_useless, sight.known[seat])),
        "their oldest untouched is a last copy": any(slot in last for slot in bare[:1]),
        "a last copy is untouched": any(slot in last for slot in bare),
        "a five is untouched": any(hand[slot].rank == len(RANKS) for slot in bare),
    }


def _what_is_known(sight: Sight, slot: int) -> Cues:
    view, fit, useless = sight.view, sight.fit[slot], sight.useless[slot]
    told = view.told[view.seat][slot]
    rank = int(told.rank or 0)
    height = view.fireworks[COLOURS.index(told.colour)] if told.colour else None
    age = min((view.turn - turn for _, turn in told.traits), default=LONG_AGO)
    return {
        "fit": fit,
        "fits": fit == 1,
        "cannot fit": fit == 0,
        "likely fits": fit >= 0.5,
        "best fit": fit == max(sight.fit) > 0,
        "fits by hints alone": sight.must_fit(allowed_by(told)),
        "uselessness": useless,
        "useless": useless == 1,
        "most useless": useless == max(sight.useless),
        "useless by hints alone": sight.must_be_useless(allowed_by(told)),
        "last copy": sight.last[slot],
        "untouched": not told.traits,
        "named": len(told.traits) == 2,
        "rank is told": bool(rank),
        "colour is told": height is not None,
        "traits ruled out": len(told.denied) / 8,
        **{f"is a {each}": rank == int(each) for each in RANKS},
        "fireworks that want its rank": view.fireworks.count(rank - 1) / len(COLOURS),
        "height of its firework": (height or 0) / len(RANKS),
        "its firework is not begun": height == 0,
        **{f"told within {turns} turns": age <= turns for turns in (2, 4, 8)},
        "age of its hint": min(age / LONG_AGO, 1) if told.traits else 0,
        "told lately, after a play": age <= 4 and any(turn.move.kind == "play" for turn in sight.own_turns[-1:]),
    }


def _place_in_hand(sight: Sight, slot: int) -> Cues:
    hand, is_touched = sight.view.told[sight.view.seat], slot in sight.touched
    discarded = [turn.move.slot for turn in sight.own_turns if turn.move.kind == "discard"][-4:]
    return {
        **{f"slot {each + 1}": slot == each for each in range(HAND)},
        "just touched": is_touched,
        "just touched, alone": is_touched and len(sight.touched) == 1,
        "just touched, by rank": is_touched and sight.hinted in RANKS,
        "fit, if just touched": is_touched and sight.fit[slot],
        **_ends("touched", slot, sight.touched),
        **_ends("hopeful", slot, sight.hopeful),
        **_ends("untouched", slot, untouched(hand)),
        **_ends("sure play", slot, [each for each, chance in enumerate(sight.fit) if chance == 1]),
        **_ends("sure discard", slot, [each for each, chance in enumerate(sight.useless) if chance == 1]),
        "slot of my last discard": slot in discarded[-1:],
        "my discards from this slot": discarded.count(slot) / 4,
        "cards told the same": sum(other.traits == hand[slot].traits for other in hand) / HAND,
    }


def _cards_touched(sight: Sight, hint: Move) -> Cues:
    view, hand, told = sight.view, sight.view.hands[hint.to], sight.view.told[hint.to]
    touched, new = _touched_and_new(sight, hint)
    playable, useless = sight.holding(hint.to, sight.table.playable), sight.holding(hint.to, sight.table.useless)
    last, wanted = sight.holding(hint.to, sight.table.last), sight.wanted(hint.to)
    soon = [slot for slot, card in enumerate(hand) if card.rank == view.fireworks[COLOURS.index(card.colour)] + 2]
    named = [slot for slot in new if told[slot].traits]
    followed_up = [slot for slot in new if any(turn >= view.turn - len(view.hands) for _, turn in told[slot].traits)]
    fitting = [hand[slot] for slot in touched if slot in playable]
    return {
        **{f"news of slot {slot + 1}": slot in new for slot in range(HAND)},
        "touches one": len(touched) == 1,
        "touches": len(touched) / HAND,
        "no news": not new,
        "news of one": len(new) == 1,
        "news": len(new) / HAND,
        "partly known": len(new) < len(touched),
        "names a card": bool(named),
        "follows up my last": bool(followed_up),
        **_overlap("touched that fit", touched, playable),
        **_overlap("touched that are useless", touched, useless),
        **_overlap("new that fit", new, playable),
        **_overlap("new that are to tell", new, wanted),
        **_overlap("new that are useless", new, useless),
        **_overlap("new that are last copies", new, last),
        **_overlap("new that fit soon", new, soon),
        **_overlap("named that fit", named, playable),
        **_overlap("named that are useless", named, useless),
        **_overlap("followed up that fit", followed_up, playable),
        "saves their oldest untouched": any(slot in new and slot in last for slot in untouched(told)[:1]),
        "touches twins that fit": len(set(fitting)) < len(fitting),
        "news of the lowest to tell": bool(wanted) and min(wanted, key=lambda slot: hand[slot].rank) in new,
        "news of the newest to tell": any(slot in new for slot in wanted[-1:]),
    }


def _what_it_proves(sight: Sight, hint: Move) -> Cues:
    told, before = sight.view.told[hint.to], sight.known[hint.to]
    touched, new = _touched_and_new(sight, hint)
    after, playable = narrowed(before, hint.trait, touched), sight.holding(hint.to, sight.table.playable)
    hopeful = [slot for slot in touched if after[slot] & sight.table.playable]
    by_hints_alone = [allowed_by(told[slot].after(hint.trait, True, sight.view.turn)) for slot in new]
    return {
        "proves a play": any(sight.must_fit(after[slot]) for slot in sight.wanted(hint.to)),
        "proves a play by hints alone": any(map(sight.must_fit, by_hints_alone)),
        "proves a discard": sum(map(sight.must_be_useless, after)) > sum(map(sight.must_be_useless, before)),
        **_overlap("hopeful that fit", hopeful, playable),
        "newest hopeful fits": any(slot in playable for slot in hopeful[-1:]),
        "oldest hopeful fits": any(slot in playable for slot in hopeful[:1]),
        "could mislead": any(slot not in playable for slot in hopeful),
    }


def _habit_of_hinting(sight: Sight, hint: Move) -> Cues:
    is_rank = hint.trait in RANKS
    given = [turn.move.trait for turn in sight.own_turns if turn.move.kind == "hint"]
    alike = [(trait in RANKS) == is_rank for trait in given]
    return {
        "a rank": is_rank,
        **{f"the rank {each}": hint.trait == each for each in RANKS},
        "height of its firework": 0 if is_rank else sight.view.fireworks[COLOURS.index(hint.trait)] / len(RANKS),
        "the sort of my last hint": any(alike[-1:]),
        "my hints of this sort": sum(alike[-4:]) / 4,
        "the same as my last hint": hint.trait in given[-1:],
    }


def _touched_and_new(sight: Sight, hint: Move) -> tuple[Sequence[int], list[int]]:
    """The slots that a hint touches, and those of them that had not been told this."""
    touched, told = hints_for(sight.view.hands[hint.to])[hint.trait], sight.view.told[hint.to]
    return touched, [slot for slot in touched if all(trait != hint.trait for trait, _ in told[slot].traits)]


def _kind_of(name: str, turns: Sequence[Turn]) -> Cues:
    """Of one turn, or of none."""
    return {
        f"{name} was a rank": any(turn.move.trait in RANKS for turn in turns),
        f"{name} was a colour": any(turn.move.trait in COLOURS for turn in turns),
        f"{name} was a play": any(turn.has_scored for turn in turns),
        f"{name} was a misplay": any(turn.failed for turn in turns),
        f"{name} was a discard": any(turn.move.kind == "discard" for turn in turns),
    }


def _ends(name: str, slot: int, slots: Sequence[int]) -> Cues:
    return {f"oldest {name}": slot in slots[:1], f"newest {name}": slot in slots[-1:]}


def _overlap(name: str, slots: Sequence[int], others: Sequence[int]) -> Cues:
    shared = sum(slot in others for slot in slots)
    return {name: shared / HAND, f"any {name}": shared > 0, f"only {name}": 0 < shared == len(slots)}


@cache
def fitted() -> Weights:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.int64) for name in stored}


def people() -> int:
    return len(fitted()["hint.own"])


def likeliest_move(view: Knowledge, weights: Weights, person: int | None = None) -> Move:
    """The first of the moves that appeal most, to one person or to people at large."""
    sight, moves = Sight(view), legal_moves(view)
    position = steps(of_position(sight))
    shared = {kind: position @ weights[f"{kind}.position"] for kind in {move.kind for move in moves}}

    def appeal(move: Move) -> int:
        hidden = shared[move.kind] + steps(of_move(sight, move)) @ weights[f"{move.kind}.move"]
        own = 0 if person is None else weights[f"{move.kind}.own"][person]
        return int(np.maximum(hidden, 0) @ (weights[f"{move.kind}.appeal"] + own))

    return max(moves, key=appeal)


def legal_moves(view: Knowledge) -> list[Move]:
    """Those that a view has in words."""
    slots = range(len(view.told[view.seat]))
    moves = [Move("play", slot) for slot in slots] + [Move("discard", slot) for slot in slots]
    moves += [Move("hint", to=seat, trait=trait) for seat in view.others for trait in COLOURS + RANKS]
    return [move for move in moves if str(move) in view.moves]


def steps(noticed: Cues) -> NDArray[np.int64]:
    """Cues as whole numbers."""
    return np.array([round(cue * CUE_STEPS) for cue in noticed.values()], np.int64)
