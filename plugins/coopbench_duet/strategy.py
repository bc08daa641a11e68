"""How the bots choose clues and guesses. All arithmetic is exact, so every machine agrees."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from coopbench_codenames.anchors import card_merits, clue_ideas, first_fair
from coopbench_codenames.bots import ANCHORS
from coopbench_codenames.minds import merits
from coopbench_vectors import ONE

from .key import Role, found_in
from .prompts import SeatView

PERCENT = ONE // 100
IDEAS_A_CARD = 40


@dataclass(frozen=True)
class Style:
    """A bot's minds and its daring. The figures are hundredths of the similarity of a word to itself."""

    minds: tuple[str, ...]
    lead: int
    """A clue counts for an agent if it fits it this much better than any wrong card."""
    plausible: int
    """A card that a clue fits less is not guessed for it, unless it is the turn's first guess."""
    fear: int = 10
    """An assassin counts as fitting this much better than it does."""
    ample: int = 15
    """A greater lead adds nothing to a clue's worth."""


STYLES = {
    "anchor-a": Style(("anchor-a",), lead=8, plausible=20),
    "anchor-b": Style(("anchor-b",), lead=4, plausible=20),
    "anchor-c": Style(("anchor-c",), lead=6, plausible=25),
    "expert": Style(ANCHORS, lead=6, plausible=20),
}


def clue(style: Style, view: SeatView) -> str | None:
    """The fair new clue whose agents most clearly lead all wrong cards, with their number."""
    ideas, fits = _ideas(style.minds, view.board, view.side)
    agents = view.own("agent")

    def rows(cards: list[str]) -> NDArray[np.int32]:
        return fits[[view.board.index(card) for card in cards]]

    danger = rows(view.own("bystander")).max(axis=0, initial=style.plausible * PERCENT)
    leads = rows(agents) - np.maximum(danger, rows(view.own("assassin")).max(axis=0) + style.fear * PERCENT)
    counted = leads >= style.lead * PERCENT
    worth = 8 * (np.minimum(leads, style.ample * PERCENT) * counted).sum(axis=0) + leads.max(axis=0)
    used = {turn.clue for turn in view.turns}
    best = first_fair((idea for idea in _best_first(ideas, worth) if idea not in used), agents, view.hidden)
    return best and f"{best} {max(1, counted[:, ideas.index(best)].sum())}"


def _best_first(ideas: list[str], worth: NDArray[np.int64]) -> Iterator[str]:
    """The first nearly always serves, so sorting them all would be waste."""
    for _ in ideas:
        place = worth.argmax()
        yield ideas[place]
        worth[place] = np.iinfo(worth.dtype).min


def guesses(style: Style, view: SeatView) -> str | None:
    """The cards that fit the clue, up to its number; and then one that an earlier clue still plainly points to."""
    assert view.begun is not None
    chosen: list[str] = []
    if view.begun.clue:
        ranked = _ranked(style, view, view.begun.clue)
        if not ranked:
            return None
        more = [card for card, fit in ranked[1 : view.begun.number] if fit >= style.plausible * PERCENT]
        chosen = [ranked[0][0], *more]
    return ", ".join(chosen + _left_over(style, view, chosen)[:1]) or None


def _left_over(style: Style, view: SeatView, chosen: list[str]) -> list[str]:
    """For each earlier clue with too few cards found, the card that fits it best, if it fits very well."""
    cards = []
    for place, turn in enumerate(view.turns):
        if turn.guesser != view.seat or not turn.clue or len(turn.found) >= turn.number:
            continue
        fit = _fit(style.minds, turn.clue, view.board)
        plain = (style.plausible + style.ample) * PERCENT
        since = found_in(view.turns[place + 1 :]) + chosen
        if fit and len(turn.found) + sum(fit[card] >= plain for card in since) < turn.number:
            ranked = _ranked(style, view, turn.clue)
            cards += [card for card, merit in ranked if merit >= plain and card not in chosen][:1]
    return cards


def _ranked(style: Style, view: SeatView, clue: str) -> list[tuple[str, float]]:
    """The cards that can be guessed, with their fit, the best first; none if the clue is unknown."""
    fit = _fit(style.minds, clue, view.board)
    return sorted(((card, fit[card]) for card in view.guessable), key=lambda pair: -pair[1]) if fit else []


_fit = lru_cache(maxsize=4096)(card_merits)


@lru_cache(maxsize=512)
def _ideas(
    minds: tuple[str, ...], board: tuple[str, ...], side: tuple[Role, ...]
) -> tuple[list[str], NDArray[np.int32]]:
    """The clues that the last of these minds thinks of for a side's agents, and their mean fit to each card."""
    if len(minds) == 1:
        agents = [card for card, role in zip(board, side, strict=True) if role == "agent"]
        ideas = clue_ideas(minds[0], agents, IDEAS_A_CARD)
        return ideas, merits(minds[0], board, ideas).astype(np.int32)
    ideas, fits = _ideas(minds[-1:], board, side)
    total = fits + np.sum([merits(mind, board, ideas) for mind in minds[:-1]], axis=0)
    return ideas, (total // len(minds)).astype(np.int32)
