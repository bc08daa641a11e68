"""What each seat knows, and how it is told."""

from coopbench import Screen, View

PARTNER = "Your partner may be a person, a language model or a simple program"


class SpymasterView(View):
    """The board, and which of its words are targets."""

    board: tuple[str, ...]
    targets: tuple[str, ...]
    max_clue: int

    def prompt(self) -> str:
        others = [word for word in self.board if word not in self.targets]
        most = self.max_clue
        return f"""\
You are the spymaster in a cooperative word game. Your partner sees a board of words, but not which are the \
targets. You give a clue: one word, and a number from 1 to {most}. Your partner then guesses that many words.

You both score a point for each target guessed, out of {most}. A wrong guess costs nothing, so a number below \
{most} only gives up points. Look for a clue that fits {most} of the targets better than it fits any other word.

{PARTNER}, and may know only common words. So use a word whose meaning plainly links to those targets. The clue \
may not be a word on the board or be built from one, as a compound, with another ending or in another spelling.

Other words: {", ".join(others)}
Targets: {", ".join(self.targets)}

You may think first. End your reply with a line that has "Answer:", your clue and its number."""

    def screen(self) -> Screen:
        return Screen(
            title="You are the spymaster",
            text=f"Give one word that points to up to {self.max_clue} of the marked targets and to no other card, "
            "then how many. It may not be a word on the board or be built from one. Each target that your partner "
            "finds scores, and a wrong guess costs nothing.",
            cards=self.board,
            marked=self.targets,
            label=f"Your clue and number, like BIRD {self.max_clue}",
        )


class GuesserView(View):
    """The board and the clue."""

    board: tuple[str, ...]
    clue: str
    number: int

    def prompt(self) -> str:
        guesses = "one guess" if self.number == 1 else f"{self.number} guesses"
        answer = "the word" if self.number == 1 else f"the {self.number} words, with commas between them"
        return f"""\
You are the guesser in a cooperative word game. Your partner knows which words on the board are the targets, and \
has given you a one-word clue to them. {PARTNER}.

You have {guesses}. You both score a point for each target guessed, and a wrong guess costs nothing.

Board: {", ".join(self.board)}
Clue: {self.clue}

Which board words fit the clue best? You may think first. End your reply with a line that has "Answer:" and {answer}."""

    def screen(self) -> Screen:
        return Screen(
            title=f"Your clue is “{self.clue}”, for {self.number}",
            text=f"You are the guesser. Choose up to {self.number} of the cards that the clue points to. "
            "A wrong guess costs nothing.",
            cards=self.board,
            pick=self.number,
            label="Your guesses",
        )
