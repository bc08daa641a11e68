"""What a run will use, estimated by playing bots through the real prompts in the models' seats."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ..contracts.player import Request
from ..format.identity import bot_name
from ..format.manifest import Team
from ..plan.dealer import Dealer
from ..plan.plan import Plan
from ..plan.prices import MILLION
from .bots import Policy, bot_policy, bot_reply, play_out

MOST_INSTANCES = 25
MOST_CALLS = 500
"""A team's trial ends after so many instances, or with the one in which it makes so many calls."""
TOKENS_A_MESSAGE = 4
_PIECE = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|\n+|\S")


@dataclass(frozen=True)
class Estimate:
    """What some episodes are likely to use, if the models answer without reasoning."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = 0
    """US dollars, before any discount for cached tokens; None if a price is unknown."""

    def __str__(self) -> str:
        cost = "an unknown price" if self.cost is None else f"${self.cost:,.2f}" if self.cost >= 0.01 else "under $0.01"
        return (
            f"{self.calls:,.0f} calls, {self.input_tokens:,.0f} tokens in and {self.output_tokens:,.0f} out, for {cost}"
        )


def total(parts: Iterable[Estimate | None]) -> Estimate | None:
    """The sum of estimates; None if any is missing."""
    whole = Estimate()
    for part in parts:
        if part is None:
            return None
        whole = Estimate(
            whole.calls + part.calls,
            whole.input_tokens + part.input_tokens,
            whole.output_tokens + part.output_tokens,
            None if whole.cost is None or part.cost is None else whole.cost + part.cost,
        )
    return whole


class Estimator:
    """Estimates a plan's teams. Teams that differ only in their models share one trial."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._trials: dict[tuple[str, tuple[str | None, ...]], list[Estimate] | None] = {}

    def of_team(self, team: Team, episodes: int) -> Estimate | None:
        """What so many of a team's episodes will use; None if the game has no bot that can stand in."""
        players = [self._plan.players[name] for name in team.players]
        called = [seat for seat, player in enumerate(players) if player.connection and player.identity.kind == "model"]
        if not called or not episodes:
            return Estimate()
        bots = tuple(bot_name(each.identity) if each.identity.kind == "bot" else None for each in players)
        if (team.protocol, bots) not in self._trials:
            self._trials[team.protocol, bots] = _trial(self._plan.dealers[team.protocol], bots, len(team.indices))
        by_seat = self._trials[team.protocol, bots]
        if by_seat is None:
            return None
        parts = []
        for seat in called:
            system = players[seat].system
            for_system = by_seat[seat].calls * (_tokens(system) + TOKENS_A_MESSAGE) if system else 0
            given = (by_seat[seat].input_tokens + for_system) * episodes
            written = by_seat[seat].output_tokens * episodes
            prices = players[seat].prices
            cost = (given * prices.input + written * prices.output) / MILLION if prices else None
            parts.append(Estimate(by_seat[seat].calls * episodes, given, written, cost))
        return total(parts)


def _trial(dealer: Dealer, bots: tuple[str | None, ...], instances: int) -> list[Estimate] | None:
    """Each seat's use in an average episode. None in `bots` is a seat for the stand-in."""
    game = dealer.game
    if not game.bots:
        return None
    stand_in = game.stand_in or game.bots[game.panel[0]]
    calls, given, written = ([0] * len(bots) for _ in range(3))

    def counting(request: Request) -> str:
        move = bot_reply(stand_in, request)
        calls[request.seat] += 1
        # The bot's bare moves stay in the conversation, where a model's would have their label.
        labels = len(request.messages) // 2 * _tokens("Answer:")
        given[request.seat] += labels + sum(_tokens(each["content"]) + TOKENS_A_MESSAGE for each in request.messages)
        written[request.seat] += _tokens(f"Answer: {move}")
        return move

    team: list[Policy] = [bot_policy(game, name) if name else counting for name in bots]
    played = 0
    while played < min(instances, MOST_INSTANCES) and sum(calls) < MOST_CALLS:
        try:
            play_out(dealer, played, team, prompted=True)
        except Exception:  # an estimate is never worth a run, which will report the game's fault itself
            return None
        played += 1
    return [Estimate(calls[seat] / played, given[seat] / played, written[seat] / played) for seat in range(len(bots))]


@lru_cache(maxsize=4096)
def _tokens(text: str) -> int:
    """About what the usual tokenizers make of English: a token for each short word, number and mark."""
    return len(_PIECE.findall(text))
