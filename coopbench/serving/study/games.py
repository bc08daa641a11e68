"""Playing a study's games: those that go into its folder, those that are given up, and the one for practice.

A fault in what a game has to say to people, besides its screens, must never cost them a game.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from pydantic import JsonValue

from ...api_keys import safe_message
from ...contracts.player import Request
from ...contracts.screens import Screen
from ...engine.bots import bot_reply
from ...engine.dealer import Dealer
from ...engine.episode import Episode, judge, pending_words, step
from ...engine.replay import replay
from ...errors import log
from ...format.identity import PlayerKind, bot_identity
from ...format.journal import JournalStep, Said
from ...format.record import Event, Move, Record
from ...format.study import Abandoned, Practised, Seated
from ...models.faults import ProviderError
from ...plan.plan import Job, Plan
from ...running.runner import Runner, Validators, resumed
from ...store.manifest_changes import with_references
from ...store.writer import Writer
from ..server import Providers
from .attendance import Participant
from .design import Design
from .private import Private

_UNPLAYED = Said(text="", cut_off=True, notes="unplayed")

MOST_TRIES = 3
"""For an episode whose calls fail although its model answers others."""
PAUSE_SECONDS = 0.5

T = TypeVar("T")


def played_so_far(episode: Episode, steps: int) -> tuple[tuple[Event, ...], dict[str, JsonValue]]:
    """The events and the outcome of an episode that has had so many steps, once the rest is forfeited. That ends it."""
    while not episode.done:
        step(episode, lambda request: _UNPLAYED)
        if pending_words(episode) is not None:
            judge(episode, rejected=())
    record = episode.record()
    events = [event for event in record.events if not (event.kind == "move" and event.notes == _UNPLAYED.notes)]
    return tuple(events[:steps]), record.outcome


def bare_moves(steps: Sequence[JournalStep]) -> tuple[Event, ...]:
    """The replies without their prompts, for an episode that cannot be replayed."""
    replies = [each for each in steps if each.kind == "reply"]
    return tuple(Move(seat=each.seat, prompt="", reply=each.reply.text, usage=each.reply.usage) for each in replies)


class Tables:
    """All that a study does with episodes. `participants` are its people, by name."""

    def __init__(
        self, dealer: Dealer, plan: Plan, runner: Runner, writer: Writer, participants: Mapping[str, Participant]
    ) -> None:
        self._dealer, self._plan, self._runner, self._writer = dealer, plan, runner, writer
        self._providers, self._participants = Providers(runner), participants
        self._abandoned = {each.id for each in writer.folder.abandoned()}

    def seated(self, players: tuple[str, ...], index: int) -> Seated:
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

    def player_kind(self, name: str) -> PlayerKind:
        return "human" if name in self._participants else self._plan.players[name].identity.kind

    def _job(self, players: tuple[str, ...], index: int) -> Job:
        planned = [self._plan.players.get(name) or self._participants[name].planned for name in players]
        return Job(self._dealer, index, tuple(player.identity for player in planned))


async def practise(design: Design, participant: Participant, validators: Validators, private: Private) -> None:
    """Play a game in each role, from where they were left, and leave the last result on the person's page."""
    real, game = design.dealer, design.dealer.game
    dealer = Dealer(game, real.settings, real.protocol.seed, split="train")
    has_panel = not (game.panel_problem and game.panel_problem(real.settings))
    bot = game.bots[game.anchors[0] if has_panel or "random" not in game.bots else "random"]
    earlier = deque(private.practice[participant.name])

    async def play(episode: Episode, seat: int) -> None:
        while not episode.done:
            step(episode, lambda request: None if request.seat == seat else bot_reply(bot, request))
            if (words := pending_words(episode)) is not None:
                judge(episode, await _rejected(validators, real.protocol.id, words))
            elif episode.pending and earlier:
                episode.submit(seat, earlier.popleft())
            elif episode.pending:
                move = (await participant.reply(episode.pending[0])).text
                private.note(Practised(person=participant.name, move=move))
                episode.submit(seat, move)

    for number, seat in enumerate(design.roles.values()):
        if number and not earlier:
            participant.practises_on = asyncio.Event()
            await participant.practises_on.wait()
            participant.practises_on = None
        episode = Episode(dealer, number, [bot_identity("bot")] * len(dealer.protocol.roles))
        participant.begin(-number)  # real episodes count from 1
        await play(episode, seat)
        participant.show_result(debrief(dealer, episode.record(), seat), episode.outcome.score)


async def _rejected(validators: Validators, protocol: str, words: tuple[str, ...]) -> Sequence[str]:
    """None during an outage, for which only a game that counts must wait."""
    try:
        return await validators.rejected(protocol, words)
    except ProviderError:
        return ()


def instructions(dealer: Dealer) -> str | None:
    write = dealer.game.instructions
    return _spared(lambda: write(dealer.settings)) if write else None


async def doubt(dealer: Dealer, validators: Validators, request: Request, text: str) -> str | None:
    """Why a person may not mean a move that is legal. Raises `Illegal` for one that is not."""
    move, query = request.parse(text), dealer.game.doubt
    found = _spared(lambda: query(request.view, move)) if query else None
    is_a_word = isinstance(move, str) and validators.has_one(dealer.protocol.id)
    if not found and is_a_word and await _rejected(validators, dealer.protocol.id, (str(move),)):
        return f"“{move}” is not in our dictionary, so sending it may lose the game. Is it spelt right?"
    return found


def debrief(dealer: Dealer, record: Record, seat: int) -> Screen | None:
    return _spared(lambda: _replayed_debrief(dealer, record, seat))


def _replayed_debrief(dealer: Dealer, record: Record, seat: int) -> Screen | None:
    episode = Episode(dealer, record.index, record.team, prompted=False)
    views = [request.view for request, _ in replay(episode, record.events, exact=False) if request.seat == seat]
    if not views:
        return None
    if dealer.game.debrief and isinstance(episode.outcome, dealer.game.outcome):
        return dealer.game.debrief(views[-1], episode.outcome, seat)
    last = views[-1].screen()
    return last and last.model_copy(update={"title": "The game is over", "text": episode.outcome.describe(), "pick": 0})


def _spared(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except Exception as error:
        log.warning("the game's words for people raised %s", safe_message(repr(error)))
        return None
