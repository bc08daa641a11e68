"""A running study: the rules by which its people go from one phase to the next. `records/roll.py` has the phases."""

import asyncio
import hashlib
import hmac
import secrets
from datetime import UTC, datetime

from ..errors import log
from ..format.private import Worker
from ..format.record import Record
from ..format.study import Closed, Entered, Joined, Opened, Phase, Seated, StudyEntry
from ..keys import safe_message
from ..plan.plan import Plan
from ..play.runner import Runner
from ..records.writer import Writer
from .clock import Clock
from .design import LONGEST_WAIT, Design
from .guiding import debrief, verdict
from .participant import Participant
from .practice import practise
from .private import Private
from .providers import Providers
from .roll import ACTIVE, Person, Roll
from .seats import choose_seats
from .tables import Tables

TICK_SECONDS = 0.25
MOST_BROKEN = 3
"""Someone who has had so many games broken off has done enough."""
NOT_YOUR_FAULT = "That is not your fault, and it does not count against you."
PARTNER_LEFT = f"Another player has left, so this game cannot go on. {NOT_YOUR_FAULT}"
OUR_FAULT = f"This game could not be finished, because of a problem on our side. {NOT_YOUR_FAULT}"


class Study:
    """It starts from whatever study.jsonl holds, and goes on with the open episodes."""

    def __init__(
        self, design: Design, plan: Plan, runner: Runner, writer: Writer, private: Private, tasks: asyncio.TaskGroup
    ) -> None:
        self.design, self.private, self.runner = design, private, runner
        self.roll = Roll(writer.folder.study())
        self.clock = Clock()
        self.providers = Providers(runner.model_channels(), runner.validators.channels())
        self.participants: dict[str, Participant] = {}
        self.scores: dict[str, float] = {}
        """Of the finished episodes, by id."""
        self._writer, self._tasks = writer, tasks
        self.tables = Tables(design.dealer, plan, runner, writer, self.providers, self.participants)
        self._games: dict[str, asyncio.Task[None]] = {}
        """By episode; and for practice, by person."""
        self._shown: dict[str, object] = {}
        self._started = datetime.now(UTC)
        self._note_opening(writer.folder.idle_seconds())
        self._resume()
        tasks.create_task(self._keep_time())

    # What pages ask

    @property
    def is_admitting(self) -> bool:
        """Whether there is a place. Those who left or were dismissed hold none."""
        holders = sum(person.phase in ACTIVE or person.phase == "done" for person in self.roll.people.values())
        return holders < self.design.participants and not self._has_no_partners

    def token_for(self, identity: str | None) -> str:
        """The same for the same worker or browser, so that joining twice is joining once. Only its hash is stored."""
        if identity is None:
            return secrets.token_urlsafe(24)
        return hmac.new(self.private.secret.encode(), identity.encode(), "sha256").hexdigest()

    def join(self, token: str, worker: str | None, submission: str | None) -> None:
        """Admit a person, who has given any consent that is asked."""
        name = f"human/{secrets.token_hex(5)}"
        if worker:
            self.private.note(Worker(person=name, worker=worker, submission=submission))
        consented = True if self.design.consent else None
        self._record(Joined(person=name, token_hash=_hash(token), consented=consented, practice=self.design.practice))
        self._connect(self.roll.people[name])
        self.arrive(token)

    def arrive(self, token: str) -> Person | None:
        """The person whose token this is, who now counts as present."""
        person = self.roll.by_token.get(_hash(token))
        if person:
            participant = self.participants[person.name]
            is_back = not participant.is_present
            participant.hear()
            if person.phase == "left" and self.is_admitting:
                self._enter(person, "lobby", "came back")
            if is_back:
                self._match()
        return person

    def proceed(self, person: Person) -> None:
        """Go on from practice or a result; or take the code, after a long wait."""
        if person.phase in ("practice", "result"):
            self._stop_game(person.name)
            if person.has_finished:
                self._enter(person, "done", "finished")
            elif person.broken_off >= MOST_BROKEN:
                self._enter(person, "done", "too many games were broken off")
            else:
                self._enter(person, "lobby")
            self._match()
        elif self.may_stop(person):
            self._release(person, "done", "waited too long")

    def may_stop(self, person: Person) -> bool:
        """Whether they have waited for long enough, for other people or for a model, to be offered the code."""
        if person.phase == "lobby":
            is_hopeless = len(self.roll.active) < self.design.people and not self.is_admitting
            return is_hopeless or self.waited(person) > self.design.patience
        if person.phase != "playing":
            return False
        group = [self.participants[each.name] for each in self.roll.group(person.seated[-1])]
        stalled = self.clock.now - max(each.last_progress for each in group)
        return stalled > self.design.patience and not any(each.turn for each in group)

    def waited(self, person: Person) -> float:
        """Seconds in their present phase, of which none are lost by a restart."""
        return (datetime.now(UTC) - (person.since or self._started)).total_seconds()

    def seconds_left(self, person: Person) -> float | None:
        """For the move that is due, if other people wait for it."""
        participant = self.participants[person.name]
        if person.phase != "playing" or not participant.turn or len(self.roll.group(person.seated[-1])) == 1:
            return None
        return max(0, participant.last_progress + self.design.patience - self.clock.now)

    def lobby(self) -> list[Person]:
        """Those who wait and are there, the longest first."""
        waiting = (person for person in self.roll.active.values() if person.phase == "lobby")
        return [person for person in waiting if self.participants[person.name].is_present]

    # What time does

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            stalled = self.clock.tick()
            if stalled > max(self.design.patience, 10 * TICK_SECONDS):
                self._note_opening(stalled)
            self._writer.mark_alive()
            self.providers.revive()
            for person in list(self.roll.active.values()):
                self._check(person)
            self._match()

    def _check(self, person: Person) -> None:
        participant, patience = self.participants[person.name], self.design.patience
        if person.phase not in ACTIVE:
            return
        if self.seconds_left(person) == 0:
            others = [self.participants[each.name] for each in self.roll.group(person.seated[-1]) if each is not person]
            # If nobody is waiting, or they have not been back since a restart, the fault may well be ours.
            is_to_blame = participant.was_heard and any(each.is_present and not each.turn for each in others)
            self._release(person, "dismissed" if is_to_blame else "left", "made no move in time")
        elif participant.absent_for > patience:
            self._release(person, "left", "the page was closed")
        elif person.phase == "lobby" and participant.is_present and self.waited(person) > LONGEST_WAIT * patience:
            self._enter(person, "done", "waited too long")

    def _release(self, person: Person, phase: Phase, reason: str) -> None:
        """End a person's part, and any game that they are in."""
        seated = person.seated[-1] if person.phase == "playing" else None
        if phase != "done" and person.has_earned_code:
            phase, reason = "done", "finished" if person.has_finished else "our server was down"
        self._enter(person, phase, reason)
        self._stop_game(person.name)
        if seated:
            self._stop_game(seated.episode)
            self._close_unfinished(seated, OUR_FAULT if phase == "done" else PARTNER_LEFT, f"{person.name}: {reason}")

    # The lobby, and the games

    @property
    def _has_no_partners(self) -> bool:
        return all(map(self.providers.are_lost, self.design.seatings))

    def _match(self) -> None:
        lobby, size = self.lobby(), self.design.people
        for person in [each for each in lobby if self._has_no_partners or each.has_finished]:
            self._enter(person, "done", "finished" if person.has_finished else "no partner can play")
            lobby.remove(person)
        seatings = list(filter(self.providers.are_up, self.design.seatings))
        while seatings and len(lobby) >= size:
            group, lobby = lobby[:size], lobby[size:]
            seated = self.tables.seated(*choose_seats(group, seatings, self.design, self.roll))
            self._record(seated)
            self._start(seated)
        self._wake_the_waiting(len(lobby))

    def _wake_the_waiting(self, in_lobby: int) -> None:
        """Their pages change with time and with other people, and not only with their own moves."""
        for person in self.roll.active.values():
            if person.phase in ("lobby", "playing"):
                news = self.may_stop(person), in_lobby if person.phase == "lobby" else self.awaited(person)
                if self._shown.get(person.name) != news:
                    self._shown[person.name] = news
                    self.participants[person.name].touch()

    def awaited(self, person: Person) -> int:
        """How many of the other people in their game have a move to make."""
        others = (each for each in self.roll.group(person.seated[-1]) if each is not person)
        return sum(bool(self.participants[each.name].turn) for each in others)

    def _start(self, seated: Seated) -> None:
        for person in self.roll.group(seated):
            self.participants[person.name].begin(len(person.seated))
        self.tables.lay(seated)
        self._games[seated.episode] = self._tasks.create_task(self._play(seated))

    async def _play(self, seated: Seated) -> None:
        record = await self.tables.play(seated)
        del self._games[seated.episode]
        if isinstance(record, str):
            self._close_unfinished(seated, OUR_FAULT, record)
        else:
            self._close(record)

    def _close(self, record: Record) -> None:
        self.scores[record.id] = record.score
        if record.id not in self.roll.closed:
            self._record(Closed(episode=record.id, verdict=verdict(self.design.dealer, record)))
        for person in self.roll.group(self.roll.seated[record.id]):
            is_shown = person.phase == "result" and person.seated[-1].episode == record.id
            if is_shown and record.protocol == self.design.dealer.protocol.id:
                screen = debrief(self.design.dealer, record, record.players.index(person.name))
                self.participants[person.name].result = screen, record.score

    def _close_unfinished(self, seated: Seated, told: str, reason: str) -> None:
        self._record(Closed(episode=seated.episode, verdict=told, counts=False))
        self.tables.abandon(seated, reason)

    def _stop_game(self, key: str) -> None:
        if key in self._games:
            self._games.pop(key).cancel()

    # Starting, and recording

    def _note_opening(self, seconds_down: float) -> None:
        design = self.design
        self._record(Opened(episodes=design.episodes, consent=design.consent, excuses=seconds_down > design.patience))

    def _resume(self) -> None:
        """Whatever moment the last server died at, finish what it was doing."""
        for person in self.roll.people.values():
            self._connect(person)
        for record in self._writer.folder.records():
            if record.id in self.roll.seated:
                self._close(record)
        for seated in [each for each in self.roll.seated.values() if each.episode not in self.scores]:
            if seated.episode in self.roll.closed:
                self.tables.abandon(seated, "it was broken off")
            elif any(person.phase != "playing" for person in self.roll.group(seated)):
                self._close_unfinished(seated, PARTNER_LEFT, "a person left")
            elif self.tables.can_play(seated):
                self._start(seated)
            else:
                self._close_unfinished(seated, OUR_FAULT, "the study was started again with another design")

    def _connect(self, person: Person) -> None:
        participant = self.participants[person.name] = Participant(person.name, self.clock)
        self.runner.add_player(participant.planned, participant)
        if person.phase == "practice":
            self._games[person.name] = self._tasks.create_task(self._practise(person))

    async def _practise(self, person: Person) -> None:
        try:
            await practise(self.design, self.participants[person.name], self.runner.validators)
        except Exception as error:  # a game's fault must not end the study for everyone
            log.warning("the practice game raised %s", safe_message(repr(error)))
            self._enter(person, "lobby")

    def _enter(self, person: Person, phase: Phase, reason: str = "") -> None:
        self._record(Entered(person=person.name, phase=phase, reason=reason))

    def _record(self, entry: StudyEntry) -> None:
        """Applied first, so that a step which the state machine refuses is never written."""
        entry = entry.model_copy(update={"time": datetime.now(UTC)})
        self.roll.apply(entry)
        self._writer.note_in_study(entry)
        if isinstance(entry, Entered):
            self.participants[entry.person].touch()
        elif isinstance(entry, Closed):
            for person in self.roll.group(self.roll.seated[entry.episode]):
                self.participants[person.name].touch()


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
