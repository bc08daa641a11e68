"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step
from coopbench_codenames.presentation import doubt_of_clue

from .key import AGENTS, AGENTS_A_SIDE, BEST, CARDS, MOST_BONUS, PAIRS, Turn, found_in
from .prompts import SeatView
from .rules import LOST_BY_A_GUESS, Deal, Outcome, Settings
from .screens import HISTORY, TONES, history, news


def instructions(settings: Settings) -> str:
    return f"""\
You and your partner see the same {CARDS} words, but each of you has a secret side of the board. On your side, \
{AGENTS_A_SIDE} words are agents, which your partner must find, and 3 are assassins, which they must avoid. Their \
side has its own. Together there are {AGENTS} different agents to find.

You take turns to give a clue: one word, and the number of your agents that it points to. For “eagle” and “robin”, \
you might say “bird 2”. A clue may not be a word that is still on the board, or be built from one.

The other player taps their guesses, the surest first: as many as they like, for this clue or earlier ones. They are \
turned over in that order, on the side of whoever gave the clue, until one is not an agent. An assassin ends the \
game and halves your score. Any other miss only ends the turn, and that word may still be an agent on the other \
side.

So a word that is an assassin on your side may be safe for you to pick. Of your 3 assassins, one is an agent on your \
partner’s side, one is harmless and one is an assassin there too. Of your {AGENTS_A_SIDE} agents, 3 are theirs too \
and one is their assassin. Of your 13 other words, 5 are their agents and one is their assassin.

There are {settings.turns} clues in all. Once one side’s agents are all found, the other player gives the rest. \
After the last clue you may each guess once more, but a miss then halves your score. You score a point for each \
agent; and if you find all, up to {MOST_BONUS} for clues that you did not need. A full score is {BEST} points.

Your partner may be a person, an AI model, or a simple program that goes by how closely words are related. A program \
may know only common words, and guess at random for any other. So watch which clues they give and understand."""


def doubt(view: SeatView, move: tuple[str, int] | list[str]) -> str | None:
    return doubt_of_clue(move[0], view.board) if isinstance(move, tuple) else None


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    """The board as it ended, with the card that lost the game. It has the colours of neither side."""
    turns = outcome.turns
    fatal = turns[-1].miss if outcome.ending in LOST_BY_A_GUESS else None
    role = "an assassin" if outcome.ending == "assassin" else "not an agent"
    cards = []
    for word in view.board:
        if word == fatal:
            cards.append(Card(text=word, tone="bad", note=role.removeprefix("an "), badge="ended it", lit=True))
        elif word in found_in(turns):
            cards.append(Card(text=word, tone="good", note="✓ found"))
        else:
            cards.append(Card(text=word, tone="muted"))
    scoring = outcome.describe()
    if fatal:  # the news has said what ended the game, so only the last sentence is needed
        scoring = scoring.rpartition(". ")[2]
    if outcome.ending != "won":
        scoring += f" Only a win can earn the last {MOST_BONUS} points."
    return Screen(
        title="You won" if outcome.ending == "won" else "The game is over",
        text="\n".join([*(news(last, seat, role) for last in turns[-1:]), scoring]),
        groups=(Group(title="The agents that you found together", cards=tuple(cards)),),
        columns=HISTORY,
        rows=history(turns, seat),
    )


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A turn is a clue with its guesses. A miss is the guesser's misreading and the giver's unclear clue."""
    mark: Mark | None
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
            asks_too_many = turn.number > len(view.own("agent"))
            mark = "blunder" if asks_too_many else "unclear" if is_misunderstood else None
            yield Line(f"gave the clue “{turn.clue}”, for {turn.number}", number, mark=mark, table=table)
        else:
            mark = "blunder" if is_hopeless else "misread" if is_misunderstood else None
            is_lost = number == len(outcome.turns) and outcome.ending in LOST_BY_A_GUESS
            yield Line(_guessed(deal, turn, move, is_lost), number, mark=mark, lost=is_lost, table=table)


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
