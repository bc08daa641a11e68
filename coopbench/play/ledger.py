"""What the runner needs of a run folder."""

from collections.abc import Sequence
from typing import Protocol

from ..format.journal import JournalEntry, Step
from ..format.record import Record
from ..format.waste import Wasted


class Ledger(Protocol):
    """Where the runner keeps its work. Once a write has raised `OSError`, all later ones do."""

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

    def drop(self, episode: str, players: Sequence[str], reason: str) -> None:
        """Drop an unfinished episode's entries. What its replies cost is kept, as waste."""

    def note_waste(self, wasted: Wasted) -> None:
        """Write down a call that was billed and gave no move."""

    def last_input_tokens(self, episode: str, seat: int) -> Sequence[int | None]:
        """The input tokens of a seat's last two replies, the earlier first."""

    def has_replied(self, player: str) -> bool:
        """Whether the player had a reply here before this command."""

    def models_of(self, player: str) -> Sequence[str]:
        """The models that have answered for the player."""

    def note_model(self, player: str, model: str) -> None:
        """Remember one more."""

    def refuses_temperature(self, player: str, temperature: float) -> bool:
        """Whether the player is known to refuse that temperature."""

    def note_refusal(self, player: str, temperature: float) -> None:
        """Remember that it does."""
