"""What the researcher chose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..plan.dealer import Dealer

Seating = tuple[str | None, ...]
"""The models and bots by seat, and None for each person."""


@dataclass(frozen=True)
class Design:
    """The arguments of `serve`, checked."""

    dealer: Dealer
    seatings: Sequence[Seating]
    deals: Callable[[int, Seating], bool]
    """Whether an instance is for a seating. The panel's kinds each have their own."""
    episodes: int
    instances: int
    participants: int
    patience: float
    consent: str | None
    completion_code: str | None
    completion_url: str | None
    hide_partner: bool
    practice: bool

    @property
    def people(self) -> int:
        """How many people each team needs."""
        return self.seatings[0].count(None)
