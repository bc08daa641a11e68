"""Headings, names and numbers as people read them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from ..engine.bots import BASELINE
from ..engine.dealer import INFORMED
from ..format.identity import SELF, Protocol
from ..format.manifest import FEWEST_INSTANCES
from ..scoring.boards import Board, Difference, Interval, Overall, Row

Cell = str | int | float | None
WIDTH = 80
"""The columns of a terminal, where nothing else is known."""
ADAPTATION = "Ignoring the partner gives 0, and learning from it as well as bot/adaptive does gives 1."
MOST_PAIRS = 2
LONGEST_PARTNERS = 60
"""A heading names the partners if that takes no more characters."""
_AFTER_A_JOINT = re.compile(r"(?<=[\s/_,:#=-])(?![\s/_,:#=-])")


def protocol_titles(boards: Sequence[Board]) -> dict[str, str]:
    """For each protocol, its game and whatever tells it from the game's other protocols."""
    titles = {}
    for board in boards:
        others = [each.terms.facts for each in boards if each.game == board.game]
        own = board.terms.facts
        telling = [key for key in own if key == "split" or any(each.get(key) != own[key] for each in others)]
        differing = [f"{key} {own[key]}" for key in telling]
        titles[board.protocol] = f"{board.game} ({', '.join(differing)})" if differing else board.game
    return titles


def board_headings(boards: Sequence[Board]) -> list[str]:
    """Each board's protocol and partners. No two are the same."""
    titles = protocol_titles(boards)
    headings = [titles[board.protocol] + company(board) + _remarks(board) for board in boards]
    return [
        each if headings.count(each) == 1 else f"{each} ({headings[:place].count(each) + 1})"
        for place, each in enumerate(headings)
    ]


def company(board: Board) -> str:
    """With whom its game was played, to follow the game's name."""
    if board.seated:
        return f": seated teams of {_partners(board.partners)}"
    role = f" as {board.role}" if board.role else ""
    if board.panel:
        return f"{role} with its partner pool"
    if board.is_cross_play:
        return f"{role} with each other"
    return f"{role} with {_partners(board.partners)}"


def overall_heading(overall: Overall) -> str:
    if len(overall.partners) > 1 and set(overall.partners) == {player.name for player in overall.players}:
        return "Overall with each other" + _remarks(overall)
    partners = "each game's partner pool" if overall.panel else _partners(overall.partners)
    return f"Overall with {partners}{_remarks(overall)}"


def _remarks(table: Board | Overall) -> str:
    remarks = "; ".join(filter(None, [table.suite, "partial" if table.partial else None]))
    return f" ({remarks})" if remarks else ""


def kinds_in_words(board: Board) -> str:
    return " ".join(f"{name} {words}." for name, words in board.kinds.items())


def scale(table: Board | Overall) -> str:
    """What scores are worth: a sentence on the references besides the floor, if there are any."""
    scores = {each.name: each.score for each in table.references}
    routine, informed = scores.get(BASELINE), scores.get(INFORMED)
    if routine is None or informed is None:
        return "" if table.best_reference is None else f"The best bots that we know score {table.best_reference:.2f}."
    return (
        f"The baseline, {BASELINE}, does not adapt to its partner, and scores {routine:.2f}. "
        f"The oracle, {INFORMED}, is told its partner's habits, and scores {informed:.2f}."
    )


def places(player: Row) -> str:
    """Its rank, or the range of those that the data allows."""
    if player.rank is None:
        return "-"
    return str(player.rank) if player.rank == player.worst_rank else f"{player.rank}\N{EN DASH}{player.worst_rank}"


def real_model(player: Row) -> str | None:
    """What a player is, if it was given a name that does not say."""
    says_it = re.fullmatch(rf"{re.escape(player.model)}([+#].*)?", player.name)
    return None if says_it or player.model.endswith(f":{player.name}") else player.model


def real_models(table: Board | Overall) -> list[str]:
    """One note on all the players that were given such a name, if there are any."""
    named = [f"{player.name} is {player.model}" for player in table.players if real_model(player)]
    return [f"The models behind the names: {'; '.join(named)}."] if named else []


def _partners(partners: Sequence[str]) -> str:
    named = ", ".join("itself" if name == SELF else name for name in partners)
    return named if len(partners) == 1 or len(named) <= LONGEST_PARTNERS else f"{len(partners)} players"


def protocol_in_words(protocol: str, terms: Protocol) -> str:
    facts = ", ".join(f"{key} {value}" for key, value in terms.facts.items() if value is not None)
    return f"Configuration {protocol}: {facts}."


def compared(table: Board | Overall, difference: Difference) -> str:
    """What is known of two ranked players, in a sentence or two."""
    one, other = difference.players
    low, high = difference.interval
    interval = (low, high) if difference.difference > 0 else (-high, -low)
    lead = f"{abs(difference.difference):.2f} (95% interval {span(interval)})"
    if not difference.separated:
        return f"{one} and {other} are not separated: they differ by {lead}. {_what_would_separate(table, difference)}"
    return f"{one} {'beats' if difference.difference > 0 else 'loses to'} {other} by {lead}."


def _what_would_separate(table: Board | Overall, difference: Difference) -> str:
    instances = "instances of each game" if isinstance(table, Overall) else "instances"
    if difference.instances < FEWEST_INSTANCES:
        return f"A comparison needs at least {FEWEST_INSTANCES} {instances}."
    if difference.more_episodes is None:
        return f"No difference shows on the {difference.instances:,} instances that they share."
    return f"If that difference is real, about {difference.more_episodes:,} more {instances} would probably show it."


def neighbours(table: Board | Overall) -> Iterator[str]:
    """How the first few players compare with the next ones, unless both are bots."""
    bots = {player.name for player in table.players if player.kind == "bot"}
    pairs = {pair for pair in pairwise(player.name for player in table.players) if not bots.issuperset(pair)}
    found = (each for each in table.differences if each.players in pairs and each.separated is not None)
    return (compared(table, difference) for difference in islice(found, MOST_PAIRS))


def parts_of(name: str) -> list[str]:
    """A name, cut at the places where a line may break."""
    return _AFTER_A_JOINT.split(name)


def span(interval: Interval | None, digits: int = 2) -> str | None:
    return None if interval is None else f"{interval[0]:z.{digits}f} to {interval[1]:z.{digits}f}"


def shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:z.3f}" if abs(cell) < 100 else f"{cell:,.1f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "-" if cell is None else cell
