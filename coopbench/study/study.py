"""The lobby: who plays which episode with whom, and what each person is shown."""

import asyncio
import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ..contracts.asking import Screen
from ..errors import log
from ..format.study import Closed, Dismissed, Joined, Seated, StudyEntry
from ..plan.dealer import Dealer
from ..plan.plan import Job, Plan
from ..plan.players import Connector
from ..play.runner import Runner
from ..records.writer import Writer
from .participant import Participant

Seating = tuple[str | None, ...]
"""The models and bots by seat, and None for each person."""

UNFINISHED = "This game could not be finished. That is not your fault, and it does not count against you."


@dataclass(frozen=True)
class Design:
    """What the researcher chose."""

    dealer: Dealer
    seatings: Sequence[Seating]
    episodes: int
    instances: int
    participants: int
    patience: float
    consent: str | None
    completion_code: str | None
    hide_partner: bool

    @property
    def people(self) -> int:
        """How many people each team needs."""
        return self.seatings[0].count(None)


class Study:
    """A running study. It starts from whatever study.jsonl holds, and goes on with the open episodes."""

    def __init__(self, design: Design, plan: Plan, runner: Runner, writer: Writer, tasks: asyncio.TaskGroup) -> None:
        self.design = design
        self.people: dict[str, Participant] = {}
        self._plan, self._runner, self._writer, self._tasks = plan, runner, writer, tasks
        self._by_token: dict[str, Participant] = {}
        self._open: dict[str, Seated] = {}
        self._uses: Counter[tuple[Seating, int]] = Counter()

        for entry in writer.folder.study():
            self._apply(entry)
        for seated in list(self._open.values()):
            tasks.create_task(self._play(seated))

    @property
    def admitting(self) -> bool:
        """Whether another person may join."""
        return len(self.people) < self.design.participants and not self._runner.obstacle(self._plan.players)

    def join(self) -> str:
        """Admit a person, and return the token that holds their seat. Only its hash is stored."""
        token = secrets.token_urlsafe(24)
        self._record(Joined(person=f"human/{secrets.token_hex(5)}", token_hash=_hash(token)))
        self._match()
        return token

    def participant(self, token: str) -> Participant | None:
        """The person whose token this is, who now counts as present."""
        person = self._by_token.get(_hash(token))
        if person:
            returned = not person.present
            person.last_heard = time.monotonic()
            if returned:
                self._match()
        return person

    def proceed(self, person: Participant) -> None:
        """From a result to the lobby; or out of the lobby, for one who has waited long enough."""
        if person.verdict and not person.playing:
            person.verdict, person.idle_since = None, time.monotonic()
            person.touch()
            self._match()
        elif self._may_stop(person):
            self._record(Dismissed(person=person.name, excused=True))

    def state(self, person: Participant) -> dict[str, Any]:
        """All that a person's page is sent."""
        design = self.design
        state: dict[str, Any] = {"version": person.version, "name": person.name.removeprefix("human/")}
        state |= {"episode": len(person.played), "episodes": design.episodes}
        if person.dismissed and not person.dismissed.excused:
            return state | {"phase": "absent"}
        if person.playing:
            return state | self._seat(person)
        if person.verdict:
            return state | {"phase": "result", "verdict": person.verdict}
        if not self._waits(person):
            return state | {"phase": "done", "code": design.completion_code}
        return state | {
            "phase": "lobby",
            "waiting": len(self._lobby()),
            "needed": design.people,
            "may_stop": self._may_stop(person),
        }

    def _seat(self, person: Participant) -> dict[str, Any]:
        request, players = person.request, person.played[-1].players
        screen = person.view and person.view.screen()
        partners = ["a person" if name in self.people else name for name in players if name != person.name]
        return {
            "phase": "playing",
            "role": self.design.dealer.protocol.roles[players.index(person.name)],
            "partners": None if self.design.hide_partner else Counter(partners),
            "turn": person.turn,
            "seconds": person.patience and max(0, person.asked_at + person.patience - time.monotonic()),
            "screen": screen and _drawn(screen),
            "messages": request.messages[: 1 if screen else None] if request else [],
        }

    def _waits(self, person: Participant) -> bool:
        return not (person.playing or person.verdict or person.dismissed) and len(person.played) < self.design.episodes

    def _may_stop(self, person: Participant) -> bool:
        return self._waits(person) and time.monotonic() - person.idle_since > self.design.patience

    def _lobby(self) -> list[Participant]:
        waiting = (person for person in self.people.values() if self._waits(person) and person.present)
        return sorted(waiting, key=lambda person: person.idle_since)

    def _match(self) -> None:
        lobby, size = self._lobby(), self.design.people
        for person in lobby:
            person.touch()
            if self._runner.obstacle(self._plan.players):
                self._record(Dismissed(person=person.name, excused=True))
        while len(self._lobby()) >= size:
            self._tasks.create_task(self._play(self._seat_group(self._lobby()[:size])))

    def _seat_group(self, group: list[Participant]) -> Seated:
        """Give the group the seating, and then the unseen instance, that has been played least."""
        dealer, before = self.design.dealer, [seated for person in group for seated in person.played]
        own = Counter(self._seating(seated) for seated in before)
        everyone = Counter(seating for seating, _ in self._uses.elements())
        seating = min(self.design.seatings, key=lambda seating: (own[seating], everyone[seating]))
        seen = {seated.index for seated in before}
        unseen = [index for index in range(self.design.instances) if index not in seen]
        if not unseen:  # between them, they have seen all of the study's instances
            unseen = [next(index for index in count() if index not in seen)]
        index = min(unseen, key=lambda each: self._uses[seating, each])
        # Whoever has had the first seat least takes it, so that people swap roles.
        people = iter(sorted(group, key=lambda person: sum(each.players[0] == person.name for each in person.played)))
        players = tuple(name or next(people).name for name in seating)

        plan = Plan(Connector(self._plan.registry), self._writer.manifest)
        plan.dealers = self._plan.dealers
        plan.players = self._plan.players | {person.name: person.planned for person in group}
        plan.add_team(dealer, players, (index,))
        self._writer.adopt(plan)
        (job,) = plan.jobs()
        seated = Seated(episode=job.id, protocol=dealer.protocol.id, index=index, players=players)
        self._record(seated)
        return seated

    async def _play(self, seated: Seated) -> None:
        group = self._group(seated)
        players = self._plan.players | {person.name: person.planned for person in group}
        if seated.episode in self._writer.before.finished:
            verdict = "This game is over."
        elif seated.protocol != self.design.dealer.protocol.id or not players.keys() >= set(seated.players):
            verdict = UNFINISHED  # the server was started again with another design
        else:
            for person in group:
                person.patience = self.design.patience if len(group) > 1 else None
            team = tuple(players[name].identity for name in seated.players)
            reason = await self._runner.play(Job(self.design.dealer, seated.index, team))
            if reason:
                log.warning("episode %s is unfinished: %s", seated.episode, reason)
            verdict = group[0].verdict or UNFINISHED
        self._record(Closed(episode=seated.episode, verdict=verdict))

    def _seating(self, seated: Seated) -> Seating:
        return tuple(None if name in self.people else name for name in seated.players)

    def _record(self, entry: StudyEntry) -> None:
        self._writer.note_in_study(entry)
        self._apply(entry)

    def _apply(self, entry: StudyEntry) -> None:
        """The one place where the study's state changes, both as it happens and when it is read back."""
        if entry.kind == "joined":
            person = Participant(entry.person, self._record)
            self.people[person.name] = self._by_token[entry.token_hash] = person
            self._runner.add_player(person.planned, person)
        elif entry.kind == "dismissed":
            self.people[entry.person].dismissed = entry
            self.people[entry.person].touch()
        elif entry.kind == "seated":
            self._open[entry.episode] = entry
            self._uses[self._seating(entry), entry.index] += 1
            for person in self._group(entry):
                person.playing, person.verdict = True, None
                person.played.append(entry)
                person.touch()
        else:
            for person in self._group(self._open.pop(entry.episode)):
                person.playing, person.verdict = False, entry.verdict
                person.request = person.view = None
                person.touch()

    def _group(self, seated: Seated) -> list[Participant]:
        return [self.people[name] for name in seated.players if name in self.people]


def _drawn(screen: Screen) -> dict[str, Any]:
    return screen.model_dump() | {"groups": [group.model_dump() for group in screen.layout()]}


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
