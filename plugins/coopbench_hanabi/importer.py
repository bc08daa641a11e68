"""`coopbench import hanabi-data`: the games that Eger, Martens and Alfaro Córdoba (2017) recorded with people."""

import logging
import re
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from coopbench import Imported, Importer, UsageError

from .rules import Deal, Settings, outcome_of
from .table import COPIES, TOKENS, Card, Move, Table, hints_for

BOT, PERSON = 0, 1
"""Their seats. The bot begins."""
LARGEST_LOG = 1_000_000
_COLOURS = ("green", "yellow", "white", "blue", "red")
_KINDS: dict[str, Literal["play", "discard"]] = {"2": "play", "3": "discard"}
_TREATMENT = re.compile(r"^Treatment: \(u?'(\w+)', (\d+)L?\)", re.M)
_MOVE = re.compile(r"^MOVE: *(.*?)\s*$", re.M)
_SCORE = re.compile(r"^Score:? (\d+)", re.M)


@dataclass(frozen=True)
class Log:
    """One finished game."""

    name: str
    """Its file's."""
    bot: str
    deck: tuple[Card, ...]
    moves: tuple[Move, ...]
    score: int

    def positions(self) -> Iterator[tuple[Table, Move]]:
        """The table before each move. It is one object, which the move then changes."""
        table = Table(self.deck, players=2, first=BOT)
        for move in self.moves:
            if table.is_over or not _is_possible(move, table):
                raise UsageError(f"{self.name}: move {len(table.turns) + 1} ({move}) cannot be made")
            yield table, move
            table.make(move)
            table.tokens = min(table.tokens, TOKENS)
        if not table.is_over or table.points != self.score:
            raise UsageError(f"{self.name}: its moves do not end the game with its score of {self.score}")

    def has_spare_discard(self) -> bool:
        """Whether a player discards with all their tokens, which the study allowed and the published rules forbid."""
        # All the moves are played, and not only those up to the first such discard, since that checks the log.
        are_spare = [move.kind == "discard" and table.tokens == TOKENS for table, move in self.positions()]
        return any(are_spare)


def _is_possible(move: Move, table: Table) -> bool:
    """In the study's program, which let a player discard with all their tokens, and a bot hint to itself."""
    if move.kind != "hint":
        return 0 <= move.slot < len(table.hands[table.seat])
    return table.tokens > 0 and move.to in (BOT, PERSON) and move.trait in hints_for(tuple(table.hands[move.to]))


def read_texts(folder: Path) -> dict[str, str]:
    """By the game's name, each log under a folder, loose or in a tar archive."""
    texts = {Path(name).stem.lower().removeprefix("game"): text for name, text in _files(folder)}
    if not texts:
        raise UsageError(f"{folder} has no game*.log; name the data set's folder, or its log/")
    return texts


def finished_games(texts: dict[str, str]) -> dict[str, Log]:
    return {name: _log(name, texts[name]) for name in sorted(texts) if _SCORE.search(texts[name])}


def _files(folder: Path) -> Iterator[tuple[str, str]]:
    for path in [folder] if folder.is_file() else sorted(folder.rglob("*")):
        if _is_log(path.name):
            yield path.name, _text(path.name, path.stat().st_size, path.read_bytes)
        elif ".tar" in path.suffixes and path.is_file():
            try:
                with tarfile.open(path) as archive:
                    for member in archive:
                        file = archive.extractfile(member) if member.isfile() and _is_log(member.name) else None
                        if file:
                            yield member.name, _text(member.name, member.size, file.read)
            except (tarfile.TarError, EOFError) as error:
                raise UsageError(f"{path} is a damaged archive: {error}") from None


def _is_log(name: str) -> bool:
    return re.fullmatch(r"game\w+\.log", Path(name).name, re.I) is not None


def _text(name: str, size: int, read: Callable[[], bytes]) -> str:
    if size > LARGEST_LOG:
        raise UsageError(f"{name} is larger than the limit of 1 MB for a game")
    return read().decode("utf-8-sig", errors="replace")


def _log(name: str, text: str) -> Log:
    file, treatment, score = f"game{name}.log", _TREATMENT.search(text), _SCORE.search(text)
    if not treatment or not score:
        raise UsageError(f"{file} has no line like: Treatment: ('outer', 7845)")
    moves = tuple(_move(file, line) for line in _MOVE.findall(text))
    return Log(file, treatment[1], shuffled_deck(int(treatment[2])), moves, int(score[1]))


def shuffled_deck(seed: int) -> tuple[Card, ...]:
    """As Python 2 shuffled it."""
    deck = [Card(colour, rank) for colour in _COLOURS for rank, copies in COPIES.items() for _ in range(copies)]
    rng = Random(seed)
    for place in reversed(range(1, len(deck))):
        other = int(rng.random() * (place + 1))
        deck[place], deck[other] = deck[other], deck[place]
    return tuple(deck)


def _move(file: str, line: str) -> Move:
    try:
        _, action, slot, target, colour, rank = line.split()
        if action in ("0", "1"):
            return Move("hint", to=int(target), trait=_COLOURS[int(colour)] if action == "0" else rank)
        return Move(_KINDS[action], int(slot))
    except (ValueError, LookupError):
        raise UsageError(f"{file}: cannot read the move {line[:60]!r}") from None


def read(folder: Path) -> Iterator[Imported]:
    """The finished games that the published rules allow. A warning counts the others."""
    texts = read_texts(folder)
    logs = finished_games(texts).values()
    legal = [log for log in logs if not log.has_spare_discard()]
    unfinished, illegal = len(texts) - len(logs), len(logs) - len(legal)
    left_out = {"were never finished": unfinished, "have a discard with all 8 tokens": illegal}
    for reason, count in left_out.items():
        if count:
            logging.getLogger("coopbench").warning("left out %d games that %s", count, reason)
    return map(_episode, legal)


def _episode(log: Log) -> Imported:
    deal = Deal(deck=log.deck, first=BOT, settings=Settings())
    replies = []
    for table, move in log.positions():
        replies.append((table.seat, str(move)))
    outcome = outcome_of(table, deal.settings)
    return Imported(players=(f"study/{log.bot}", "human"), instance=deal, replies=replies, outcome=outcome)


IMPORTER = Importer(
    name="hanabi-data",
    summary="people's Hanabi games with three bots (Eger et al. 2017); PATH is the data set's folder",
    game="hanabi",
    settings=Settings,
    read=read,
)
