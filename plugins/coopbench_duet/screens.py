"""The board as a person sees it. It shows their own side only while that is the side which counts."""

from collections.abc import Sequence
from typing import Literal

from coopbench import Card, Group, Screen

from .key import AGENTS, NO_GUESS, Role, Turn, found_in, missed_by
from .view import Knowledge

TONES: dict[Role, Literal["good", "bad", "plain"]] = {"agent": "good", "assassin": "bad", "bystander": "plain"}
HISTORY = ("Clue from", "Clue", "Found", "Missed")


def screen(view: Knowledge) -> Screen:
    """The task, what has just happened, the board in its own order, and the turns so far."""
    is_guessing, is_last_chance = view.task == "guess", view.begun is not None and view.begun.clue is None
    turn = "The clues are over" if is_last_chance else f"Turn {len(view.turns) + 1} of {view.most_turns}"
    progress = f"{turn}. Agents found: {len(found_in(view.turns))} of {AGENTS}."
    if view.partner_is_done:
        progress += " Your partner has none left."
    has_passed = view.turns and view.turns[-1].clue is None
    lines = [progress, *(news(last, view.seat) for last in view.turns[-2 if has_passed else -1 :])]
    return Screen(
        title=_title(view),
        text="\n".join(lines),
        groups=_to_guess(view) if is_guessing else (_own_side(view),),
        pick=len(view.guessable) if is_guessing else 0,
        buttons=(NO_GUESS,) if is_guessing and is_last_chance else (),
        columns=HISTORY,
        rows=history(view.turns, view.seat),
        label=_advice(is_guessing, is_last_chance),
    )


def news(turn: Turn, seat: int, miss_was: str = "not an agent") -> str:
    """What came of a turn, as told to one seat."""
    who, side = ("you", "your partner’s") if turn.guesser == seat else ("your partner", "your")
    deeds = [f"found {', '.join(turn.found)}"] if turn.found else []
    deeds += [f"picked {turn.miss}, which is {miss_was} on {side} side"] if turn.miss else []
    occasion = f"For {side} clue “{turn.clue}”" if turn.clue else "Without a clue"
    return f"{occasion}, {who} {', then '.join(deeds) or 'chose not to guess'}."


def history(turns: Sequence[Turn], seat: int) -> tuple[tuple[str, ...], ...]:
    """A row for each, under `HISTORY`."""
    return tuple(
        (
            "partner" if turn.guesser == seat else "you",
            f"{turn.clue} {turn.number}" if turn.clue else "–",
            ", ".join(turn.found) or "–",
            turn.miss or "–",
        )
        for turn in turns
    )


def found_card(word: str, turns: Sequence[Turn]) -> Card:
    """It is out of play, and lit if the last turn found it."""
    return Card(text=word, tone="muted", note="✓ found", lit=word in turns[-1].found)


def _title(view: Knowledge) -> str:
    if view.task == "clue":
        return "Give your partner a clue"
    if view.begun is None:
        return "Your partner is thinking of a clue"
    clue = f"“{view.begun.clue}”, for {view.begun.number} word{'s' * (view.begun.number != 1)}"
    if view.task == "wait":
        return f"Your partner is guessing at {clue}" if view.begun.clue else "Your partner may guess once more"
    return f"Your partner’s clue: {clue}" if view.begun.clue else "Any last guesses?"


def _advice(is_guessing: bool, is_last_chance: bool) -> str:
    if not is_guessing:
        return "One word, and how many of your agents it fits: BIRD 2"
    if is_last_chance:
        return "Tap any words that you are sure of. A miss now halves your score"
    return "Tap their agents, the surest first. A miss ends your turn. Tap again to undo"


def _own_side(view: Knowledge) -> Group:
    title = "YOUR SIDE, which your partner cannot see. Lead them to your agents. Your assassins end the game."
    return Group(title=title, cards=tuple(_own_card(view, *each) for each in zip(view.board, view.side, strict=True)))


def _own_card(view: Knowledge, word: str, role: Role) -> Card:
    if word not in view.hidden:
        return found_card(word, view.turns)
    if word in missed_by(view.turns, 1 - view.seat):
        return Card(text=word, note="they tried", lit=_is_last_miss(view, word))
    return Card(text=word, tone=TONES[role], note="" if role == "bystander" else f"your {role}")


def _to_guess(view: Knowledge) -> tuple[Group, ...]:
    cards = []
    for word in view.board:
        if word not in view.hidden:
            cards.append(found_card(word, view.turns))
        elif word in view.guessable:
            cards.append(Card(text=word, reply=word))
        else:
            cards.append(Card(text=word, tone="muted", note="✗ not theirs", lit=_is_last_miss(view, word)))
    title = "YOUR PARTNER’S SIDE. Its colours are hidden, and differ from yours. Their assassins end the game."
    own = [Card(text=word, tone=TONES[role], note=role) for word, role in zip(view.board, view.side, strict=True)]
    look = Group(title="See your own colours (they do not apply here)", cards=tuple(own), folded=True)
    return Group(title=title, cards=tuple(cards)), look


def _is_last_miss(view: Knowledge, word: str) -> bool:
    return word == view.turns[-1].miss
