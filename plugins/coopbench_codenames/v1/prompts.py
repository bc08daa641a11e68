"""The same views, in this version's words."""

from collections.abc import Sequence

from .. import prompts


class SpymasterView(prompts.SpymasterView):
    """The board, and which of its words are targets."""

    def prompt(self) -> str:
        """The rules, and the words to point to and to avoid."""
        others = [word for word in self.board if word not in self.targets]
        return f"""\
You are the spymaster in a cooperative word game. Your partner sees a board of words, but does not know \
which are the targets. You give one clue: a single word, and the number of targets that it points to, from 1 \
to {self.max_clue}. For example, the reply "animal 2" would point to dog and horse. Your partner then guesses that \
many words, and you both score for each target found.

The clue may be a synonym, a rhyme or any other association. It may not be a word on the board, a form of \
one, or part of a phrase there. It should not suggest the other words. A safe clue beats a bold one.

Words to avoid: {_listed(others)}
Your targets: {_listed(self.targets)}

What is your clue? Answer with just your own new word and its number, in the same form as "animal 2"."""


class GuesserView(prompts.GuesserView):
    """The board and the clue."""

    def prompt(self) -> str:
        """The rules, the clue and the board."""
        wanted = "the board word that best fits" if self.number == 1 else f"the {self.number} board words that best fit"
        return f"""\
You are the guesser in a cooperative word game. Your partner knows which words on the board are the \
targets, and has given you a clue: a word, and the number of targets that it points to. You may guess up to \
that many, and you both score for each target that you find. For example, for the clue "animal 2" you might \
answer: dog, horse

Your clue is "{self.clue}", and the number is {self.number}.
The words on the board are: {_listed(self.board)}.

Pick {wanted} the clue. Answer with just {"that word" if self.number == 1 else "those words"}."""


def _listed(words: Sequence[str]) -> str:
    # Capitals are split into more tokens, which costs money and confuses small models.
    return ", ".join(words).lower()
