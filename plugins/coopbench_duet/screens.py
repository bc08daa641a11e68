"""The board as a person sees it."""

from typing import Literal

from coopbench import Card, Group, Screen

from .key import AGENTS, NO_GUESS, Role, Turn, found_in, missed_by
from .view import Knowledge

TONES: dict[Role, Literal["good", "bad", "plain"]] = {"agent": "good", "assassin": "bad", "bystander": "plain"}


def screen(view: Knowledge) -> Screen:
    """The board in its own order, the task, and the turns so far."""
    is_guessing, is_last_chance = view.task == "guess", view.begun is not None and view.begun.clue is None
    groups = [Group(cards=tuple(_card(view, card, role) for card, role in zip(view.board, view.side, strict=True)))]
    if is_guessing and is_last_chance:
        groups.append(Group(title="Or stop here", cards=(Card(text=NO_GUESS, reply=NO_GUESS),)))
    turn = "The clues are over" if is_last_chance else f"Turn {len(view.turns) + 1} of {view.most_turns}"
    progress = f"{turn}. {len(found_in(view.turns))} of {AGENTS} agents are found."
    if view.partner_is_done:
        progress += " Your partner has none left."
    title, advice = _task(view)
    return Screen(
        title=title,
        text="\n".join(filter(None, [progress, *(_news(view, last) for last in view.turns[-1:]), advice])),
        groups=tuple(groups),
        pick=len(view.guessable) if is_guessing else 0,
        columns=("From", "Clue", "Found", "Missed"),
        rows=tuple(_row(view, turn) for turn in view.turns),
        label="Your guesses, the surest first" if is_guessing else "Your clue and number, like BIRD 2",
    )


def _task(view: Knowledge) -> tuple[str, str]:
    """A title, and a line of advice."""
    if view.task == "clue":
        return "Give a clue", "Point to your agents with one word. If your partner picks an assassin, you both lose."
    if view.begun is None:
        return "Your partner is thinking of a clue", ""
    clue = f"“{view.begun.clue}”, for {view.begun.number}"
    if view.task == "wait":
        return f"Your partner is guessing at {clue}" if view.begun.clue else "Your partner may guess once more", ""
    if view.begun.clue is None:
        return "A last guess?", "Any miss now halves your score."
    return (
        f"Your clue is {clue}",
        "Guesses are judged by your partner’s key, not by yours, which the small print shows.",
    )


def _card(view: Knowledge, card: str, role: Role) -> Card:
    if card not in view.hidden:
        return Card(text=card, tone="muted", note="✓ found")
    notes: list[str] = [] if role == "bystander" else [role]
    if card in missed_by(view.turns, 1 - view.seat):
        notes.append("they missed")
    if card not in view.guessable:
        notes.append("you missed")
    note = "\n".join(notes)
    if view.task == "guess":  # colours would suggest that this side judges the guess
        return (
            Card(text=card, note=note, reply=card)
            if card in view.guessable
            else Card(text=card, tone="muted", note=note)
        )
    return Card(text=card, note=note, tone=TONES[role])


def _news(view: Knowledge, turn: Turn) -> str:
    who = "You" if turn.guesser == view.seat else "Your partner"
    miss = f", and missed with {turn.miss}" if turn.miss else ""
    return f"{who} found {', '.join(turn.found) or 'nothing'}{miss}."


def _row(view: Knowledge, turn: Turn) -> tuple[str, ...]:
    giver = "partner" if turn.guesser == view.seat else "you"
    return giver, f"{turn.clue} {turn.number}" if turn.clue else "–", ", ".join(turn.found) or "–", turn.miss or "–"
