"""What each seat knows, and how it is told."""

from coopbench import Screen, View


class SpymasterView(View):
    board: tuple[str, ...]
    targets: tuple[str, ...]
    max_clue: int

    def prompt(self) -> str:
        others = ", ".join(word for word in self.board if word not in self.targets)
        return f"""\
You are the spymaster in a cooperative word game. Your partner sees a board of words, but does not know \
which are the targets. You give one clue: a single word, and the number of targets that it points to, from 1 \
to {self.max_clue}. Your partner then guesses that many words, and you both score for each target found.

The clue may be a synonym, a rhyme or any other association. It may not be a word on the board, a form of \
one, or part of a phrase there. It should not suggest the other words. A safe clue beats a bold one.

An example from another game: for the targets SPARROW and PARROT, a good reply is
BIRD 2

Targets: {", ".join(self.targets)}
Other words: {others}

What is your clue? Reply with one new word and a number, and nothing else."""

    def screen(self) -> Screen:
        return Screen(
            title="You are the spymaster",
            text=f"Give one word that points to up to {self.max_clue} of the marked targets and to no other card, "
            "then how many. It may not be a word on the board or a form of one. A safe clue beats a bold one.",
            cards=self.board,
            marked=self.targets,
            label="Your clue and number, like BIRD 2",
        )


class GuesserView(View):
    board: tuple[str, ...]
    clue: str
    number: int

    def prompt(self) -> str:
        wanted = "the word" if self.number == 1 else f"up to {self.number} words, separated by commas,"
        return f"""\
You are the guesser in a cooperative word game. Your partner knows which words on the board are the \
targets, and has given you a clue: a word, and the number of targets that it points to. You both score for \
each target that you find.

An example from another game: for the clue BIRD 2 and the board SPARROW, SPOON, PARROT, a good reply is
SPARROW, PARROT

Board: {", ".join(self.board)}
Clue: {self.clue.upper()} {self.number}

What does {self.clue.upper()} point to? Reply with {wanted} from the board, and nothing else."""

    def screen(self) -> Screen:
        return Screen(
            title=f"Your clue is {self.clue.upper()} {self.number}",
            text=f"You are the guesser. Choose up to {self.number} of the cards that the clue points to.",
            cards=self.board,
            pick=self.number,
            label="Your guesses",
        )
