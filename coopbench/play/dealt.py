"""Episodes that the caller steps, in which bots and functions may play the other seats."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from ..agents.player import AgentPlayer, reply_at_once
from ..contracts.asking import Forfeit
from ..contracts.player import Reply, Request
from ..contracts.sources import Reject
from ..plan.deck import Deck
from ..plan.partners import bot_in
from ..plan.plan import Job, Plan
from .attempt import AnyReply
from .bots import bot_reply
from .episode import Episode

Words = tuple[str, ...]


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
        verdicts: Mapping[Words, Collection[str]] | None = None,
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
        if not isinstance(planned.connection, AgentPlayer):
            return bot_reply(bot_in(job.dealer, job.index, job.team, seat), request)
        if planned.connection.has_memory and seat not in self._agents:
            self._agents[seat] = planned.connection.agent()
        return reply_at_once(self._agents.get(seat, planned.connection.agent), planned.as_sent(request))


def _remembered(reject: Reject, verdicts: dict[Words, Collection[str]], words: Sequence[str]) -> Collection[str]:
    asked = tuple(words)
    if asked not in verdicts:
        verdicts[asked] = tuple(reject(words))
    return verdicts[asked]


def _unpickled(
    deck: Deck,
    place: tuple[tuple[str, ...], int, int],
    replies: Sequence[tuple[int, AnyReply]],
    verdicts: Mapping[Words, Collection[str]],
    agents: bytes,
) -> Dealt:
    import cloudpickle

    players, index, rollout = place
    (job,) = (each for each in deck.jobs_at(index, rollout) if each.team_key[1] == players)
    return Dealt(deck, job, replies, verdicts, cloudpickle.loads(agents))


def origin_of(episode: Dealt) -> tuple[Plan, Job]:
    """What an episode was dealt from. It is no attribute, since all of those are public."""
    return episode._deck.plan, episode._job  # noqa: SLF001
