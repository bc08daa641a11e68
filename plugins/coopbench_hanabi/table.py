"""The whole state of a game, and what each move does to it."""

from collections.abc import Sequence

from .cards import BIT, COLOURS, LIVES, PERFECT, RANKS, TOKENS, Card, Move, Told, Turn, allowed_by, hints_for, outlook


class Table:
    """A game in play. It holds every secret, so seats get only views of it."""

    def __init__(self, deck: Sequence[Card], players: int, first: int) -> None:
        self.deck = list(reversed(deck))
        self.hands = [[self.deck.pop() for _ in range(hand_size(players))] for _ in range(players)]
        """The oldest card first."""
        self.told = [[Told()] * len(hand) for hand in self.hands]
        self.fireworks = dict.fromkeys(COLOURS, 0)
        self.discards: tuple[Card, ...] = ()
        """Sorted."""
        self.outlook = outlook(self.heights, self.discards)
        self.needed_discards = [0] * players
        self.tokens, self.lives = TOKENS, LIVES
        self.seat = first
        self.turns: list[Turn] = []
        self.last_turns = players
        """How many turns are left once the deck is empty."""

    @property
    def points(self) -> int:
        return sum(self.fireworks.values())

    @property
    def heights(self) -> tuple[int, ...]:
        """Of the fireworks, in the order of `COLOURS`."""
        return tuple(self.fireworks.values())

    @property
    def is_over(self) -> bool:
        return self.lives == 0 or self.last_turns == 0 or self.points == PERFECT

    def legal_moves(self) -> dict[str, Move]:
        """The moves of the seat whose turn it is, by the words for each."""
        slots = range(len(self.hands[self.seat]))
        moves = [Move("play", slot) for slot in slots]
        moves += [Move("discard", slot) for slot in slots if self.tokens < TOKENS]
        for seat, hand in enumerate(self.hands):
            if self.tokens and seat != self.seat:
                traits = hints_for(tuple(hand))
                moves += [Move("hint", to=seat, trait=trait) for trait in COLOURS + RANKS if trait in traits]
        return {str(move): move for move in moves}

    def loses_a_needed_card(self, move: Move) -> bool:
        """Whether the move that is about to be made is a discard that lowers the best score within reach."""
        return move.kind == "discard" and bool(BIT[self.hands[self.seat][move.slot]] & self.outlook.last)

    def make(self, move: Move) -> None:
        if not self.deck:
            self.last_turns -= 1
        self.turns.append(self._hint(move) if move.kind == "hint" else self._use_card(move))
        self.seat = (self.seat + 1) % len(self.hands)

    def _is_proved(self, told: Told) -> bool:
        """By what is open to all. What its holder sees besides would give the others' cards away."""
        return not allowed_by(told) & self.outlook.in_play & ~self.outlook.playable

    def _hint(self, move: Move) -> Turn:
        number, touched = len(self.turns) + 1, hints_for(tuple(self.hands[move.to]))[move.trait]
        self.tokens -= 1
        self.told[move.to] = [
            told.after(move.trait, slot in touched, number) for slot, told in enumerate(self.told[move.to])
        ]
        return Turn(number, self.seat, move, touched)

    def _use_card(self, move: Move) -> Turn:
        self.needed_discards[self.seat] += self.loses_a_needed_card(move)
        card = self.hands[self.seat].pop(move.slot)
        told = self.told[self.seat].pop(move.slot)
        unproved = move.kind == "play" and not self._is_proved(told)
        fits = card.rank == self.fireworks[card.colour] + 1
        if move.kind == "discard":
            self.discards = tuple(sorted([*self.discards, card]))
            self.tokens += 1
        elif fits:
            self.fireworks[card.colour] += 1
            if card.rank == len(RANKS):
                self.tokens = min(TOKENS, self.tokens + 1)
        else:
            self.discards = tuple(sorted([*self.discards, card]))
            self.lives -= 1
        self.outlook = outlook(self.heights, self.discards)
        if self.deck:
            self.hands[self.seat].append(self.deck.pop())
            self.told[self.seat].append(Told())
        return Turn(len(self.turns) + 1, self.seat, move, card=card, failed=unproved and not fits, unproved=unproved)


def hand_size(players: int) -> int:
    return 5 if players < 4 else 4
