"""The games that Cazalets and Dambre recorded, from their llm_game_results.csv."""

import ast
from collections.abc import Iterator
from pathlib import Path

from coopbench import Imported, Importer, UsageError, read_csv

from .rules import Deal, Ending, Outcome, Settings, score

COLUMNS = ["roundCount", "status", "botId1", "botId2", "wordsPlayed1", "wordsPlayed2"]
ENDINGS: dict[str, Ending] = {
    "won": "matched",
    "loses, repeated word": "repeated",
    "loses, not existing word": "not_a_word",
    "loses, too many rounds": "out_of_rounds",
}
MAX_ROUNDS = 20


def read(path: Path) -> Iterator[Imported]:
    """A game for each row. A row that contradicts itself raises `UsageError`."""
    for where, row in read_csv(path, COLUMNS):
        try:
            yield _game(row)
        except ValueError as error:
            raise UsageError(f"{where}: {error}") from None


def _game(row: dict[str, str]) -> Imported:
    if (ending := ENDINGS.get(row["status"].lower())) is None:
        raise ValueError(f"the status {row['status']!r} is none of: {'; '.join(ENDINGS)}")
    first, second = _words(row["wordsPlayed1"]), _words(row["wordsPlayed2"])
    # The file counts one round more than it has words for, except in a game that was won.
    count = len(first) + (ending != "matched")
    if len(first) != len(second) or _number(row["roundCount"]) != count:
        raise ValueError(
            f"roundCount is {row['roundCount']!r}, but the players said {len(first)} and {len(second)} words"
        )
    if len(first) > MAX_ROUNDS or (ending == "matched" and (not first or first[-1] != second[-1])):
        raise ValueError(f"the words do not fit the status {row['status']!r} within {MAX_ROUNDS} rounds")
    words, rounds = tuple(zip(first, second, strict=True)), min(count, MAX_ROUNDS)
    points = score(rounds, MAX_ROUNDS) if ending == "matched" else 0
    return Imported(
        players=(row["botId1"].lower(), row["botId2"].lower()),
        instance=Deal(max_rounds=MAX_ROUNDS, language="en", opening=None),
        replies=[reply for pair in words for reply in enumerate(pair)],
        outcome=Outcome(ending=ending, score=points, rounds=rounds, words=words),
    )


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise ValueError(f"roundCount is {cell!r}, which is not a number") from None


def _words(cell: str) -> list[str]:
    try:
        words = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        words = None
    if not isinstance(words, list) or not all(isinstance(word, str) and word.isprintable() for word in words):
        raise ValueError(f"{cell[:60]!r} is not a list of words like ['Sun', 'Sky']")
    return [word.strip().lower() for word in words]


IMPORTER = Importer(
    name="wordsync-csv",
    summary="the games recorded by Cazalets and Dambre; PATH is their llm_game_results.csv",
    game="wordsync",
    settings=lambda: Settings(validator="wiktionary", opening="free"),
    read=read,
)
