"""What the runner needs of a run folder."""

from collections.abc import Sequence
from typing import Protocol

from ..format.journal import JournalEntry, Step
from ..format.record import Record


class Ledger(Protocol):
    """Where the runner keeps its work. Once a write has raised `OSError`, all later ones do."""

    @property
    def spent(self) -> float:
        """US dollars that earlier commands have spent."""

    def recall(self, episode: str) -> Sequence[Step]:
        """An unfinished episode's replies and look-ups, in the order of play."""

    def next_step(self, episode: str) -> int:
        """The `step` of the episode's next entry."""

    def locate(self, step: Step) -> str:
        """The file and line that a recalled step was read from."""

    def note(self, entry: JournalEntry) -> None:
        """Write an entry down."""

    def finish(self, record: Record) -> None:
        """Write a record down, after which its journal entries may go."""

    def refuses_temperature(self, player: str) -> bool:
        """Whether the player is known to refuse the games' temperature."""

    def note_refusal(self, player: str) -> None:
        """Remember that it does."""
