"""The rules: say the same word as your partner, and never one that was said before."""

from random import Random
from typing import Any, Literal, Self

from pydantic import Field, model_validator

import coopbench
from coopbench import Ask, Forfeit, Instance, Play, WordSettings, answer_word, ask_all, lenient, non_words
from coopbench_vectors import spoken

from .prompts import PlayerView

Pair = tuple[str, str]
Ending = Literal["matched", "repeated", "not_a_word", "out_of_rounds", "forfeit"]
read_word = lenient(answer_word)


class Settings(WordSettings):
    """The length of a game, its opening, and what counts as a word."""

    validator: str = Field(default="dictionary", description="what decides whether a word exists")
    max_rounds: int = Field(default=20, ge=1, le=500, description="rounds before the game is lost")
    opening: Literal["free", "dealt"] = Field(default="dealt", description="dealt: two random words; or free")

    @model_validator(mode="before")
    @classmethod
    def _only_english_is_dealt(cls, values: Any) -> Any:
        return values if values.get("language", "en") == "en" else {"opening": "free", **values}

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.opening == "dealt" and self.language != "en":
            raise ValueError("opening=dealt has English words only")
        return self


class Deal(Instance):
    """The limits of a game, and each seat's opening word if those are dealt."""

    max_rounds: int
    language: str
    opening: Pair | None


class Outcome(coopbench.Outcome):
    """The words said, and the one that lost the game, if one did."""

    ending: Ending
    rounds: int
    words: tuple[Pair, ...]
    """Each round's words by seat, after the dealt ones if there are any."""
    offending_seat: int | None = None
    offending_word: str | None = None

    def describe(self) -> str:
        return {
            "matched": f"Both said “{self.words[-1][0] if self.words else ''}”, in round {self.rounds}. That wins.",
            "repeated": f"“{self.offending_word}” had been said before, so the game is lost.",
            "not_a_word": f"“{self.offending_word}” is not in the dictionary, so the game is lost.",
            "out_of_rounds": f"There was no match in {self.rounds} rounds.",
            "forfeit": "A player gave no word, so the game is lost.",
        }[self.ending]


def deal(settings: Settings, rng: Random) -> Deal:
    """Draw two common words, which count only if the opening is dealt."""
    first, second = rng.sample(spoken()[:3000], 2)
    opening = (first, second) if settings.opening == "dealt" else None
    return Deal(max_rounds=settings.max_rounds, language=settings.language, opening=opening)


def play(deal: Deal) -> Play[Outcome]:
    """Rounds of two words at once, until they match or one is foul."""
    said = [deal.opening] if deal.opening else []

    def end(ending: Ending, rounds: int, seat: int | None = None, word: str | None = None) -> Outcome:
        points = score(rounds, deal.max_rounds) if ending == "matched" else 0
        return Outcome(
            ending=ending, score=points, rounds=rounds, words=tuple(said), offending_seat=seat, offending_word=word
        )

    def view(round: int, seat: int) -> PlayerView:
        history = tuple((pair[seat], pair[1 - seat]) for pair in said)
        return PlayerView(round=round, max_rounds=deal.max_rounds, language=deal.language, history=history)

    for round in range(1, deal.max_rounds + 1):
        used = {word.casefold() for pair in said for word in pair}
        try:
            first, second = yield from ask_all(Ask(seat, view(round, seat), read_word) for seat in (0, 1))
        except Forfeit as forfeit:
            return end("forfeit", round, forfeit.seats[0])
        words = first, second
        said.append(words)

        rejected = yield from non_words(words)
        repeats = [word for word in words if word.casefold() in used]
        if rejected:
            return end("not_a_word", round, words.index(rejected[0]), rejected[0])
        if repeats:
            return end("repeated", round, words.index(repeats[0]), repeats[0])
        if first.casefold() == second.casefold():
            return end("matched", round)
    return end("out_of_rounds", deal.max_rounds)


def score(rounds: int, max_rounds: int) -> float:
    """For a match: 1 in the first round, and a step less for each further one."""
    return (max_rounds + 1 - rounds) / max_rounds
