"""The episodes that go into the page. There is room for only so many, and the losses teach the most."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..analysis.tally import Tally, TeamTally
from ..format.record import Record
from ..text import printable
from .reading import Reader
from .transcripts import notes_of, remark

MOST_EPISODES = 1_000
MOST_CHARACTERS = 2_000_000
"""Both limits are for each game. Every team's worst episode goes in, even beyond them."""
LONGEST_TEXT = 20_000
"""Of a longer reply or reasoning, the start and the end are kept."""
MOST_OF_BOTS = 3


class Episodes:
    """One game's sample. Prompts repeat each other, so each different line of them is stored once."""

    def __init__(self, tally: Tally, boards_of: dict[TeamTally, list[int]], reader: Reader) -> None:
        self.total = sum(len(team.indices) for team in boards_of)
        self.episodes: list[dict[str, Any]] = []
        self._lines: dict[str, int] = {}
        self._systems, self._size = tally.systems, 0
        for priority, team, episode in _by_priority(tally, list(boards_of)):
            if priority and (len(self.episodes) >= MOST_EPISODES or self._size >= MOST_CHARACTERS):
                break
            (record,) = tally.records([team.place(episode)])
            self.episodes.append(self._episode(reader.read(record), boards_of[team]))
            self._size += len(json.dumps(self.episodes[-1], separators=(",", ":")))

    def data(self) -> dict[str, Any]:
        """As the page's script reads it."""
        return {"lines": list(self._lines), "episodes": self.episodes}

    def _episode(self, record: Record, boards: list[int]) -> dict[str, Any]:
        moves = []
        for move in record.moves:
            texts = _text(move.reasoning), _text(notes_of(move)), _text(move.reply), move.read and _text(move.read)
            moves.append([move.seat, self._numbers(move.prompt), *texts, remark(move)])
        return {
            **record.model_dump(include={"id", "game", "index", "players", "ending", "score", "instance"}),
            "boards": boards,
            "systems": [self._numbers(self._systems.get(player.id, "")) for player in record.team],
            "roles": record.terms.roles,
            "result": printable(record.result or ""),
            "moves": moves,
        }

    def _numbers(self, prompt: str) -> list[int]:
        lines = printable(prompt).splitlines()
        for line in lines:
            if line not in self._lines:
                self._lines[line] = len(self._lines)
                self._size += len(line)
        return [self._lines[line] for line in lines]


def _by_priority(tally: Tally, teams: Sequence[TeamTally]) -> Iterator[tuple[int, TeamTally, int]]:
    """Each team's worst episode and its best, and then all the others from the lowest score up.

    Where models or people have played, teams of bots alone give only a few, so as not to crowd them out.
    """
    of_bots = {team for team in teams if all(tally.kinds[name] == "bot" for name in team.players)}
    queue = []
    for team in teams:
        worst_first = sorted(range(len(team.scores)), key=lambda episode: (team.scores[episode], team.indices[episode]))
        order = list(worst_first)
        if len(order) > 2:
            order.insert(1, order.pop())  # the best comes second
        most = MOST_OF_BOTS if team in of_bots and len(of_bots) < len(teams) else MOST_EPISODES
        for priority, episode in enumerate(order[:most]):
            queue.append(((min(priority, 2), team.scores[episode], priority), team, episode))
    for (_, _, priority), team, episode in sorted(queue, key=lambda entry: entry[0]):
        yield priority, team, episode


def _text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        half = LONGEST_TEXT // 2
        text = f"{text[:half]}\n[{len(text) - LONGEST_TEXT:,} characters are left out]\n{text[-half:]}"
    return printable(text)
