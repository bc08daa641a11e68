"""How a seat is told what it knows. Each prompt is sent by itself."""

from functools import cache

from coopbench import Screen

from .key import AGENTS, AGENTS_A_SIDE, BEST, MOST_BONUS, NO_GUESS, Knowledge, Turn, found_in
from .screens import screen

END = 'You may think first. End your reply with a line that has "Answer:" and'


class SeatView(Knowledge):
    """What a seat knows, as a prompt and as a screen."""

    def prompt(self) -> str:
        """The rules, the turns so far, the seat's side and its task. The rules come first, for servers' caches."""
        turns = "\n".join(f"{number}. {self._happened(turn)}" for number, turn in enumerate(self.turns, 1))
        done = "\nEvery agent on your partner's side is found." if self.partner_is_done else ""
        return f"""\
{rules(self.most_turns)}

Turns so far:
{turns or "none"}
Agents found: {len(found_in(self.turns))} of {AGENTS}.{done}

Your side, among the words that your partner can still guess:
Agents: {", ".join(self.own("agent")) or "none"}
Assassins: {", ".join(self.own("assassin"))}
Bystanders: {", ".join(self.own("bystander")) or "none"}

{self._task()}"""

    def screen(self) -> Screen:
        return screen(self)

    def _happened(self, turn: Turn) -> str:
        is_own = turn.guesser == self.seat
        giver, guesser = ("Your partner's", "You") if is_own else ("Your", "Your partner")
        clue = f"{giver} clue: {turn.clue} {turn.number}" if turn.clue else "No clue"
        if not (turn.found or turn.miss):
            return f"{clue}. {guesser} made no guess."
        found = ", ".join(map(self._with_own_role, turn.found) if is_own else turn.found) or "nothing"
        side = "your partner's" if is_own else "your"
        end = f"then hit {turn.miss}, a bystander on {side} side" if turn.miss else "and stopped"
        return f"{clue}. {guesser} found {found}, {end}."

    def _with_own_role(self, card: str) -> str:
        """It tells which of this side's other cards can still be agents on the partner's."""
        role = self.role(card)
        return card if role == "bystander" else f"{card} (an {role} on your side)"

    def _task(self) -> str:
        turn = f"This is turn {len(self.turns) + 1} of {self.most_turns}."
        if self.begun is None:
            return f"{turn} Give a clue to your agents.\n{END} then your clue and its number."
        words = f"Words that you can guess: {', '.join(self.guessable)}"
        guesses = "then your guesses, the surest first, with commas between them"
        if self.is_last_chance:
            return (
                "The clues are over. You may guess once more, from the earlier clues, but any miss now loses the "
                f'game.\n{words}\n{END} {guesses}; or "{NO_GUESS}".'
            )
        return f"{turn} Your partner's clue: {self.begun.clue} {self.begun.number}\n{words}\n{END} {guesses}."


@cache
def rules(turns: int) -> str:
    """The part of the prompt that never changes within a game."""
    return f"""\
This is Duet, a cooperative word game for two. Each of you sees one side of a key to 25 words: {AGENTS_A_SIDE} agents, \
3 assassins and 13 bystanders. The sides differ, and together they have {AGENTS} agents. On your partner's side:
- your agents are 3 agents, 5 bystanders and 1 assassin;
- your assassins are 1 agent, 1 bystander and 1 assassin;
- your bystanders are 5 agents, 7 bystanders and 1 assassin.

You take turns to give clues, for {turns} turns. A clue is one word, and the number of your agents that it points \
to. It may not be a word still on the board, or be built from one. The other player lists one or more guesses, \
which may be fewer or more than that number, for this clue or earlier ones. They are turned over in order and judged \
by the clue-giver's side. An agent is found, and \
the next guess is tried. A bystander ends the turn, but may still be an agent on the other side. An assassin loses \
the game. When one side's agents are all found, the other player gives all the clues. After the last turn, whoever \
has agents left to find may guess without a clue, and any miss loses.

You both score, out of {BEST}, a point for each agent found. If you find all, each turn left adds a point, up to \
{MOST_BONUS}. Losing the game halves your points.

Your partner may be a person, a language model or a simple program that goes by how closely words are related. It may \
know only common words, and guess at random for any other. Judge by the turns so far what clues it gives and \
understands."""
