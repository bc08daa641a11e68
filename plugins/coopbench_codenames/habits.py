"""What tells one of the bots from another."""

from pydantic import JsonValue

from coopbench import Habits

SOURCES = {
    "anchor-a": "their similarity in all-MiniLM-L6-v2, a small embedding model",
    "anchor-b": "their similarity in all-mpnet-base-v2, a larger embedding model",
    "anchor-c": "a list of what people would associate with the card",
}
ANCHORS = tuple(SOURCES)


class Mind(Habits):
    """How a bot relates a clue to the cards."""

    blend: tuple[int, int, int]
    """The weight of each anchor's mind."""
    words: int | None = None
    """It knows only so many of the commonest."""
    wary: int = 4
    """In Codenames, what the nearest wrong card takes from a clue's worth, where its last target adds 6."""

    def describe(self) -> str:
        parts = ", ".join(f"{weight}% by {SOURCES[anchor]}" for anchor, weight in self.weights.items())
        text = f"It is a program that rates how well a clue fits each card: {parts}."
        if self.words:
            text += f" It knows only the {self.words:,} commonest words, and guesses at random for any other clue."
        return text

    def defining(self) -> JsonValue:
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
