"""The board as a person sees it. It shows their own side only while that is the side which counts."""

from collections.abc import Sequence
from typing import Literal

from coopbench import Card, Group, Screen

from .key import AGENTS, NO_GUESS, Knowledge, Role, Turn, found_in, missed_by

TONES: dict[Role, Literal["good", "bad", "plain"]] = {"agent": "good", "assassin": "bad", "bystander": "plain"}
HISTORY = ("Clue from", "Clue", "Found", "Missed")


def screen(view: Knowledge) -> Screen:
    """The task, what has just happened, the board in its own order, and the turns so far."""
    is_guessing = view.task == "guess"
    # The turn of the last clue stays in the news while the guesses without a clue are made.
    follows_last_guesses = bool(view.turns) and view.turns[-1].clue is None
    latest = view.turns[-2:] if follows_last_guesses else view.turns[-1:]
    return Screen(
        title=_title(view),
        text="\n".join([_progress(view), *(news(turn, view.seat) for turn in latest)]),
        groups=(_partners_side(view), _own_colours(view)) if is_guessing else (_own_side(view),),
        pick=len(view.guessable) if is_guessing else 0,
        buttons=(NO_GUESS,) if is_guessing and view.is_last_chance else (),
        columns=HISTORY,
        rows=history(view.turns, view.seat),
        label=_advice(view),
    )


def news(turn: Turn, seat: int, miss_was: str = "not an agent") -> str:
    """What came of a turn, as told to one seat."""
    who, side = ("you", "your partner’s") if turn.guesser == seat else ("your partner", "your")
    deeds = [f"found {', '.join(turn.found)}"] if turn.found else []
    deeds += [f"picked {turn.miss}, which is {miss_was} on {side} side"] if turn.miss else []
    occasion = f"For {side} clue “{turn.clue}”" if turn.clue else "Without a clue"
    return f"{occasion}, {who} {', then '.join(deeds) or 'chose not to guess'}."


def history(turns: Sequence[Turn], seat: int) -> tuple[tuple[str, ...], ...]:
    return tuple(
        (
            "partner" if turn.guesser == seat else "you",
            f"{turn.clue} {turn.number}" if turn.clue else "–",
            ", ".join(turn.found) or "–",
            turn.miss or "–",
        )
        for turn in turns
    )


def _title(view: Knowledge) -> str:
    if view.task == "clue":
        return "Give your partner a clue"
    if view.begun is None:
        return "Your partner is thinking of a clue"
    is_waiting = view.task == "wait"
    if view.is_last_chance:
        return "Your partner may guess once more" if is_waiting else "Any last guesses?"
    clue = f"“{view.begun.clue}”, for {view.begun.number} word{'s' * (view.begun.number != 1)}"
    return f"Your partner is guessing at {clue}" if is_waiting else f"Your partner’s clue: {clue}"


def _progress(view: Knowledge) -> str:
    turn = "The clues are over" if view.is_last_chance else f"Turn {len(view.turns) + 1} of {view.most_turns}"
    done = " You have found all of your partner’s, so you now give all the clues." if view.partner_is_done else ""
    return f"{turn}. Agents found: {len(found_in(view.turns))} of {AGENTS}.{done}"


def _advice(view: Knowledge) -> str:
    if view.task != "guess":
        return "One word, and how many of your agents it fits: BIRD 2"
    if view.is_last_chance:
        return "Tap any words that you are sure of. A miss now halves your score"
    return "Tap their agents, the surest first. A miss ends your turn. Tap again to undo"


def _own_side(view: Knowledge) -> Group:
    title = "YOUR SIDE, which your partner cannot see. Lead them to your agents. Your assassins end the game."
    return Group(title=title, cards=tuple(_own_card(view, word) for word in view.board))


def _own_card(view: Knowledge, word: str) -> Card:
    if word not in view.hidden:
        return _found_card(view, word)
    if word in missed_by(view.turns, 1 - view.seat):
        return Card(text=word, note="they tried", lit=word == view.turns[-1].miss)
    role = view.role(word)
    return Card(text=word, tone=TONES[role], note="" if role == "bystander" else f"your {role}")


def _partners_side(view: Knowledge) -> Group:
    title = "YOUR PARTNER’S SIDE. Its colours are hidden, and differ from yours. Their assassins end the game."
    return Group(title=title, cards=tuple(_partners_card(view, word) for word in view.board))


def _partners_card(view: Knowledge, word: str) -> Card:
    if word not in view.hidden:
        return _found_card(view, word)
    if word in view.guessable:
        return Card(text=word, reply=word)
    return Card(text=word, tone="muted", note="✗ not theirs", lit=word == view.turns[-1].miss)


def _own_colours(view: Knowledge) -> Group:
    roles = zip(view.board, view.side, strict=True)
    cards = [Card(text=word, tone=TONES[role], note="" if role == "bystander" else role) for word, role in roles]
    return Group(title="See your own colours (they do not apply here)", cards=tuple(cards), folded=True)


def _found_card(view: Knowledge, word: str) -> Card:
    """It is out of play, and lit if the last turn found it."""
    return Card(text=word, tone="muted", note="✓ found", lit=word in view.turns[-1].found)
