"""How the bots choose clues and guesses. All arithmetic is exact, so every machine agrees."""

from functools import lru_cache

import numpy as np

from coopbench_codenames import strategy as codenames
from coopbench_codenames.strategy import Merits
from coopbench_vectors import ONE

from .habits import Style
from .key import Role, found_in
from .prompts import SeatView

PERCENT = ONE // 100
IDEAS_A_CARD = 40


def clue(style: Style, view: SeatView) -> str | None:
    """The fair new clue whose agents most clearly lead all wrong cards, with their number."""
    ideas, fits = _ideas(style, view.board, view.side)
    agents = view.own("agent")

    def rows(cards: list[str]) -> Merits:
        return fits[[view.board.index(card) for card in cards]]

    danger = rows(view.own("bystander")).max(axis=0, initial=style.plausible * PERCENT)
    leads = rows(agents) - np.maximum(danger, rows(view.own("assassin")).max(axis=0) + style.fear * PERCENT)
    counted = leads >= style.lead * PERCENT
    worth = 8 * (np.minimum(leads, style.ample * PERCENT) * counted).sum(axis=0) + leads.max(axis=0)
    used = {turn.clue for turn in view.turns}
    ranked = codenames.best_first(ideas, worth)
    fresh = (idea for idea in ranked if idea not in used and codenames.is_known(style, idea))
    best = codenames.first_fair(fresh, agents, view.hidden)
    return best and f"{best} {max(1, counted[:, ideas.index(best)].sum())}"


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
        fit = _fit(style, turn.clue, view.board)
        plain = (style.plausible + style.ample) * PERCENT
        since = found_in(view.turns[place + 1 :]) + chosen
        if fit and len(turn.found) + sum(fit[card] >= plain for card in since) < turn.number:
            ranked = _ranked(style, view, turn.clue)
            cards += [card for card, merit in ranked if merit >= plain and card not in chosen][:1]
    return cards


def _ranked(style: Style, view: SeatView, clue: str) -> list[tuple[str, float]]:
    """The cards that can be guessed, with their fit, the best first; none if the clue is unknown."""
    fit = _fit(style, clue, view.board)
    return sorted(((card, fit[card]) for card in view.guessable), key=lambda pair: -pair[1]) if fit else []


_fit = lru_cache(maxsize=4096)(codenames.card_merits)


@lru_cache(maxsize=64)
def _ideas(style: Style, board: tuple[str, ...], side: tuple[Role, ...]) -> tuple[list[str], Merits]:
    """The clues that a mind thinks of for a side's agents, and their fit to each card."""
    agents = [card for card, role in zip(board, side, strict=True) if role == "agent"]
    ideas = codenames.clue_ideas(style.strongest, agents, IDEAS_A_CARD)
    return ideas, codenames.blended(style, lambda anchor: _merits(anchor, board, tuple(ideas)))


@lru_cache(maxsize=1024)  # every bot meets the same boards
def _merits(anchor: str, board: tuple[str, ...], ideas: tuple[str, ...]) -> Merits:
    return codenames.merits(anchor, board, ideas).astype(np.int32)
