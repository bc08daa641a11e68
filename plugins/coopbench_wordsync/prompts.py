"""What each seat knows, and how it is told."""

from coopbench import Screen, View

QUESTION = 'End your reply with a line that has "Answer:" and your new word.'


class PlayerView(View):
    """All words said so far."""

    round: int
    max_rounds: int
    language: str
    history: tuple[tuple[str, str], ...]
    """Your word and your partner's, in each earlier round."""

    @property
    def used(self) -> list[str]:
        return [word for pair in self.history for word in pair]

    def is_used(self, word: str) -> bool:
        """Whether saying it would be a repeat. Letter case does not matter."""
        return word.casefold() in map(str.casefold, self.used)

    def prompt(self) -> str:
        """The last round and the question; at first, the rules too."""
        if not self.history:
            return f"{self._rules()}\n\nRound 1. Any word will do. {QUESTION}"
        mine, theirs = self.history[-1]
        if self.round == 1:
            dealt = f'You were dealt "{mine}" and your partner "{theirs}". You both see them, and both count as used.'
            return f"{self._rules()}\n\n{dealt}\nRound 1. {QUESTION}"
        return f'You said "{mine}" and your partner said "{theirs}".\nRound {self.round}. {QUESTION}'

    def _rules(self) -> str:
        language = "English" if self.language == "en" else f'the language with the code "{self.language}"'
        return f"""\
You are playing a cooperative word game. In each round, you and your partner each say one word at the same time. \
You win together when you both say the same word. A match in round 1 scores {self.max_rounds} points, and each \
further round takes one off. You score nothing if there is no match in {self.max_rounds} rounds, or if either of \
you says a word that either has used before, or one that does not exist in {language}.

Your partner may be a person, a language model or a simple program. It may move towards your words or keep to its \
own, so watch what it does. Only the very same word is a match or a repeat, so prefer common words in their \
basic form. You may think before you answer."""

    def screen(self) -> Screen:
        return Screen(
            title=f"Round {self.round} of {self.max_rounds}",
            text="Say the same word as your partner. A word that either of you has said before loses the game.",
            columns=("You", "Your partner"),
            rows=self.history,
            label="Your word",
        )
