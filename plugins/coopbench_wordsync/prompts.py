"""What each seat knows, and how it is told."""

from coopbench import Screen, View

QUESTION = "What is your word? Answer with a single word."


class PlayerView(View):
    """All words said so far."""

    round: int
    max_rounds: int
    language: str
    history: tuple[tuple[str, str], ...]
    """Your word and your partner's, in each earlier round."""

    @property
    def used(self) -> list[str]:
        """The words that may not be said again."""
        return [word for pair in self.history for word in pair]

    def prompt(self) -> str:
        """The last round and the question; at first, the rules too."""
        parts = [self._rules()] if self.round == 1 else []
        if not self.history:
            return f"{parts[0]}\n\nThis is the first round, so any word will do. {QUESTION}"
        mine, theirs = self.history[-1]
        last = (
            f'You were dealt "{mine}" and your partner'
            if self.round == 1
            else f'You said "{mine}" and your partner said'
        )
        parts.append(f"""\
This is round {self.round}. {last} "{theirs}". Used words, which you must not say again: {", ".join(self.used)}.
Try to say the same new word as your partner will. {QUESTION}""")
        return "\n\n".join(parts)

    def _rules(self) -> str:
        language = "English" if self.language == "en" else f'the language with the code "{self.language}"'
        return f"""\
You are playing a cooperative word game with a partner. In each round, you both say one word at the same \
time. You win together as soon as you both say the same word, and the sooner the better. You lose if either \
of you says a word that anyone has already used, or a word that does not exist in {language}, or if there is \
no match after {self.max_rounds} rounds."""

    def screen(self) -> Screen:
        """The rounds so far as a table."""
        return Screen(
            title=f"Round {self.round} of {self.max_rounds}",
            text="Say the same word as your partner. A word that either of you has said before loses the game.",
            columns=("You", "Your partner"),
            rows=self.history,
            label="Your word",
        )
