"""The rules: clues and guesses in turn, and then a last chance without a clue."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Literal

from pydantic import Field, field_validator

import coopbench
from coopbench import Forfeit, Illegal, Instance, Play, Vocabulary, answer_list, ask, lenient
from coopbench_codenames.rules import WORDS, read_clue

from .key import AGENTS, AGENTS_A_SIDE, BEST, CARDS, MOST_BONUS, NO_GUESS, PAIRS, Role, Task, Turn, found_in
from .prompts import SeatView

Ending = Literal["won", "out_of_turns", "assassin", "last_guess_missed", "forfeit"]
LOST_BY_A_GUESS = ("assassin", "last_guess_missed")


class Settings(coopbench.Settings):
    """The defaults are the standard game's."""

    turns: int = Field(default=9, ge=2, le=30, description="how many clues may be given")
    words: Vocabulary = Field(default=WORDS, description="a file of words to draw from, one a line")

    @field_validator("words")
    @classmethod
    def _playable(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if len(words) < CARDS:
            raise ValueError(f"it has {len(words)} different entries, too few for a board of {CARDS}")
        if NO_GUESS in map(str.casefold, words):
            raise ValueError(f'"{NO_GUESS}" is a move, so it cannot be a card')
        return words


class Deal(Instance):
    """The board, each seat's side of the key in the board's order, and who gives the first clue."""

    board: tuple[str, ...]
    sides: tuple[tuple[Role, ...], tuple[Role, ...]]
    first: int
    turns: int

    def role(self, card: str, seat: int) -> Role:
        return self.sides[seat][self.board.index(card)]

    def has_agents_left(self, seat: int, found: Sequence[str]) -> bool:
        return any(
            role == "agent" and card not in found for card, role in zip(self.board, self.sides[seat], strict=True)
        )


class Outcome(coopbench.Outcome):
    """Every turn that was played. `bonus` is the points for turns left after a win."""

    ending: Ending
    turns: tuple[Turn, ...]
    bonus: int

    def describe(self) -> str:
        found = len(found_in(self.turns))
        if self.ending == "won":
            return f"The team won: {found} points for agents and {self.bonus} for turns left, of {BEST}."
        if self.ending == "out_of_turns":
            return f"The clues ran out. The team found {found} of the {AGENTS} agents, which scores {found} of {BEST}."
        miss = self.turns[-1].miss if self.turns else None
        causes = {
            "assassin": f"“{miss}” was an assassin",
            "last_guess_missed": f"The last guess, “{miss}”, missed",
            "forfeit": "A player ran out of tries at a legal move",
        }
        return f"{causes[self.ending]}. So each agent found counts half, which scores {found / 2:g} of {BEST}."


def deal(settings: Settings, rng: Random) -> Deal:
    pairs = rng.sample([pair for pair, count in PAIRS.items() for _ in range(count)], CARDS)
    sides = tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)
    return Deal(
        board=tuple(rng.sample(settings.words, CARDS)), sides=sides, first=rng.randrange(2), turns=settings.turns
    )


def play(deal: Deal) -> Play[Outcome]:
    """A point for each agent, and after a win for each turn left. A lost game counts half, and a forfeit loses."""
    turns: list[Turn] = []
    ending: Ending
    try:
        ending = (yield from _with_clues(deal, turns)) or (yield from _without_clues(deal, turns))
    except Forfeit:
        ending = "forfeit"
    bonus = min(MOST_BONUS, max(0, deal.turns - len(turns))) if ending == "won" else 0
    points = len(found_in(turns)) + bonus
    share = 1 if ending in ("won", "out_of_turns") else 0.5
    return Outcome(ending=ending, score=share * points / BEST, turns=tuple(turns), bonus=bonus)


def _with_clues(deal: Deal, turns: list[Turn]) -> Play[Ending | None]:
    giver = deal.first
    for _ in range(deal.turns):
        if not deal.has_agents_left(giver, found_in(turns)):
            giver = 1 - giver
        view = view_of(deal, turns, giver, "clue")
        clue, number = yield from ask(
            giver, view, lenient(partial(_read_clue, view.hidden)), partial(view_of, deal, turns)
        )
        turn = yield from _guess(deal, turns, Turn(guesser=1 - giver, clue=clue, number=number))
        if turn.miss and deal.role(turn.miss, giver) == "assassin":
            return "assassin"
        if len(found_in(turns)) == AGENTS:
            return "won"
        giver = 1 - giver
    return None


def _without_clues(deal: Deal, turns: list[Turn]) -> Play[Ending]:
    for guesser in deal.first, 1 - deal.first:
        if deal.has_agents_left(1 - guesser, found_in(turns)):
            turn = yield from _guess(deal, turns, Turn(guesser=guesser))
            if turn.miss:
                return "last_guess_missed"
    return "won" if len(found_in(turns)) == AGENTS else "out_of_turns"


def _guess(deal: Deal, turns: list[Turn], begun: Turn) -> Play[Turn]:
    """Ask for a list of guesses, and turn them over until one misses or the other side has no agent left."""
    view, judge = view_of(deal, turns, begun.guesser, "guess", begun), 1 - begun.guesser
    parse = lenient(partial(_read_guesses, view.guessable, may_pass=begun.clue is None))
    guesses = yield from ask(begun.guesser, view, parse, partial(view_of, deal, turns, begun=begun))
    found: list[str] = []
    miss = None
    for card in guesses:
        if deal.role(card, judge) != "agent":
            miss = card
            break
        found.append(card)
        if not deal.has_agents_left(judge, found_in(turns) + found):
            break
    turns.append(begun.model_copy(update={"found": tuple(found), "miss": miss}))
    return turns[-1]


def view_of(deal: Deal, turns: Sequence[Turn], seat: int, task: Task = "wait", begun: Turn | None = None) -> SeatView:
    """The board, the seat's own side and the turns. Of the other side, only whether its agents are all found."""
    return SeatView(
        seat=seat,
        task=task,
        board=deal.board,
        side=deal.sides[seat],
        turns=tuple(turns),
        most_turns=deal.turns,
        begun=begun,
        partner_is_done=not deal.has_agents_left(1 - seat, found_in(turns)),
    )


def _read_clue(board: Sequence[str], reply: str) -> tuple[str, int]:
    clue, number = read_clue(reply, board)
    if number > AGENTS_A_SIDE:
        raise Illegal(f"The number must be at most {AGENTS_A_SIDE}.")
    return clue, number


def _read_guesses(cards: Sequence[str], reply: str, may_pass: bool) -> list[str]:
    guesses = answer_list(reply, [*cards, NO_GUESS] if may_pass else cards)
    if NO_GUESS in guesses and len(guesses) > 1:
        raise Illegal(f'Give either words or "{NO_GUESS}", not both.')
    return [] if NO_GUESS in guesses else guesses
