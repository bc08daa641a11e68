"""Episodes that the caller steps, as `deal` gives them. Bots and functions may play the other seats."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial
from typing import Any, get_args

from ..contracts.asking import Forfeit
from ..contracts.game import Game
from ..contracts.hooks import Reject
from ..contracts.player import Reply, Request
from ..engine.bots import bot_reply
from ..engine.episode import Episode
from ..engine.story import AnyReply
from ..errors import UsageError, require_known
from ..format.identity import SELF, PlayerIdentity, Split
from ..models.agents import reply_at_once
from ..registry import Registry
from .order import order_of
from .plan import Job, Plan
from .planner import Planner, make_plan
from .players import Connector, Who, checked_name

LookedUpWords = tuple[str, ...]


@dataclass(eq=False)
class Deck:
    """The arguments of `deal`, and their plan. A pickle holds only those, and the other process plans the same."""

    game: str | Game
    seed: int = 0
    settings: Mapping[str, Any] | None = None
    player: str = "policy"
    partners: Who | Sequence[Who] = SELF
    role: str | None = None
    split: Split = "train"
    registry: Registry | None = None

    def __post_init__(self) -> None:
        require_known("split", self.split, get_args(Split))
        connector = Connector(self.registry or Registry())
        caller = connector.spec_for(PlayerIdentity(name=checked_name(self.player), kind="model", model=self.player))
        name, games = (self.game, []) if isinstance(self.game, str) else (self.game.name, [self.game])
        given = {"games": name, "players": caller, "with": connector.specs(self.partners) or SELF, "role": self.role}
        # numpy's integers print otherwise than Python's, and so would seed other instances.
        order = order_of(given | {"seed": operator.index(self.seed), "set": self.settings}, self.split)
        self.plan = make_plan([order], connector, games=games, add=Planner.add_empty_teams)
        for partner, planned in self.plan.players.items():
            if planned.makes_calls:
                raise UsageError(
                    f"deal makes no calls, so {partner} cannot be a partner; use bots or functions, play its seats "
                    "too, or play through `coopbench openenv`"
                )
        (self.protocol,) = (dealer.protocol for dealer in self.plan.dealers.values())
        # The version and the settings as they were read, since another machine may have other packages and files.
        self.game = self.game if games else self.protocol.versioned
        self.settings, self.registry = self.protocol.settings, connector.registry

    def instances(self, count: int) -> Sequence[int]:
        """The numbers of those that `run` plays for this `--episodes`."""
        (contest,) = self.plan.contests
        return contest.instances(count) if contest.seats_in_turn else range(count)

    def jobs_at(self, index: int, rollout: int = 0) -> list[Job]:
        """One for each of the caller's teams on an instance."""
        return self.plan.jobs_at(self.protocol.id, index, rollout)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_deck, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        identities = {name: player.identity for name, player in self.plan.players.items()}
        return bytes(cloudpickle.dumps(([getattr(self, each.name) for each in fields(self)], identities)))


@lru_cache(maxsize=64)  # a worker is sent many episodes of one deck
def _unpickled_deck(data: bytes) -> Deck:
    import cloudpickle

    arguments, identities = cloudpickle.loads(data)
    deck = Deck(*arguments)
    for name, player in deck.plan.players.items():  # a function's hash may not survive the journey
        deck.plan.players[name] = replace(player, identity=identities[name])
    return deck


class Dealt(Episode):
    """Its partners move as soon as they are asked, so only the caller's seats are ever pending.

    A game is a generator, which Python cannot copy. So a copy is made by playing again what has been said: `replies`,
    by seat, with the validator's `verdicts`. `agents` are the partners' instances, as they were after that.
    """

    def __init__(
        self,
        deck: Deck,
        job: Job,
        replies: Sequence[tuple[int, AnyReply]] = (),
        verdicts: Mapping[LookedUpWords, Collection[str]] | None = None,
        agents: Mapping[int, Callable[..., Any]] | None = None,
    ) -> None:
        self._deck, self._job = deck, job
        self._verdicts, self._agents = dict(verdicts or {}), dict(agents or {})
        self._partners = frozenset(seat for seat, player in enumerate(job.team) if player.name != deck.player)
        _, reject = deck.plan.validators[job.dealer.protocol.id] or (None, None)
        remembering = reject and partial(_remembered, reject, self._verdicts)
        self._is_callers_turn = False
        super().__init__(job.dealer, job.index, job.team, reject=remembering, rollout=job.rollout, learner=job.learner)
        for seat, reply in replies:
            self.submit(seat, reply)
        self._let_partners_move()

    @property
    def pending(self) -> list[Request]:
        """The requests that wait for a reply. A partner that has raised is asked again."""
        if self._partners:
            self._let_partners_move()
        return list(self._pending.values())

    def copy(self, rollout: int | None = None) -> "Dealt":
        """The same episode at the same turn. With another `rollout` it is a branch, with an id and seeds of its own."""
        if rollout is not None and not (type(rollout) is int and rollout >= 0):
            raise ValueError(f"a rollout is a whole number from 0, and not {rollout!r}")
        job = self._job if rollout is None else replace(self._job, rollout=rollout)
        return Dealt(self._deck, job, self._replies(), self._verdicts, deepcopy(self._agents))

    def __copy__(self) -> "Dealt":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Dealt":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        place = self.players, self.index, self.rollout
        return _unpickled, (self._deck, place, self._replies(), self._verdicts, cloudpickle.dumps(self._agents))

    def _replies(self) -> list[tuple[int, AnyReply]]:
        return [(attempt.seat, attempt.reply) for attempt in self._attempts() if attempt.reply is not None]

    def _advance(self, answer: Any, forfeit: Forfeit | None = None) -> None:
        super()._advance(answer, forfeit)
        if self._partners and self._is_callers_turn:
            self._let_partners_move()

    def _let_partners_move(self) -> None:
        self._is_callers_turn = False
        try:
            while due := self._partners & self._pending.keys():
                seat = min(due)
                self.submit(seat, self._partners_reply(self._pending[seat]))
        finally:
            self._is_callers_turn = True

    def _partners_reply(self, request: Request) -> str | Reply:
        seat, job = request.seat, self._job
        planned = self._deck.plan.players[self.players[seat]]
        if planned.agent is None:
            return bot_reply(job.dealer.bot_in(job.index, job.team, seat), request)
        if planned.agent.has_memory and seat not in self._agents:
            self._agents[seat] = planned.agent.function()
        return reply_at_once(self._agents.get(seat, planned.agent.function), planned.as_sent(request))


def _remembered(
    reject: Reject, verdicts: dict[LookedUpWords, Collection[str]], words: Sequence[str]
) -> Collection[str]:
    asked = tuple(words)
    if asked not in verdicts:
        verdicts[asked] = tuple(reject(words))
    return verdicts[asked]


def _unpickled(
    deck: Deck,
    place: tuple[tuple[str, ...], int, int],
    replies: Sequence[tuple[int, AnyReply]],
    verdicts: Mapping[LookedUpWords, Collection[str]],
    agents: bytes,
) -> Dealt:
    import cloudpickle

    players, index, rollout = place
    (job,) = (each for each in deck.jobs_at(index, rollout) if each.team_key[1] == players)
    return Dealt(deck, job, replies, verdicts, cloudpickle.loads(agents))


def origin_of(episode: Dealt) -> tuple[Plan, Job]:
    """What an episode was dealt from. It is no attribute, since all of those are public."""
    return episode._deck.plan, episode._job  # noqa: SLF001
