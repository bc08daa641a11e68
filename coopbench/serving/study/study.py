"""A running study: how its people go from one phase to the next. `roll.py` has the phases, and `pay.py` the pay."""

import asyncio
import hashlib
import hmac
import secrets
from collections.abc import Sequence

from ...api_keys import safe_message
from ...errors import log
from ...format.record import Record, is_spoilt_for_people
from ...format.study import Alive, Closed, Entered, Fact, Joined, Noted, Opened, Phase, Seated, StudyEntry, Worker
from ...plan.plan import Plan
from ...running.runner import Runner
from ...store.writer import Writer
from ..server import Providers
from . import pay
from .attendance import Attendance, Clock, Participant
from .design import Design, choose_seats
from .games import Tables, debrief, practise
from .private import Private
from .roll import ACTIVE, Person, Roll

TICK_SECONDS = 0.25
BEATS = 4
"""How often in each `patience` study.jsonl gets a line, so that it shows when a server died."""
STALL_SECONDS = 10
"""A server that stands still for so long has been down, as far as its people can tell."""
IDLE, GONE = "was idle", "the page was closed"
NOT_YOUR_FAULT = "That is not your fault, and it does not count against you."
PARTNER_LEFT = f"Another player has left, so this game cannot go on. {NOT_YOUR_FAULT}"
OUR_FAULT = f"This game could not be finished, because of a problem on our side. {NOT_YOUR_FAULT}"
FORFEITED = f"A computer partner failed to make a move, so this game has no score. {NOT_YOUR_FAULT}"
BROKEN_OFF = f"This game cannot go on, so it has no score. {NOT_YOUR_FAULT}"
"""In place of those three, which would give a hidden partner away."""


class Study:
    """It starts from whatever study.jsonl holds, and goes on with the open episodes. It needs a regular `tick`."""

    def __init__(
        self,
        design: Design,
        plan: Plan,
        runner: Runner,
        writer: Writer,
        private: Private,
        tasks: asyncio.TaskGroup,
        clock: Clock,
    ) -> None:
        self.design, self.private, self.runner = design, private, runner
        self.roll = Roll(writer.folder.study())
        self.clock = clock
        self.providers = Providers(runner)
        self.participants: dict[str, Participant] = {}
        self.scores: dict[str, float] = {}
        """Of the finished episodes that count, by id."""
        self.attendance = Attendance(self.roll, self.participants, clock, design)
        self._writer, self._tasks = writer, tasks
        self.tables = Tables(design.dealer, plan, runner, writer, self.participants)
        self._games: dict[str, asyncio.Task[None]] = {}
        """By episode; and for practice, by person."""
        self._shown: dict[str, object] = {}
        seconds_down = self.roll.silent_for(clock.date)
        for person in self.roll.people.values():
            self._connect(person)
        self._note_opening(seconds_down)
        self._resume()

    # What pages ask

    @property
    def is_admitting(self) -> bool:
        """Whether there is a place. Those who left hold none, unless they are to be paid."""
        holders = sum(person.phase in ACTIVE or pay.has_earned(person) for person in self.roll.people.values())
        return holders < self.design.participants and not self._has_no_partners

    def may_return(self, person: Person) -> bool:
        """Whether someone who has left can go on now."""
        was_let_down = person.came_from == "result"  # a game of theirs was broken off as they slept, or is finished
        has_a_claim = person.has_taken_part or was_let_down or pay.has_earned(person)
        return person.phase == "left" and (has_a_claim or self.is_admitting)

    def token_for(self, identity: str | None) -> str:
        """The same for the same worker or browser, so that joining twice is joining once. Only its hash is stored."""
        if identity is None:
            return secrets.token_urlsafe(24)
        return hmac.new(self.private.secret.encode(), identity.encode(), "sha256").hexdigest()

    def join(self, token: str, worker: str | None, submission: str | None) -> None:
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
            self._note_presence(person)
            if is_back:
                self._match()
        return person

    def move(self, person: Person, turn: str, text: str) -> bool:
        """Take a move if it is due. A slip raises `Illegal`, and costs nothing."""
        if person.phase not in ("practice", "playing") or not self.participants[person.name].answer(turn, text):
            return False
        if person.phase == "playing" and not person.has_taken_part:
            self._note(person, "moved")
        return True

    def proceed(self, person: Person) -> None:
        """Go on from practice or a result, or come back after leaving."""
        participant = self.participants[person.name]
        participant.work()
        if self.may_return(person):
            self._enter(person, self._place_to_return(person), "came back")
        elif person.phase == "practice" and participant.practises_on:
            participant.practises_on.set()
        elif person.phase in ("practice", "result"):
            self._stop_game(person.name)
            reason = "finished" if person.has_finished else pay.for_broken_games(person)
            self._enter(person, "done" if reason else "lobby", reason or "")
        self._match()

    def stop(self, person: Person) -> None:
        if pay.has_earned(person) and person.phase != "done":
            self._release([person], "")

    def lobby(self) -> list[Person]:
        waiting = (person for person in self.roll.active.values() if person.phase == "lobby")
        return [person for person in waiting if self.participants[person.name].is_present]

    def _place_to_return(self, person: Person) -> Phase:
        has_a_game = person.seated and person.seated[-1].episode not in self.roll.closed
        if person.came_from == "playing" and has_a_game:
            return "playing"
        return person.came_from if person.came_from in ("practice", "result") else "lobby"

    # What time does

    async def keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self.tick()

    def tick(self) -> None:
        stalled = self.clock.tick()
        if stalled > max(10 * TICK_SECONDS, min(self.design.patience, STALL_SECONDS)):
            self._note_opening(stalled)
        if self.roll.active and self.roll.silent_for(self.clock.date) > self.design.patience / BEATS:
            self._record(Alive())
        self.providers.revive()
        if self._has_no_partners:
            paused = [self.roll.group(self.roll.seated[episode])[0] for episode in self.roll.waiting_games()]
            for person in [*self.roll.active.values(), *paused]:
                self._owe(person, pay.for_no_partner(person))
        for person in list(self.roll.active.values()):
            if person.phase in ACTIVE:
                self._note_presence(person)
                self._check(person)
        self._match()

    def _note_presence(self, person: Person) -> None:
        is_there = self.attendance.is_there(person)
        if person.phase not in (*ACTIVE, "left"):
            return
        if is_there and person.is_away and self.participants[person.name].was_heard:
            self._note(person, "back")
        elif not is_there and not person.is_away:
            self._note(person, "away")

    def _check(self, person: Person) -> None:
        attendance, deadline = self.attendance, self.attendance.deadline(person)
        self._owe(person, pay.for_waiting(person, attendance.waited(person), attendance.longest_wait(person)))
        if deadline and deadline.seconds == 0:
            self._time_out(person)
        elif attendance.has_left_the_lobby(person):
            self._release([person], GONE)

    def _time_out(self, person: Person) -> None:
        """Any others in their game who are just as idle go with them, so that being the last to go earns nothing."""
        others = [self.roll.people[other.name] for other in self.attendance.others(person) if other.turn]
        reason = IDLE if self.participants[person.name].is_present else GONE
        self._release([person, *(other for other in others if other.is_away)], reason)

    def _release(self, people: Sequence[Person], reason: str) -> None:
        """End the part of some people of one game. It is broken off, unless it can wait for them."""
        first = people[0]
        seated = first.seated[-1] if first.seated and first.seated[-1].episode not in self.roll.closed else None
        can_wait = seated is not None and len(self.roll.group(seated)) == 1 and reason in (IDLE, GONE)
        for person in people:
            if pay.has_earned(person) and not can_wait:
                self._enter(person, "done", "finished" if person.has_finished else person.owed)
                self._stop_game(person.name)
            else:
                self._enter(person, "left", reason)
        if seated and not can_wait:
            self._stop_game(seated.episode)
            self._close_unfinished(seated, PARTNER_LEFT, f"{first.name}: {reason or 'took the code'}")

    def _owe(self, person: Person, reason: str | None) -> None:
        if reason and not pay.has_earned(person):
            self._note(person, "owed", reason)
            self.participants[person.name].touch()

    # The lobby, and the games

    @property
    def _has_no_partners(self) -> bool:
        return all(map(self.providers.are_lost, self.design.seatings))

    def _match(self) -> None:
        lobby = self.lobby()
        for person in [each for each in lobby if each.has_finished or (each.owed and self._has_no_partners)]:
            self._enter(person, "done", "finished" if person.has_finished else person.owed)
            lobby.remove(person)
        seatings = list(filter(self.providers.are_up, self.design.seatings))
        while chosen := choose_seats(lobby, seatings, self.design, self.roll, self.clock.date):
            seated = self.tables.seated(*chosen)
            lobby = [person for person in lobby if person.name not in seated.players]
            self._record(seated)
            self._start(seated)
        self._wake_the_waiting(len(lobby))

    def _wake_the_waiting(self, in_lobby: int) -> None:
        """Their pages change with time and with other people, and not only with their own moves."""
        for person in self.roll.active.values():
            deadline = self.attendance.deadline(person)
            company = in_lobby if person.phase == "lobby" else self.awaited(person)
            news = company, deadline and (deadline.warns, deadline.is_for_others, deadline.can_be_put_off)
            if self._shown.get(person.name) != news:
                self._shown[person.name] = news
                self.participants[person.name].touch()

    def awaited(self, person: Person) -> int:
        """How many of the other people in their game have a move to make."""
        return sum(bool(other.turn) for other in self.attendance.others(person))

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
        seated, counts = self.roll.seated[record.id], not is_spoilt_for_people(record)
        if counts:
            self.scores[record.id] = record.score
        if record.id not in self.roll.closed:
            verdict = f"{record.result or 'The game is over.'} Score: {record.score:.0%}."
            self._record_end(seated, verdict if counts else FORFEITED, counts)
        for person in self.roll.group(seated):
            is_shown = counts and person.phase != "done" and person.seated[-1] is seated
            if is_shown and record.protocol == self.design.dealer.protocol.id:
                screen = debrief(self.design.dealer, record, record.players.index(person.name))
                self.participants[person.name].show_result(screen, record.score)

    def _close_unfinished(self, seated: Seated, told: str, reason: str) -> None:
        self._record_end(seated, told, counts=False)
        self.tables.abandon(seated, reason)

    def _record_end(self, seated: Seated, told: str, counts: bool) -> None:
        playing = [person for person in self.roll.group(seated) if person.phase == "playing"]
        for person in playing:
            has_let_a_move_wait = told == PARTNER_LEFT and self.participants[person.name].request is not None
            if not (counts or person.has_taken_part or person.is_away or has_let_a_move_wait):
                self._note(person, "waited")
        told = BROKEN_OFF if self.design.hide_partner and not counts else told
        self._record(Closed(episode=seated.episode, verdict=told, counts=counts))
        for person in playing:
            self._owe(person, pay.for_broken_games(person))
            self.participants[person.name].show_result(None, None)

    def _stop_game(self, key: str) -> None:
        if key in self._games:
            self._games.pop(key).cancel()

    # Starting, and recording

    def _note_opening(self, seconds_down: float) -> None:
        design = self.design
        # The shorter patience, so that nobody loses what an export gave them while the server was down.
        patience = min(design.patience, self.roll.patience or design.patience)
        for person in list(self.roll.active.values()):
            self._owe(person, pay.for_an_outage(person, seconds_down, patience))
        for participant in self.participants.values():
            participant.was_heard, participant.last_work = False, self.clock.now
        self._record(Opened(episodes=design.episodes, consent=design.consent, patience=design.patience))

    def _resume(self) -> None:
        """Whatever moment the last server died at, finish what it was doing."""
        finished = set()
        for record in self._writer.folder.records():
            if record.id in self.roll.seated:
                finished.add(record.id)
                self._close(record)
        waiting = self.roll.waiting_games()
        for seated in [each for each in self.roll.seated.values() if each.episode not in finished]:
            is_waiting = seated.episode in waiting and len(self.roll.group(seated)) == 1
            if seated.episode in self.roll.closed:
                self.tables.abandon(seated, "it was broken off")
            elif not is_waiting and any(person.phase != "playing" for person in self.roll.group(seated)):
                self._close_unfinished(seated, PARTNER_LEFT, "a person left")
            elif self.tables.can_play(seated):
                self._start(seated)
            else:
                self._close_unfinished(seated, OUR_FAULT, "the study was started again with another design")

    def _connect(self, person: Person) -> None:
        participant = self.participants[person.name] = Participant(person.name, self.clock)
        self.runner.add_player(participant.planned, participant)
        if "practice" in (person.phase, person.phase == "left" and person.came_from):
            self._games[person.name] = self._tasks.create_task(self._practise(person))

    async def _practise(self, person: Person) -> None:
        try:
            await practise(self.design, self.participants[person.name], self.runner.validators, self.private)
        except Exception as error:  # a game's fault must not end the study for everyone
            log.warning("the practice game raised %s", safe_message(repr(error)))
            if person.phase == "practice":
                self._enter(person, "lobby")

    def _note(self, person: Person, fact: Fact, reason: str = "") -> None:
        self._record(Noted(person=person.name, fact=fact, reason=reason))

    def _enter(self, person: Person, phase: Phase, reason: str = "") -> None:
        self._record(Entered(person=person.name, phase=phase, reason=reason))
        self.participants[person.name].touch()

    def _record(self, entry: StudyEntry) -> None:
        """Applied first, so that a step which the state machine refuses is never written."""
        entry = entry.model_copy(update={"time": self.clock.date})
        self.roll.apply(entry)
        self._writer.note_in_study(entry)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
