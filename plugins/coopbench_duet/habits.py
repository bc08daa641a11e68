"""What tells one of the bots from another."""

from coopbench_codenames.habits import Mind


class Style(Mind):
    """A bot's mind and its daring. The figures are hundredths of the similarity of a word to itself."""

    lead: int
    """A clue counts for an agent if it fits it this much better than any wrong card."""
    plausible: int
    """A card that a clue fits less is not guessed for it, unless it is the turn's first guess."""
    fear: int = 10
    """An assassin counts as fitting this much better than it does."""
    ample: int = 15
    """A greater lead adds nothing to a clue's worth."""

    def describe(self) -> str:
        daring = "bold" if self.lead <= 5 else "careful" if self.lead >= 8 else "neither bold nor careful"
        return (
            f"{super().describe()} In counting agents for a clue, it is {daring}. It guesses the cards that fit best, "
            f"and {'readily stops' if self.plausible > 21 else 'seldom stops'} short of your number."
        )
