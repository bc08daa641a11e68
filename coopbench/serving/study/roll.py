"""Where each of a study's people stands: a state machine that only the entries of study.jsonl move.

practice ─▶ lobby ─▶ playing ─▶ result ─▶ done
              ▲         │          │
              └─────────┼──────────┘
`left`: they were gone or idle for too long. They may come back to where they were, by the rules of `pay.py`.
`dismissed` is found only in folders of formats 1 to 3.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from ...errors import UsageError
from ...format.study import Closed, Entered, Joined, Noted, Opened, Phase, Seated, StudyEntry

NEXT: dict[Phase, set[Phase]] = {
    "practice": {"lobby", "done", "left"},
    "lobby": {"playing", "done", "left"},
    "playing": {"result", "done", "left", "dismissed"},
    "result": {"lobby", "done", "left", "playing"},  # format 1 did not record the way back to the lobby
    "left": {"practice", "lobby", "playing", "result", "done"},
    "done": set(),
    "dismissed": set(),
}
ACTIVE: set[Phase] = {"practice", "lobby", "playing", "result"}
OUTAGE = "our server was down"


@dataclass(eq=False)
class Person:
    """One participant, as far as the record goes."""

    joined: Joined
    phase: Phase
    since: datetime | None
    """When they entered it."""
    episodes: int | None
    """How many they were asked to finish. Format 1 did not say."""
    reason: str = ""
    seated: list[Seated] = field(default_factory=list)
    closed: list[Closed] = field(default_factory=list)
    finished: int = 0
    """How many of those count, and were played by them to the end."""
    broken_off: int = 0
    """How many ended early while they were playing, through no fault of theirs."""
    came_from: Phase | None = None
    """The phase before this one."""
    has_taken_part: bool = False
    """Whether they have moved in a game that counts, or have waited in one until it was broken off."""
    is_away: bool = False
    """Whether their page is gone, or idle past a warning."""
    owed: str = ""
    """Why they have earned the code without finishing, if they have."""
    seconds_there: float = 0
    there_since: datetime | None = None
    """With `seconds_there`, this gives their time in the phase, less any for which they were away."""

    @property
    def name(self) -> str:
        return self.joined.person

    @property
    def has_finished(self) -> bool:
        return self.episodes is not None and self.finished >= self.episodes

    def waited(self, now: datetime) -> float:
        """For how many seconds of this phase they have been there."""
        return self.seconds_there + ((now - self.there_since).total_seconds() if self.there_since else 0)


class Roll:
    """All of a study's people and episodes."""

    def __init__(self, entries: Iterable[StudyEntry] = ()) -> None:
        self.people: dict[str, Person] = {}
        self.by_token: dict[str, Person] = {}
        """By the hash of the token."""
        self.active: dict[str, Person] = {}
        """Those who are taking part now, in the order in which they entered their phases."""
        self.seated: dict[str, Seated] = {}
        self.closed: dict[str, Closed] = {}
        """By episode, like `seated`."""
        self.patience: float | None = None
        """That of the last server."""
        self._episodes: int | None = None
        self._last: datetime | None = None
        for entry in entries:
            try:
                self.apply(entry)
            except (KeyError, ValueError) as error:
                raise UsageError(f"study.jsonl is damaged: a line was lost or moved before {entry!r}") from error

    def apply(self, entry: StudyEntry) -> None:
        """The one place where a study's state changes, both as it happens and when it is read back."""
        self._last = entry.time
        match entry:
            case Opened():
                self._episodes, self.patience = entry.episodes, entry.patience
                for person in self.active.values():
                    person.owed = person.owed or (OUTAGE if entry.excuses else "")
                    person.episodes = person.episodes or entry.episodes
            case Joined():
                person = Person(entry, "practice" if entry.practice else "lobby", entry.time, self._episodes)
                person.there_since = entry.time
                self.people[person.name] = self.active[person.name] = self.by_token[entry.token_hash] = person
            case Seated():
                self.seated[entry.episode] = entry
                for person in self.group(entry):
                    self._move(person, "playing", entry)
                    person.seated.append(entry)
            case Closed():
                self.closed[entry.episode] = entry
                for person in self.group(self.seated[entry.episode]):
                    person.closed.append(entry)
                    if person.phase == "playing" and person.seated[-1].episode == entry.episode:
                        self._move(person, "result", entry)
                        person.finished += entry.counts
                        person.has_taken_part |= entry.counts
                        person.broken_off += not entry.counts
            case Entered():
                self._move(self.people[entry.person], entry.phase, entry, entry.reason)
            case Noted():
                _note(self.people[entry.person], entry)

    def silent_for(self, now: datetime) -> float:
        """Seconds since the last entry. Where there is no server, that is how long it has been down."""
        return (now - self._last).total_seconds() if self._last else 0

    def waiting_games(self) -> set[str]:
        """The open episodes whose person has left. They have no other person in them, and go on if that one returns."""
        still_open = (seated for key, seated in self.seated.items() if key not in self.closed)
        return {seated.episode for seated in still_open if all(each.phase == "left" for each in self.group(seated))}

    def group(self, seated: Seated) -> list[Person]:
        """An episode's people, in seat order."""
        return [self.people[name] for name in seated.players if name in self.people]

    def _move(self, person: Person, phase: Phase, entry: StudyEntry, reason: str = "") -> None:
        if phase != person.phase and phase not in NEXT[person.phase]:
            raise ValueError(f"{person.name} cannot go from {person.phase} to {phase}")
        person.came_from = person.phase
        person.phase, person.since, person.reason = phase, entry.time, reason
        person.seconds_there, person.there_since = 0, None if person.is_away else entry.time
        self.active.pop(person.name, None)
        if phase in ACTIVE:
            self.active[person.name] = person


def _note(person: Person, entry: Noted) -> None:
    match entry.fact:
        case "moved" | "waited":
            person.has_taken_part = True
        case "owed":
            person.owed = person.owed or entry.reason
        case "away":
            person.seconds_there = person.waited(entry.time) if entry.time else 0
            person.is_away, person.there_since = True, None
        case "back":
            person.is_away, person.there_since = False, person.there_since or entry.time
