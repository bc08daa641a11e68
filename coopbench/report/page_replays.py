"""The episodes that go into the page. There is room for only so many, and the losses teach the most."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from ..contracts.screens import Screen
from ..engine.episode import script_of
from ..engine.replay import with_words
from ..format.record import Move, Record
from ..scoring.tally import Tally, TeamTally
from ..text import printable
from .transcripts import calls_of, notes_of, what_happened

MOST_EPISODES = 1_000
"""Of one game."""
MOST_OF_BOTS = 3
SHORTEST_TEXT, LONGEST_TEXT = 200, 20_000
"""Of a reply or its reasoning, so many characters are kept, by how much room there is."""
MARKED = 8
"""A marked move gets this many times as much."""


class Choice(NamedTuple):
    """A team, and the place of one of its episodes."""

    team: TeamTally
    episode: int


class Episodes:
    """One game's sample, in about `room` bytes. Prompts and tables repeat themselves, so each part is stored once."""

    def __init__(self, tally: Tally, boards_of: Mapping[TeamTally, list[int]], room: int) -> None:
        self.total = sum(len(team.indices) for team in boards_of)
        self.episodes: list[dict[str, Any]] = []
        self.size = 0
        self._tally = tally
        self._parts: dict[object, int] = {}
        everyones_worst = _everyones_worst(tally, list(boards_of))
        self._longest = self._text_limit(everyones_worst, room)
        for choice in dict.fromkeys([*everyones_worst, *_by_priority(tally, list(boards_of))]):
            if len(self.episodes) >= MOST_EPISODES or self.size >= room:
                break
            self.episodes.append(self._episode(self._record(choice), boards_of[choice.team]))
            self.size += _size(self.episodes[-1])

    def data(self) -> dict[str, Any]:
        """As the page's script reads it."""
        return {"parts": list(self._parts), "episodes": self.episodes, "whole": len(self.episodes) == self.total}

    def _record(self, choice: Choice) -> Record:
        (record,) = self._tally.records([choice.team.place(choice.episode)])
        return record

    def _retold(self, record: Record) -> tuple[Record, dict[int, Screen]]:
        """In today's words, and with the table at each turn. No record stores those, so that records stay small."""
        retelling = self._tally.retelling
        episode = retelling.episode(record)
        if episode is None:
            record, why = retelling.read(record), "its game is not installed, or it does not replay"
        else:
            record = with_words(record, episode)
            try:
                return record, script_of(episode).tables(episode.outcome)
            except Exception as error:
                why = f"the game raised {type(error).__name__}"
        return record.model_copy(update={"result": f"{record.result} No table is drawn: {why}."}), {}

    def _text_limit(self, choices: Sequence[Choice], room: int) -> int:
        """The most with which these episodes' texts take half of the room."""
        moves = (move for choice in choices for move in self._record(choice).moves)
        texts = [(len(text), _size(text), _weight(move)) for move in moves for text in _texts(move) if text]
        limit = LONGEST_TEXT
        while limit > SHORTEST_TEXT:
            if sum(size * min(1, limit * weight / length) for length, size, weight in texts) <= room / 2:
                break
            limit = limit * 4 // 5
        return limit

    def _episode(self, record: Record, boards: list[int]) -> dict[str, Any]:
        record, tables = self._retold(record)
        return {
            **record.model_dump(include={"id", "game", "index", "players", "ending", "score", "instance", "partner"}),
            "control": record.terms.control,
            "boards": boards,
            "systems": [self._lines(self._tally.systems.get(player.id, "")) for player in record.team],
            "roles": record.terms.roles,
            "result": printable(record.result or ""),
            "moves": [self._move(move, number) for number, move in enumerate(record.moves, 1)],
            "tables": {turn: self._table(screen) for turn, screen in tables.items()},
        }

    def _move(self, move: Move, number: int) -> list[object]:
        """In the order in which the script names them."""
        limit = min(LONGEST_TEXT, self._longest * _weight(move))
        told = _shortened(what_happened(move), LONGEST_TEXT), move.mark, move.lost or move.forfeit
        texts = (_shortened(text, limit) for text in _texts(move))
        prompts = self._lines(move.prompt), self._lines(_shortened(calls_of(move), LONGEST_TEXT))
        return [move.seat, move.turn or number, *told, *prompts, *texts, printable(move.problem or "")]

    def _table(self, screen: Screen) -> list[object]:
        """Likewise. The buttons of a seat's own screen say nothing of the table."""
        groups = []
        for group in screen.layout():
            cards = [
                (card.text, card.tone, card.note, card.lit, card.shade, card.label, card.badge) for card in group.cards
            ]
            if not group.folded and (group.rows or any(card.reply in (None, card.text) for card in group.cards)):
                labels = group.title, group.size, self._part(group.rows), self._part(group.columns)
                groups.append(self._part((*labels, *map(self._part, cards))))
        rows = [self._part(row) for row in screen.rows]
        chat = [self._part((each.who, each.text, each.is_own)) for each in screen.chat]
        return [self._part(screen.title), self._part(screen.text), groups, self._part(screen.columns), rows, chat]

    def _lines(self, prompt: str) -> list[int]:
        return [self._part(line) for line in printable(prompt).splitlines()]

    def _part(self, part: str | tuple[object, ...]) -> int:
        if isinstance(part, tuple):
            part = tuple(printable(each) if isinstance(each, str) else each for each in part)
        if part not in self._parts:
            self._parts[part] = len(self._parts)
            self.size += _size(part) + 1
        return self._parts[part]


def _everyones_worst(tally: Tally, teams: Sequence[TeamTally]) -> list[Choice]:
    """Each player's worst episode among those of its score. Bots come last, and drawn partners have none."""
    worst: dict[str, Choice] = {}
    choices = [Choice(team, _worst_first(team)[0]) for team in teams if team.scores]
    choices.sort(key=lambda choice: (_is_aside(tally, choice.team), choice.team.scores[choice.episode]))
    entered = {name for contest in tally.contests for name in contest.players}
    for choice in choices:
        for name in choice.team.players:
            if name in entered:
                worst.setdefault(name, choice)
    bots_last = sorted(worst, key=lambda name: tally.player_kinds[name] == "bot")
    return list(dict.fromkeys(worst[name] for name in bots_last))


def _is_aside(tally: Tally, team: TeamTally) -> bool:
    """Whether it is a control or self-play."""
    return bool(tally.protocols[team.protocol].control) or len(set(team.players)) == 1


def _by_priority(tally: Tally, teams: Sequence[TeamTally]) -> list[Choice]:
    """Each team's worst episode and its best, and then all the others from the lowest score up. Controls come last.

    Where models or people have played, teams of bots alone give only a few, so as not to crowd them out.
    """
    of_bots = {team for team in teams if all(tally.player_kinds[name] == "bot" for name in team.players)}
    priorities: dict[Choice, tuple[bool, int, float, int]] = {}
    for team in teams:
        order = _worst_first(team)
        if len(order) > 2:
            order.insert(1, order.pop())  # the best comes second
        most = MOST_OF_BOTS if team in of_bots and len(of_bots) < len(teams) else MOST_EPISODES
        is_control = bool(tally.protocols[team.protocol].control)
        for place, episode in enumerate(order[:most]):
            priorities[Choice(team, episode)] = is_control, min(place, 2), team.scores[episode], place
    return sorted(priorities, key=priorities.__getitem__)


def _worst_first(team: TeamTally) -> list[int]:
    return sorted(range(len(team.scores)), key=lambda episode: (team.scores[episode], team.indices[episode]))


def _texts(move: Move) -> tuple[str, str, str]:
    """The reply is left out where it is only the move."""
    both = move.reply.removeprefix("Answer:"), move.read or ""
    said, read = (text.lower().replace(",", " ").split() for text in both)
    is_bare = move.read is not None and said == read
    return move.reasoning, notes_of(move), "" if is_bare else move.reply


def _weight(move: Move) -> int:
    return MARKED if move.mark or move.lost else 1


def _shortened(text: str, limit: int) -> str:
    """The end of a thought says most about the move."""
    if len(text) > limit:
        start, end = text[: limit // 4], text[-(limit - limit // 4) :]
        text = f"{start}\n[{len(text) - limit:,} characters are left out; `coopbench show` has them]\n{end}"
    return printable(text)


def _size(value: object) -> int:
    """In the page, where some characters take six bytes."""
    return len(htmlsafe_json_dumps(value, separators=(",", ":")))
