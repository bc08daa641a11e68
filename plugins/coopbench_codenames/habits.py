"""What tells one of the bots from another."""

from pydantic import JsonValue

from coopbench import Habits

ANCHORS = ("anchor-a", "anchor-b", "anchor-c")


class Mind(Habits):
    """How a bot relates a clue to the cards."""

    blend: tuple[int, int, int]
    """The weight of each anchor's mind."""
    words: int | None = None
    """It knows only so many of the commonest."""
    wary: int = 4
    """In Codenames, what the nearest wrong card takes from a clue's worth, where its last target adds 6."""

    def defining(self) -> JsonValue:
        """The blend."""
        return list(self.blend)

    @property
    def weights(self) -> dict[str, int]:
        """By anchor, for those that have any."""
        return {anchor: weight for anchor, weight in zip(ANCHORS, self.blend, strict=True) if weight}

    @property
    def strongest(self) -> str:
        """The anchor whose ideas for clues it has; among equals, the last."""
        return max(reversed(self.weights), key=self.weights.__getitem__)


PURE = {"anchor-a": Mind(blend=(1, 0, 0)), "anchor-b": Mind(blend=(0, 1, 0)), "anchor-c": Mind(blend=(0, 0, 1))}
