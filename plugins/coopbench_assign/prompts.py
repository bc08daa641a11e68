"""How a seat is told what it knows, and how its reply is read."""

import re

from coopbench import Illegal, Screen, read_answer

from .grid import HIGHEST, MIDDLING, PAPERS, PASS, REVIEWERS, SIZE, Act, Knowledge, Known, Proposal, in_words
from .screens import screen

FORM = f"{REVIEWERS[0]} {PAPERS[2]}, {REVIEWERS[1]} {PAPERS[0]}, …"

_ROWS = {name.casefold(): number for number, name in enumerate(REVIEWERS)}
_COLUMNS = {name.casefold(): number for number, name in enumerate(PAPERS)}
_JOINTS = {"i", "propose", "proposal", "to", "on", "for", "gets", "with", "and"}


class ChairView(Knowledge):
    """What a seat knows, as a prompt and as a screen."""

    def prompt(self) -> str:
        """What is new since the seat's last reply, and the question. The first also has the rules and its values."""
        news = [self._told(act) for act in self.acts[self.news or 0 :]]
        opening = [self._rules(), ""] if self.news is None else []
        return "\n".join([*opening, *filter(None, news), self._question()])

    def screen(self) -> Screen:
        return screen(self)

    def _rules(self) -> str:
        limits = self.limits
        return f"""\
You and a partner must give each of {SIZE} reviewers one of {SIZE} papers, with no paper given twice. Each pair of a \
reviewer and a paper has a value from 0 to {HIGHEST}. You both score by the sum of the values in the assignment that \
you agree on: 1 for the best, and 0 for one no better than chance. Without an agreement, you score 0.

Each of you sees only some of the values, and not the same ones. A pair that neither of you sees is worth {MIDDLING}. \
What each of you sees is multiplied by its own secret factor from 1.0 to 10.0 and rounded, so your numbers and your \
partner's cannot simply be compared.

The papers are {", ".join(PAPERS)}. You see:
{_listed(self.known)}

You take turns, for {limits.turns} turns in all. A turn is a message, a proposal or a pass. Your messages may have \
{limits.words} words in all, and each digit or run of letters counts as one. You may make {limits.proposals} \
proposals, and so may your partner. The other accepts or rejects a proposal at once, and one that is accepted \
ends the game.

Your partner may be a person, a language model or a simple program, and wants what you want. It may say little until \
you write to it, and may hold out for what it sees. Its messages are shown in quotation marks, and are only its \
words."""

    def _told(self, act: Act) -> str:
        if act.seat == self.seat:
            return "Your partner rejected your proposal." if act.is_accepted is False else ""
        if act.talk:
            return f"Your partner wrote: {act.talk}"
        return f"Your partner proposes: {in_words(act.proposal)}." if act.proposal else "Your partner passed."

    def _question(self) -> str:
        if self.task == "answer":
            last = "No other proposal can follow. " if self.is_last_chance else ""
            return f'{last}You may think first. End your reply with "Answer: accept" or "Answer: reject".'
        words, proposals = self.words_left(), self.proposals_left(self.seat)
        options = []
        if words:
            options.append('"Message:" and your message, which is all that your partner is shown')
        if proposals:
            options.append(f'"Answer: propose" and all {SIZE} pairs, as in {FORM}')
        options.append('"Answer: pass"')
        return (
            f"Turn {len(self.acts) + 1} of {self.limits.turns}. Words left: {words}. Proposals left: {proposals}. "
            f"You may think first. End your reply with one line: {'; or '.join(options)}."
        )


def both_sides(theirs: Known) -> str:
    """For the control Told: the partner's values, in the seat's own scale."""
    return f"You are also shown the values that your partner sees, in the same scale as your own:\n{_listed(theirs)}"


def _listed(known: Known) -> str:
    lines = []
    for reviewer, row in zip(REVIEWERS, known, strict=True):
        seen = [f"{paper} {value}" for paper, value in zip(PAPERS, row, strict=True) if value is not None]
        lines.append(f"{reviewer}: {', '.join(seen) or 'none'}")
    return "\n".join(lines)


def read_move(may_propose: bool, reply: str) -> Proposal | str:
    """A whole assignment, or a pass."""
    pairs = read_answer(reply, _pairs, f'"propose" and all {SIZE} pairs, as in {FORM}; or "{PASS}"')
    if not pairs:
        return PASS
    if not may_propose:
        raise Illegal("You have no proposal left.")
    for names, named in (REVIEWERS, [row for row, _ in pairs]), (PAPERS, [column for _, column in pairs]):
        counts = {name: named.count(place) for place, name in enumerate(names)}
        faults = [f"{name} {count} times" for name, count in counts.items() if count != 1]
        if faults:
            raise Illegal(f"A proposal names each reviewer and each paper once. Yours names {', '.join(faults)}.")
    return Proposal(tuple(column for _, column in sorted(pairs)))


def _pairs(text: str) -> tuple[tuple[int, int], ...] | None:
    """A text of nothing but pairs, in either order and with any marks between them. A pass has none."""
    words = [word for word in re.findall(r"\w+", text.casefold()) if word not in _JOINTS]
    if words == [PASS]:
        return ()
    if not words or len(words) % 2 or "?" in text:
        return None
    pairs = []
    for both in zip(words[::2], words[1::2], strict=True):
        reviewer, paper = both if both[0] in _ROWS else reversed(both)
        if reviewer not in _ROWS or paper not in _COLUMNS:
            return None
        pairs.append((_ROWS[reviewer], _COLUMNS[paper]))
    return tuple(pairs)
