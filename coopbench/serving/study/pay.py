"""Who has earned the completion code. All the rules are here, and docs/studies.md has the same.

1. Whoever finishes has earned it.
2. Whoever has been offered it keeps it, whatever they do next.
3. It is offered to someone who has waited in good faith: with their page open, for a game or for a move.
4. It is owed to someone who was taking part when we failed them, or whose partners did so three times.
5. Nobody else has earned it. They have left, or were dismissed after a warning that reached them.

The server writes what is owed into study.jsonl before any page shows it, so the first two need only that file.
"""

from .roll import ACTIVE, OUTAGE, Person

MOST_BROKEN = 3
WAITED = "waited too long"
BROKEN = "too many games were broken off"
NO_PARTNER = "no partner can play"
FOR_PEOPLE = 2
"""In units of patience, the wait for a person's move that earns the code. After one, they have moved or been timed out,
unless they are at work."""


def has_earned(person: Person) -> bool:
    """Once this is true, it stays so."""
    return person.phase == "done" or person.has_finished or bool(person.owed)


def for_the_lobby(person: Person, waited: float, patience: float) -> str | None:
    """Why someone in the lobby is owed the code, if they are. They have been there for `waited` seconds."""
    return WAITED if waited > patience and not person.is_away else None


def for_a_move(person: Person, waited: float, patience: float, awaits_people: bool) -> str | None:
    """The same for someone who waits in a game. One who has played may put their phone down meanwhile."""
    is_in_good_faith = person.has_taken_part or not person.is_away
    return WAITED if is_in_good_faith and waited > patience * (FOR_PEOPLE if awaits_people else 1) else None


def for_broken_games(person: Person) -> str | None:
    """The same after a game that was broken off."""
    return BROKEN if person.broken_off >= MOST_BROKEN and person.has_taken_part else None


def for_no_partner(person: Person) -> str | None:
    """The same for someone who is taking part, or whose game waits for them, when the last model stops for good."""
    return NO_PARTNER if person.has_taken_part else None


def for_an_outage(person: Person, seconds: float, patience: float) -> str | None:
    """The same when the server has been down for so long. A server that is down now counts, so the export asks too."""
    has_waited = (person.is_cut_off or not person.is_away) and seconds > patience
    return OUTAGE if person.phase in ACTIVE and (person.has_taken_part or has_waited) else None


def for_leaving(person: Person) -> str | None:
    """The same for someone who is gone. If that was during an outage, however short, it was our doing."""
    return OUTAGE if person.is_cut_off else None
