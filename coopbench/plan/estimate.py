"""What a run will use: from the folder's own calls where it has any, and else from bots in the models' seats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ..contracts.player import Request
from ..engine.bots import bot_reply, play_out
from ..engine.dealer import Dealer
from ..format.manifest import Team, TeamKey
from ..format.record import TOKEN_COUNTS, Record, Usage
from ..models.prices import Prices, longest_reply
from ..text import dollars
from .plan import Plan
from .players import PlannedPlayer

MOST_INSTANCES = 25
MOST_CALLS = 500
"""A team's trial ends after so many instances, or with the one in which it makes so many calls."""
TOKENS_A_MESSAGE = 4
REASONING = (500, 2_000, 8_000)
"""Tokens a reply, from a model that thinks briefly to one that thinks hard."""
_PIECE = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|\n+|\S")


@dataclass(frozen=True)
class Estimate:
    """What some episodes are likely to use."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = 0
    """US dollars, or None if a price is unknown. A model that has not played here is taken not to reason."""
    with_reasoning: Mapping[int, float | None] = field(default_factory=dict)
    """If there is such a model, the cost were it to reason for so many tokens a reply."""

    def __str__(self) -> str:
        amounts = f"{self.calls:,.0f} calls, {self.input_tokens:,.0f} tokens in and {self.output_tokens:,.0f} out"
        return f"{amounts}, for {'an unknown price' if self.cost is None else dollars(self.cost)}"


def total(parts: Iterable[Estimate | None]) -> Estimate | None:
    """The sum of estimates; None if any is missing."""
    given = list(parts)
    known = [part for part in given if part]
    if len(known) < len(given):
        return None
    lengths = REASONING if any(part.with_reasoning for part in known) else ()
    return Estimate(
        sum(part.calls for part in known),
        sum(part.input_tokens for part in known),
        sum(part.output_tokens for part in known),
        total_if_all_known(part.cost for part in known),
        {each: total_if_all_known(part.with_reasoning.get(each, part.cost) for part in known) for each in lengths},
    )


def total_if_all_known(costs: Iterable[float | None]) -> float | None:
    """The sum; None if any part is unknown, since the others would pass for the whole."""
    parts = list(costs)
    return None if None in parts else sum(filter(None, parts))


class Used:
    """The sums of some calls' usage."""

    def __init__(self) -> None:
        self.calls = 0
        self._sums: Counter[str] = Counter()
        self._counted = self._priced = 0
        self._cost = 0.0

    @property
    def says_anything(self) -> bool:
        """Whether any call had its tokens or its cost."""
        return bool(self._counted or self._priced)

    def add(self, usage: Usage) -> None:
        self.calls += 1
        if usage.input_tokens is not None and usage.output_tokens is not None:
            self._counted += 1
            for kind in TOKEN_COUNTS:
                self._sums[kind] += getattr(usage, kind) or 0
        if usage.cost is not None:
            self._priced += 1
            self._cost += usage.cost

    def mean(self, kind: str) -> float:
        """So many tokens of a kind in an average call."""
        return self._sums[kind] / max(1, self._counted)

    def cost_at(self, prices: Prices | None) -> float | None:
        """What the calls would cost at these prices; or, without prices or tokens, what they did."""
        if prices and (self._counted or prices.is_free):
            return _cost(prices, self.calls, {kind: self.mean(kind) for kind in TOKEN_COUNTS})
        return self.calls * self._cost / self._priced if self._priced else None


class History:
    """What the models have used in a folder's finished episodes."""

    def __init__(self) -> None:
        self.episodes: Counter[TeamKey] = Counter()
        self.by_seat: defaultdict[tuple[TeamKey, int], Used] = defaultdict(Used)
        self.by_player: defaultdict[tuple[str, str | None], Used] = defaultdict(Used)
        """By name and game. The game None has all its calls."""

    def add(self, record: Record) -> None:
        team = record.protocol, record.players
        self.episodes[team] += 1
        for move in record.moves:
            if move.usage:
                self.by_seat[team, move.seat].add(move.usage)
                for game in record.game, None:
                    self.by_player[record.players[move.seat], game].add(move.usage)


class Estimator:
    """Estimates a plan's teams. Those that differ only in their models share one trial, of so many `instances`."""

    def __init__(self, plan: Plan, history: History, instances: int = MOST_INSTANCES) -> None:
        self._plan, self._history, self._instances = plan, history, instances
        self._trials: dict[tuple[str, tuple[str | None, ...]], list[Estimate] | None] = {}

    def by_player(self, team: Team, episodes: int) -> dict[str, Estimate | None]:
        """What each model will use in so many of a team's episodes; None if nothing can stand in for it."""
        parts: defaultdict[str, list[Estimate | None]] = defaultdict(list)
        for seat, name in enumerate(team.players):
            player = self._plan.players[name]
            if player.connection and player.identity.kind == "model":
                parts[name].append(self._of_seat(team, seat, player, episodes) if episodes else Estimate())
        return {name: total(own) for name, own in parts.items()}

    def _of_seat(self, team: Team, seat: int, player: PlannedPlayer, episodes: int) -> Estimate | None:
        used = self._history.by_seat[team.key, seat]
        if used.says_anything:
            times, cost = episodes / self._history.episodes[team.key], used.cost_at(player.prices)
            calls = used.calls * times
            return Estimate(
                calls, calls * used.mean("input_tokens"), calls * used.mean("output_tokens"), cost and cost * times
            )
        trial = self._trial_of(team)
        if trial is None:
            return None
        return self._from_trial(trial[seat], episodes, player, self._plan.dealers[team.protocol].game.name)

    def _from_trial(self, bot: Estimate, episodes: int, player: PlannedPlayer, game: str) -> Estimate:
        """The bot gives the calls and their prompts. The player's replies are as long as any that it has here."""
        calls = bot.calls * episodes
        if not calls:
            return Estimate()
        given = bot.input_tokens / bot.calls + (_tokens(player.system) + TOKENS_A_MESSAGE if player.system else 0)
        answer = bot.output_tokens / bot.calls

        def cost(written: float, reasoning: float) -> float | None:
            written = min(written, longest_reply(player.options, player.connection))
            call = {"input_tokens": given, "output_tokens": written, "reasoning_tokens": reasoning}
            return _cost(player.prices, calls, call) if player.prices else None

        elsewhere = (self._history.by_player[player.identity.name, each] for each in (game, None))
        used = next((each for each in elsewhere if each.says_anything), None)
        if used is None:
            with_reasoning = {length: cost(answer + length, length) for length in REASONING}
            return Estimate(calls, calls * given, calls * answer, cost(answer, 0), with_reasoning)
        written, so_far = used.mean("output_tokens"), used.cost_at(None)
        if player.prices and written:
            return Estimate(calls, calls * given, calls * written, cost(written, used.mean("reasoning_tokens")))
        return Estimate(calls, calls * given, calls * written, so_far and so_far * calls / used.calls)

    def _trial_of(self, team: Team) -> list[Estimate] | None:
        identities = (self._plan.players[name].identity for name in team.players)
        bots = tuple(each.model if each.kind == "bot" else None for each in identities)
        if (team.protocol, bots) not in self._trials:
            indices = team.indices[: self._instances]
            self._trials[team.protocol, bots] = _trial(self._plan.dealers[team.protocol], bots, indices)
        return self._trials[team.protocol, bots]


def _cost(prices: Prices, calls: float, tokens: Mapping[str, float]) -> float | None:
    """Of so many calls with these tokens each. One is priced, since a price may depend on a call's length."""
    cost = prices.cost(Usage.model_validate({kind: round(count) for kind, count in tokens.items()}))
    return cost and cost * calls


def _trial(dealer: Dealer, bots: tuple[str | None, ...], indices: Sequence[int]) -> list[Estimate] | None:
    """Each seat's use in an average episode. None in `bots` is a seat for the stand-in."""
    game = dealer.game
    bot = game.stand_in or next((game.bots[name] for name in game.anchors), None)
    if bot is None:
        return None
    calls, given, written = ([0] * len(bots) for _ in range(3))

    def counting(request: Request) -> str:
        move = bot_reply(bot, request)
        calls[request.seat] += 1
        # The bot's bare moves stay in the conversation, where a model's would have their label.
        labels = len(request.messages) // 2 * _tokens("Answer:")
        given[request.seat] += labels + sum(_tokens(each["content"]) + TOKENS_A_MESSAGE for each in request.messages)
        written[request.seat] += _tokens(f"Answer: {move}")
        return move

    team = [name or counting for name in bots]
    played = 0
    while played < len(indices) and sum(calls) < MOST_CALLS:
        try:
            play_out(dealer, indices[played], team, prompted=True)
        except Exception:  # an estimate is never worth a run, which will report the game's fault itself
            return None
        played += 1
    return [Estimate(calls[seat] / played, given[seat] / played, written[seat] / played) for seat in range(len(bots))]


@lru_cache(maxsize=4096)
def _tokens(text: str) -> int:
    """About what the usual tokenizers make of English: a token for each short word, number and mark."""
    return len(_PIECE.findall(text))
