"""The guest's reactions as sentences, which models and people read alike."""

from collections.abc import Sequence

from .tastes import FEATURES, LETTERS, PERFECT, Booking

SENTENCES = {
    PERFECT: "It was perfect.",
    "delighted": "I was delighted.",
    "content": "I was content.",
    "disappointed": "I was disappointed.",
    "better": "It was better than the evening before.",
    "same": "It was about the same as the evening before.",
    "worse": "It was worse than the evening before.",
}


def said(booking: Booking) -> str:
    reaction = booking.reaction
    if reaction == LETTERS[booking.choice]:
        return "That is the one I would have chosen."
    if reaction in LETTERS:
        return f"I would have chosen {reaction}: {listed(booking.offers[LETTERS.index(reaction)])}."
    if reaction in FEATURES:
        return f"The {reaction} let it down most: {option_of(booking, reaction)} is not my favourite."
    return SENTENCES[reaction]


def option_of(booking: Booking, feature: str) -> str:
    return booking.offer[list(FEATURES).index(feature)]


def listed(words: Sequence[str], before_last: str = ", ") -> str:
    return before_last.join(filter(None, [", ".join(words[:-1]), words[-1]]))


def counted(count: int, noun: str) -> str:
    """As in "3 evenings"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def signed(points: int) -> str:
    """For people, with a true minus sign, and none for 0."""
    return f"{points:+}".replace("-", "−") if points else "0"
