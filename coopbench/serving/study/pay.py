"""Who has earned the completion code. All the rules are here, and docs/studies.md has the same.

1. Whoever finishes has earned it.
2. So has someone whom we have kept waiting, or have failed. They keep it, whatever they do next.
3. Someone who has begun to play can always come back to finish. Anyone else can while there is a place.

The server writes what is owed into study.jsonl before any page shows it, so an export needs only that file.
"""

from .roll import ACTIVE, OUTAGE, Person

MOST_BROKEN = 3
WAITED = "waited too long"
BROKEN = "too many games were broken off"
NO_PARTNER = "no partner can play"


def has_earned(person: Person) -> bool:
    """Once this is true, it stays so."""
    return person.phase == "done" or person.has_finished or bool(person.owed)


def for_waiting(person: Person, waited: float, limit: float) -> str | None:
    """Why a wait has earned the code, if it has. Their page must be open, unless they are in a game and have played."""
    is_in_good_faith = not person.is_away or (person.phase == "playing" and person.has_taken_part)
    return WAITED if is_in_good_faith and waited > limit else None


def for_broken_games(person: Person) -> str | None:
    """The same after a game that was broken off."""
    return BROKEN if person.broken_off >= MOST_BROKEN and person.has_taken_part else None


def for_no_partner(person: Person) -> str | None:
    """The same for someone who is taking part, or whose game waits for them, when the last model stops for good."""
    return NO_PARTNER if person.has_taken_part else None


def for_an_outage(person: Person, seconds: float, patience: float) -> str | None:
    """The same when the server has been down for so long. A server that is down now counts, so the export asks too."""
    is_failed = person.has_taken_part or for_waiting(person, seconds, patience)
    return OUTAGE if person.phase in ACTIVE and is_failed else None
