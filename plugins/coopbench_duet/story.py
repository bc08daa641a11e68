"""What came of each clue and its guesses, and the rules for their marks."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step

from .key import AGENTS, PAIRS, Knowledge, Turn, found_in
from .rules import LOST_BY_A_GUESS, Deal, Outcome
from .screens import TONES

BLUNDER: Mark = "blunder"


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A turn is a clue with its guesses. A miss is the guesser's misreading and the giver's unclear clue."""
    for seat, view, move in steps:
        before = view.turns
        if len(before) < len(outcome.turns):
            turn = outcome.turns[len(before)]
        else:  # a forfeit has left the last clue without guesses
            turn = Turn(guesser=1 - seat, clue=move[0], number=move[1])
        table, number = partial(_table, deal, before, turn), len(before) + 1
        is_hopeless = turn.miss is not None and _cannot_be_an_agent(deal, before, turn)
        is_misunderstood = turn.miss is not None and turn.clue is not None and not is_hopeless
        if view.task == "clue":
            mark = BLUNDER if _asks_too_many(view, turn) else "unclear" if is_misunderstood else None
            yield Line(f"gave the clue “{turn.clue}”, for {turn.number}", number, mark=mark, table=table)
        else:
            mark = BLUNDER if is_hopeless else "misread" if is_misunderstood else None
            is_lost = number == len(outcome.turns) and outcome.ending in LOST_BY_A_GUESS
            yield Line(_guessed(deal, turn, move, is_lost), number, mark=mark, lost=is_lost, table=table)


def _asks_too_many(view: Knowledge, turn: Turn) -> bool:
    return turn.number > len(view.own("agent"))


def _cannot_be_an_agent(deal: Deal, before: Sequence[Turn], turn: Turn) -> bool:
    """Whether the guesser had already found all the agents that have the missed card's role on its own side."""
    found = found_in(each for each in (*before, turn) if each.guesser == turn.guesser)
    roles_found = [deal.role(card, turn.guesser) for card in found]
    role = deal.role(turn.miss or "", turn.guesser)
    return roles_found.count(role) == PAIRS[role, "agent"]


def _guessed(deal: Deal, turn: Turn, guesses: Sequence[str], is_lost: bool) -> str:
    parts = [f"found {', '.join(turn.found)}"] if turn.found else []
    if turn.miss:
        role = deal.role(turn.miss, 1 - turn.guesser)
        parts.append(f"hit {turn.miss}, {'an' if role == 'assassin' else 'a'} {role}{', and lost the game' * is_lost}")
    unturned = [card for card in guesses if card not in (*turn.found, turn.miss)]
    text = ", then ".join(parts) or "made no guess"
    return f"{text} (not turned over: {', '.join(unturned)})" if unturned else text


def _table(deal: Deal, before: Sequence[Turn], turn: Turn) -> Screen:
    """In the colours of the side that judges the turn's guesses."""
    judge, found, cards = 1 - turn.guesser, found_in(before), []
    for word in deal.board:
        role, is_turned = deal.role(word, judge), word in (*turn.found, turn.miss)
        if word in found:
            cards.append(Card(text=word, tone="muted", note="found"))
        elif is_turned:
            cards.append(Card(text=word, tone=TONES[role], note=f"{'✓' if role == 'agent' else '✗'} {role}", lit=True))
        else:
            cards.append(Card(text=word, tone=TONES[role], note="" if role == "bystander" else role))
    title = f"P{judge + 1}’s side. {len(found) + len(turn.found)} of {AGENTS} agents are found"
    clue = f"“{turn.clue}”, for {turn.number}" if turn.clue else "No clue"
    return Screen(title=clue, groups=(Group(title=title, cards=tuple(cards)),))
