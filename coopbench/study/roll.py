"""Where each of a study's people stands: a state machine that only the entries of study.jsonl move.

practice ─▶ lobby ─▶ playing ─▶ result ─▶ done
              ▲         │          │
              └─────────┼──────────┘
`left`: their page was gone for too long. They may come back to the lobby, if there is a place.
`dismissed`: they kept other people waiting for too long.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from ..errors import UsageError
from ..format.study import Closed, Entered, Joined, Opened, Phase, Seated, StudyEntry

NEXT: dict[Phase, set[Phase]] = {
    "practice": {"lobby", "done", "left"},
    "lobby": {"playing", "done", "left"},
    "playing": {"result", "done", "left", "dismissed"},
    "result": {"lobby", "done", "left", "playing"},  # format 1 did not record the way back to the lobby
    "left": {"lobby", "done"},
    "done": set(),
    "dismissed": set(),
}
ACTIVE: set[Phase] = {"practice", "lobby", "playing", "result"}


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
    is_excused: bool = False
    """Whether a long outage of ours has earned them the code, whatever they do."""

    @property
    def name(self) -> str:
        """Their pseudonym."""
        return self.joined.person

    @property
    def has_finished(self) -> bool:
        """Whether they have played all that was asked."""
        return self.episodes is not None and self.finished >= self.episodes

    @property
    def has_earned_code(self) -> bool:
        """They may have earned it and not seen it, if they closed the page at their last result."""
        return self.phase == "done" or self.is_excused or self.has_finished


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
        self._episodes: int | None = None
        for entry in entries:
            try:
                self.apply(entry)
            except (KeyError, ValueError) as error:
                raise UsageError(f"study.jsonl is damaged: a line was lost or moved before {entry!r}") from error

    def apply(self, entry: StudyEntry) -> None:
        """The one place where a study's state changes, both as it happens and when it is read back."""
        match entry:
            case Opened():
                self._episodes = entry.episodes
                for person in self.active.values():
                    person.is_excused |= entry.excuses
                    person.episodes = person.episodes or entry.episodes
            case Joined():
                person = Person(entry, "practice" if entry.practice else "lobby", entry.time, self._episodes)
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
                        person.broken_off += not entry.counts
            case Entered():
                self._move(self.people[entry.person], entry.phase, entry, entry.reason)

    def group(self, seated: Seated) -> list[Person]:
        """An episode's people, in seat order."""
        return [self.people[name] for name in seated.players if name in self.people]

    def _move(self, person: Person, phase: Phase, entry: StudyEntry, reason: str = "") -> None:
        if phase != person.phase and phase not in NEXT[person.phase]:
            raise ValueError(f"{person.name} cannot go from {person.phase} to {phase}")
        person.phase, person.since, person.reason = phase, entry.time, reason
        self.active.pop(person.name, None)
        if phase in ACTIVE:
            self.active[person.name] = person
