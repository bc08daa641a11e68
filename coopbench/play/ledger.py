"""What the runner needs of a run folder."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from ..contracts.player import Request
from ..format.journal import JournalEntry, Said, Step
from ..format.record import Record
from ..format.waste import Wasted
from .caps import Lengths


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

    def note_sent(self, episode: str, seat: int, player: str, most: float) -> None:
        """A call sets out, and may cost `most`. Its reply's journal entry ends it, and so does `note_ended`."""

    def note_ended(self, episode: str, seat: int) -> None:
        """The seat has no call out any more."""

    def reclaim(self, request: Request, limit: int) -> Said | None:
        """Take back from the waste a reply to this request that a server cut at the limit which is now the user's."""

    def lengths_of(self, player: str) -> Lengths:
        """How much the player has written in each of its calls here."""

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

    def names_endings(self, player: str) -> bool:
        """Whether the player's server has ever said how a reply ended."""

    def note_ending(self, player: str) -> None:
        """Remember that it has."""

    def note_files(self, player: str, files: Mapping[str, str | None]) -> None:
        """Remember the hashes of more files that an agent has used."""
