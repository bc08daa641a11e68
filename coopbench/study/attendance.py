"""What time does to a study's people: who is there, whose clock runs, and who has waited for long enough."""

from collections.abc import Mapping

from . import pay
from .clock import LONGEST_WAIT, WARNING_SHARE, Clock, Deadline, deadline
from .participant import GRACE_SECONDS, POLL_SECONDS, Participant
from .roll import Person, Roll

SEVERAL = 3


class Attendance:
    """It only answers questions, and the `Study` acts on them."""

    def __init__(self, roll: Roll, participants: Mapping[str, Participant], clock: Clock, patience: float) -> None:
        self._roll, self._participants, self._clock, self._patience = roll, participants, clock, patience

    def others(self, person: Person) -> list[Participant]:
        """The other people in their game, if they are in one."""
        group = self._roll.group(person.seated[-1]) if person.phase == "playing" else []
        return [self._participants[each.name] for each in group if each is not person]

    def deadline(self, person: Person) -> Deadline | None:
        """None while they have nothing to do but wait. Their phone may sleep then."""
        own = self._participants[person.name]
        is_at_a_result = person.phase == "result" or (person.phase == "practice" and own.result is not None)
        if not (is_at_a_result or (own.turn and person.phase in ("practice", "playing"))):
            return None
        others_wait = [other.last_progress for other in self.others(person) if not other.turn]
        return deadline(self._clock.now, own.last_progress, own.last_work, others_wait, self._patience)

    def is_there(self, person: Person) -> bool:
        """A tab that is open, and has been idle past a warning, is not."""
        own, limit = self._participants[person.name], self.deadline(person)
        is_idle = limit and limit.warns and self._clock.now - own.last_work > (1 - WARNING_SHARE) * self._patience
        return own.is_present and not is_idle

    def waited(self, person: Person) -> float:
        """Seconds: for a game, or for a move of another's."""
        own = self._participants[person.name]
        if person.phase == "lobby":
            return person.waited(self._clock.date)
        return self._clock.now - own.last_progress if person.phase == "playing" and not own.turn else 0

    def owed(self, person: Person) -> str | None:
        """Why their wait has earned them the code, if it has."""
        if person.phase == "lobby":
            return pay.for_the_lobby(person, self.waited(person), self._patience)
        awaits_people = any(other.turn for other in self.others(person))
        return pay.for_a_move(person, self.waited(person), self._patience, awaits_people)

    def is_done_waiting(self, person: Person) -> bool:
        """Whether a wait has gone on for as long as any may. In a game, they can stay for as long as they like."""
        has_stayed = person.phase == "playing" and self._participants[person.name].is_present
        return self.waited(person) > LONGEST_WAIT * self._patience and not has_stayed

    def has_left_the_lobby(self, person: Person) -> bool:
        """Nobody can be seated with a page that is gone."""
        return person.phase == "lobby" and self._participants[person.name].absent_for > self._patience

    def is_to_blame(self, person: Person) -> bool:
        """For a move that is overdue: whether they were warned, are still there, and keep someone who is waiting."""
        own = self._participants[person.name]
        keeps_someone = any(other.is_present and not other.turn for other in self.others(person))
        # A phone that wakes at the last moment has had no time to heed it.
        has_had_time = (
            own.warned_at is not None and self._clock.now - own.warned_at > WARNING_SHARE * self._patience / 2
        )
        return keeps_someone and own.is_present and has_had_time

    def is_unreachable(self) -> bool:
        """Whether several pages, and all that there were, have only just gone. That is our proxy or our network."""
        pages = [self._participants[name] for name in self._roll.active]
        just_gone = sum(page.was_heard and page.absent_for < POLL_SECONDS + GRACE_SECONDS for page in pages)
        return just_gone >= SEVERAL and not any(page.is_present for page in pages)
