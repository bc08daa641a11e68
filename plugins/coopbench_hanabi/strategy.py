"""One rule-based player, whose conventions make it each of the bots. It uses the view and nothing else."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .conventions import SIGNALS, Belief, Convention, Hinted
from .table import BIT, RANKS, TOKENS, Card, Cards, Move, Told, hints_for, narrowed
from .view import Deductions, Knowledge

PATIENCE = 6
"""The rounds for which a bot waits for its first hint."""
SIGNALLING = 3
"""A hint is this much likelier from a partner to whom it is a signal, if the card that it asks for fits."""
MISPLAY = 2
"""What one costs, in cards played."""
NEGLIGIBLE, LIKELY = 0.01, 0.05
"""Chances: one that counts as none, and the least at which a hint is given for the sake of a play."""

Asked = dict[int | None, float]
"""The chance of each slot, and of none."""


class Hint(NamedTuple):
    """A hint that could be given, and what would come of it."""

    move: Move
    plays: float
    """How many more cards its receiver can be expected to play."""
    misleads: bool
    news: int
    """How much it says about cards that matter."""
    misread: float
    """The chance that it makes its receiver misplay."""


class Thinker(Deductions):
    """One turn of a bot. Without a `belief`, it takes its partners to share its convention."""

    def __init__(self, view: Knowledge, convention: Convention, belief: Belief | None = None) -> None:
        super().__init__(view)
        self.convention = convention
        self.belief = belief or Belief({convention.ranks: 1}, {convention.colours: 1})
        self.others = view.others
        self.signalled = {seat: self._signalled(seat) for seat in self.others}
        self.may_hint = convention.hints and view.tokens > 0

    def move(self) -> Move:
        """The first rule that applies."""
        rules = self.obey, self.rescue, self.play, self.lose_patience, self.prompt_a_play, self.gamble, self.inform
        for rule in rules:
            move = rule()
            if move:
                return move
        return self.discard() if self.view.tokens < TOKENS else self.stall()

    def obey(self) -> Move | None:
        """Play the card that a hint has asked for. A signal lasts one turn."""
        asked = self._asked_of(self.view.seat)
        fits = {slot: self.chance(slot, self.table.playable) for slot in asked if slot is not None}
        weights = {slot: chance * (1 if slot is None else SIGNALLING * fits[slot]) for slot, chance in asked.items()}
        total = math.fsum(weights.values())
        chances = {slot: fit + (1 - fit) * weights[slot] / total for slot, fit in fits.items() if fit}
        if not chances:
            return None
        best = max(chances, key=chances.__getitem__)
        is_trusted = chances[best] >= self.belief.trust[self.view.lives - 1] - NEGLIGIBLE
        return Move("play", best) if is_trusted else None

    def rescue(self) -> Move | None:
        """Keep the next seat from discarding a last copy: by giving it a card to play, or else by a warning."""
        seat = self.others[0]
        slot = self._next_to_go(self.view.told[seat])
        if not (self.may_hint and self.convention.warns) or slot is None:
            return None
        card, known = self.view.hands[seat][slot], self.known[seat]
        has_a_sure_move = any(self.must_fit(each) or self.must_be_useless(each) for each in known)
        if has_a_sure_move or self.signalled[seat] is not None or not BIT[card] & self.table.last:
            return None
        hints = self._safe_hints(seat)
        plays = [hint for hint in hints if hint.plays]
        if plays:
            return _best(plays)
        return next((hint.move for hint in hints if hint.move.trait == str(card.rank)), None)

    def play(self) -> Move | None:
        """Play a card that is sure to fit."""
        for slot, cards in enumerate(self.own):
            if self.must_fit(cards):
                return Move("play", slot)
        return None

    def lose_patience(self) -> Move | None:
        """Play blind, once a whole hand has been drawn and several turns have passed without a word about it."""
        view = self.view
        is_ignored = view.turn > PATIENCE * len(view.hands) and all(told == Told() for told in view.told[view.seat])
        if not is_ignored or view.tokens < TOKENS - 2:
            return None
        return Move("play", self._likeliest()[0])

    def prompt_a_play(self) -> Move | None:
        """Hint so that a card is played; or, where one hint cannot do that, begin to spell a card out."""
        if not self.may_hint:
            return None
        for seat in self.others:
            playable = self.holding(seat, self.table.playable)
            if not playable or self.signalled[seat] is not None:
                continue
            hints = self._safe_hints(seat)
            plays = [hint for hint in hints if hint.plays]
            if plays:
                return _best(plays)
            steps = [hint for hint in hints if any(self._tells(hint.move, slot) for slot in playable)]
            if steps and self.wanted(seat) == playable:
                return _best(steps)
        return None

    def gamble(self) -> Move | None:
        """With a life to spare, play a card that is likely enough to fit; on the last turn, one that might."""
        least = self.convention.gamble if self.view.deck else 0.01
        if self.view.lives == 1 or least == 1:
            return None
        slot, chance = self._likeliest()
        return Move("play", slot) if chance >= least else None

    def inform(self) -> Move | None:
        """Say something useful when tokens are plenty. Near the end, any hint puts off the last draw."""
        is_near_the_end = self.view.deck <= 2 and any(
            BIT[card] & ~self.table.useless for hand in self.view.hands for card in hand
        )
        if not self.may_hint or not (is_near_the_end or self.view.tokens >= self.convention.plenty):
            return None
        hints = [hint for seat in self.others for hint in self._safe_hints(seat)]
        useful = [hint for hint in hints if hint.news or is_near_the_end]
        return _best(useful) if useful else None

    def discard(self) -> Move:
        """A useless card, or the next to go, or the one least likely to be a last copy."""
        for slot, cards in enumerate(self.own):
            if self.must_be_useless(cards):
                return Move("discard", slot)
        to_go = self._next_to_go(self.view.told[self.view.seat])
        if to_go is not None:
            return Move("discard", to_go)
        risks = [self.chance(slot, self.table.last) - self.chance(slot, self.table.useless) for slot in self.slots]
        return Move("discard", risks.index(min(risks)))

    def stall(self) -> Move:
        """With every token, nothing may be discarded."""
        if self.may_hint:
            hints = [hint for seat in self.others for hint in self._hints(seat)]
            return _best([hint for hint in hints if not hint.misleads] or hints)
        return Move("play", self._likeliest()[0])

    def _likeliest(self) -> tuple[int, float]:
        """The slot with the best chance to fit, the newest among equals; and that chance."""
        chance, slot = max((self.chance(slot, self.table.playable), slot) for slot in self.slots)
        return slot, chance

    def _safe_hints(self, seat: int) -> list[Hint]:
        return [hint for hint in self._hints(seat) if not hint.misleads]

    def _hints(self, seat: int) -> Iterator[Hint]:
        hand, before = self.view.hands[seat], self.known[seat]
        next_to_go = self._next_to_go(self.view.told[seat])
        promised = self._promised()
        for trait, touched in hints_for(hand).items():
            after = narrowed(before, trait, touched)
            proved = sum({BIT[card] for card, cards in zip(hand, after, strict=True) if self.must_fit(cards)})
            plays = misread = 0.0
            for slot, chance in self._asked_for(trait, touched, after, next_to_go).items():
                asked = 0 if slot is None else BIT[hand[slot]]
                if asked and not asked & self.table.playable & ~promised:
                    misread += chance
                else:
                    plays += chance * ((proved | asked) & ~promised).bit_count()
            misleads = misread > self.belief.risk[self.view.lives - 1] + NEGLIGIBLE
            news = sum([self._worth(hand[slot], before[slot], after[slot]) for slot in touched])
            if plays < LIKELY:
                plays = 0
            elif self.convention.terse:
                news = -news
            yield Hint(Move("hint", to=seat, trait=trait), plays, misleads, news, misread)

    def _asked_for(self, trait: str, touched: Sequence[int], known: Sequence[Cards], to_go: int | None) -> Asked:
        """The slot that a hint asks to be played, beyond what it proves."""
        if any(self.must_fit(known[slot]) for slot in touched):
            return {None: 1}
        may_warn = self.convention.warns and trait in RANKS and to_go in touched
        if may_warn and to_go is not None and known[to_go] & self.table.last & ~self.table.playable:
            return {None: 1}
        hinted = Hinted(trait, touched, [slot for slot in touched if known[slot] & self.table.playable], len(known))
        asked: Asked = {}
        for signal, chance in (self.belief.ranks if trait in RANKS else self.belief.colours).items():
            slot = SIGNALS[signal](hinted)
            if slot is not None and not known[slot] & self.table.playable:
                slot = None
            asked[slot] = asked.get(slot, 0) + chance
        return asked

    def _asked_of(self, seat: int) -> Asked:
        """The slot that a hint has asked a seat to play, since that seat last moved."""
        for turn in reversed(self.view.last_round):
            if turn.seat == seat:
                break
            if turn.move.kind == "hint" and turn.move.to == seat:
                next_to_go = self._next_to_go(self.view.told[seat], before=turn.number)
                return self._asked_for(turn.move.trait, turn.touched, self.known[seat], next_to_go)
        return {None: 1}

    def _signalled(self, seat: int) -> int | None:
        """The likeliest of those."""
        asked = self._asked_of(seat)
        return max(asked, key=asked.__getitem__)

    def _promised(self) -> Cards:
        """The cards that other seats are about to play."""
        promised = 0
        for seat in self.others:
            asked = self.signalled[seat]
            for slot, cards in enumerate(self.known[seat]):
                if slot == asked or self.must_fit(cards):
                    promised |= BIT[self.view.hands[seat][slot]]
        return promised

    def _next_to_go(self, hand: Sequence[Told], before: int | None = None) -> int | None:
        """The slot that its holder would discard, of those that no hint had touched before a turn."""
        before = before or self.view.turn
        bare = [slot for slot, told in enumerate(hand) if not told.traits or told.traits[0][1] >= before]
        return bare[self.convention.discards] if bare else None

    def _tells(self, hint: Move, slot: int) -> bool:
        card, known = self.view.hands[hint.to][slot], self.known[hint.to]
        return card.has(hint.trait) and narrowed(known, hint.trait, [slot])[slot] != known[slot]

    def _worth(self, card: Card, before: Cards, after: Cards) -> int:
        if before == after:
            return 0
        if BIT[card] & self.table.useless:
            return 1 if self.must_be_useless(after) else -1
        return 2 if BIT[card] & (self.table.last | self.table.playable) else 1


def _best(hints: Sequence[Hint]) -> Move:
    return max(hints, key=lambda hint: (round(hint.plays - MISPLAY * hint.misread, 1), hint.news)).move
