"""How a seat is told what it knows. Each prompt is sent by itself."""

from functools import cache

from coopbench import Screen

from .screens import screen
from .table import COLOURS, PERFECT, TOKENS, name
from .view import Knowledge
from .wording import by_colour, happened, slot_line

SHORT_FORM = "\nIn what a card can be, RB12 means a red or blue 1 or 2."


class SeatView(Knowledge):
    """What a seat knows, as a prompt and as a screen."""

    def prompt(self) -> str:
        """The rules, the table, the latest moves and the legal ones. The rules come first, for servers' caches."""
        fireworks = ", ".join(f"{colour} {height}" for colour, height in zip(COLOURS, self.fireworks, strict=True))
        deck = f"{self.deck}" if self.deck else f"empty; turns left, with this one: {self.last_turns}"
        hands = "\n".join(self._hand(seat) for seat in [*self.others, self.seat])
        turns = "\n".join([f"T{turn.number} {happened(turn, self.seat)}" for turn in self.turns])
        return f"""\
{rules(len(self.hands), self.keep_fireworks)}

You are {name(self.seat)}, on turn T{self.turn}.
Fireworks: {fireworks}
Tokens: {self.tokens}. Lives: {self.lives}. Deck: {deck}.
Discarded or misplayed: {by_colour(self.discards) or "none"}
{hands}{SHORT_FORM if self.deductions else ""}
Latest moves, after a few earlier ones that show how hints were taken. Slots are as they were then, and "unproved" \
is a card that hints alone had not proved to fit:
{turns or "none"}

Legal moves: {", ".join(self.moves)}
You may think first. End your reply with a line that has "Answer:" and one legal move."""

    def screen(self) -> Screen:
        return screen(self)

    def _hand(self, seat: int) -> str:
        lines = []
        for slot, told in enumerate(self.told[seat]):
            card = None if seat == self.seat else self.hands[seat][slot]
            lines.append(slot_line(slot, card, told))
        if self.deductions:
            lines = [f"{line}; can be {cards}" for line, cards in zip(lines, self.possibilities(seat), strict=True)]
        return "\n".join(["Your hand:" if seat == self.seat else f"{name(seat)}'s hand:", *lines])


@cache
def rules(players: int, keep_fireworks: bool) -> str:
    """The part of the prompt that never changes within a game."""
    loss = "and you keep the points" if keep_fireworks else "with a score of 0"
    return f"""\
This is Hanabi, a cooperative card game for {players}. You see every hand but your own. Each of 5 colours has the \
ranks 1 1 1 2 2 3 3 4 4 5. Together you build a firework of each colour, from 1 up to 5, and score a point for each \
card on them, out of {PERFECT}.

Make one move a turn:
- Play a slot. If its card is the next of its colour, it scores, and a 5 returns a token. If not, it is discarded and \
costs a life.
- Discard a slot, to regain a token (not with all {TOKENS}).
- Hint: pay a token to show a player all their cards of one colour or rank.
Slot 1 is the oldest card. When one leaves, later ones move down and a new one is drawn into the last slot. Once the \
deck is empty, everyone has one more turn. Losing the last life ends the game, {loss}.

A partner may be a person, a language model or a simple program, and you have agreed on nothing. Some act on what \
hints prove. Others also take a hint that proves no card to fit as a signal to play one, by a rule of their own. That \
card need not be one that the hint touches, and the rule may differ for colours and ranks. They give hints by the same \
rule, but some of their hints only inform. Judge by their moves. A partner who is told nothing for long may play \
blind."""
