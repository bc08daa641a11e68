"""Playing a study's episodes into its folder, and recording those that are given up."""

import asyncio
from collections.abc import Mapping

from ..errors import log
from ..format.abandoned import Abandoned
from ..format.identity import Kind
from ..format.record import Record
from ..format.study import Seated
from ..plan.dealer import Dealer
from ..plan.plan import Job, Plan
from ..play.resume import resumed
from ..play.runner import Runner
from ..records.manifests import with_references
from ..records.writer import Writer
from .abandoned import bare_moves, played_so_far
from .participant import Participant
from .providers import Providers

MOST_TRIES = 3
"""For an episode whose calls fail although its model answers others."""
PAUSE_SECONDS = 0.5


class Tables:
    """All that a study does with episodes. `participants` are its people, by name."""

    def __init__(
        self,
        dealer: Dealer,
        plan: Plan,
        runner: Runner,
        writer: Writer,
        providers: Providers,
        participants: Mapping[str, Participant],
    ) -> None:
        self._dealer, self._plan, self._runner, self._writer = dealer, plan, runner, writer
        self._providers, self._participants = providers, participants
        self._abandoned = {each.id for each in writer.folder.abandoned()}

    def seated(self, players: tuple[str, ...], index: int) -> Seated:
        """The entry for a new episode."""
        job = self._job(players, index)
        return Seated(episode=job.id, protocol=self._dealer.protocol.id, index=index, players=players)

    def can_play(self, seated: Seated) -> bool:
        """It cannot if the server was started again with other partners or settings."""
        is_known = all(name in self._plan.players or name in self._participants for name in seated.players)
        return is_known and self._job(seated.players, seated.index).id == seated.episode

    def lay(self, seated: Seated) -> None:
        """Plan an episode in the folder, and put what its people last saw and sent back on their pages."""
        people = {name: self._participants[name] for name in seated.players if name in self._participants}
        team = (seated.protocol, seated.players), (seated.index,)
        self._writer.adopt(self._plan.only([team], joining=[each.planned for each in people.values()]))
        self._writer.save_manifest(with_references(self._writer.manifest, self._plan))
        try:
            _, moves = resumed(self._job(seated.players, seated.index), self._writer)
        except Exception:  # `play` reports it
            return
        for request, said in moves:
            person = people.get(seated.players[request.seat])
            if person:
                person.request, person.view, person.sent = request, request.view, said.text

    async def play(self, seated: Seated) -> Record | str:
        """The episode's record, or why there will be none. It waits for a model that is down."""
        job, failures = self._job(seated.players, seated.index), 0
        records: list[Record] = []
        while reason := await self._runner.play(job, records.append):
            failures += self._providers.are_up(seated.players)
            if self._providers.are_lost(seated.players) or failures == MOST_TRIES:
                log.warning("episode %s is abandoned: %s", seated.episode, reason)
                return reason
            await asyncio.sleep(PAUSE_SECONDS)
        return records[0]

    def abandon(self, seated: Seated, reason: str) -> None:
        """Move what was played from the journal to abandoned.jsonl. A second call does nothing."""
        manifest, steps = self._writer.manifest, self._writer.recall(seated.episode)
        if seated.episode not in self._abandoned:
            try:
                dealer = Dealer.stored(manifest.protocols[seated.protocol], self._plan.registry)
                team = tuple(manifest.players[name].identity for name in seated.players)
                episode, _ = resumed(Job(dealer, seated.index, team), self._writer)
                events, so_far = played_so_far(episode, len(steps))
            except Exception:  # the game's own fault may be why it is abandoned
                events, so_far = bare_moves(steps), None
            where = seated.model_dump(include={"protocol", "index", "players"})
            self._writer.abandon(Abandoned(id=seated.episode, **where, reason=reason, events=events, so_far=so_far))
            self._abandoned.add(seated.episode)
        self._writer.drop(seated.episode, seated.players, "the episode was abandoned")

    def kind_of(self, name: str) -> Kind:
        """Whether a player of an open episode is a person, a model or a bot."""
        return "human" if name in self._participants else self._plan.players[name].identity.kind

    def _job(self, players: tuple[str, ...], index: int) -> Job:
        planned = [self._plan.players.get(name) or self._participants[name].planned for name in players]
        return Job(self._dealer, index, tuple(player.identity for player in planned))
