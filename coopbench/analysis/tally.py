"""One pass over run folders, keeping a few numbers for each episode."""

import shlex
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..contracts.errors import UsageError
from ..contracts.record import Identity, Kind, Protocol, Record, differences, team_of
from ..play.entrants import PEOPLE, SELF
from ..play.teams import Contest, Team
from ..records.folder import Folder, Location, lines, parse
from ..records.manifest import Manifest
from .measuring import Measurer

Sums = Counter[str]


@dataclass(eq=False)
class TeamTally:
    """One team under one protocol. All people count as one player."""

    protocol: str
    players: tuple[str, ...]
    planned: int = 0
    finished: int = 0
    indices: "array[int]" = field(default_factory=lambda: array("q"))
    scores: "array[float]" = field(default_factory=lambda: array("d"))
    places: "array[int]" = field(default_factory=lambda: array("q"))
    """For each episode, the number of its folder and then its offset in episodes.jsonl."""
    numerators: Sums = field(default_factory=Counter)
    denominators: Sums = field(default_factory=Counter)
    effort: defaultdict[str, Sums] = field(default_factory=lambda: defaultdict(Counter))
    commands: dict[str, None] = field(default_factory=dict)
    """The commands that planned its episodes."""
    stops: Counter[str] = field(default_factory=Counter)
    """Why episodes are unfinished."""


class Tally:
    def __init__(self, paths: Sequence[Location], measurer: Measurer) -> None:
        if not paths:
            raise UsageError("name at least one run folder")
        self.folders = [Folder(path) for path in paths]
        self.measurer = measurer
        self.notes: list[str] = []
        self.protocols: dict[str, Protocol] = {}
        self.contests: list[Contest] = []
        self.teams: dict[tuple[str, tuple[str, ...]], TeamTally] = {}
        self.kinds: dict[str, Kind] = {}
        self._labels: dict[str, str] = {}
        self._checksums: dict[int, int] = {}
        self._repeats: set[tuple[str, str]] = set()

        manifests = [folder.manifest() for folder in self.folders]
        self._label(member.identity for manifest in manifests for member in manifest.players.values())
        planned: dict[tuple[str, ...], Team] = {}
        for folder, manifest in zip(self.folders, manifests, strict=True):
            self._plan(folder, manifest, planned)
        for number, manifest in enumerate(manifests):
            self._read(number, manifest)
        for folder, manifest in zip(self.folders, manifests, strict=True):
            self._read_stops(folder, manifest)
        if self._repeats:
            self.notes.append(
                f"{len(self._repeats)} episodes were played again with other replies; "
                "each counts once, with the mean of its scores."
            )

    def labels(self, team: Iterable[Identity]) -> tuple[str, ...]:
        """The names of players on the boards."""
        return tuple(self._labels[player.id] for player in team)

    def records(self, places: Iterable[tuple[int, int]]) -> Iterator[Record]:
        """Episodes read again, with their players named as on the boards."""
        for folder, offset in places:
            record = self.folders[folder].record_at(offset)
            yield record.model_copy(update={"players": self.labels(record.team)})

    def _label(self, players: Iterable[Identity]) -> None:
        by_name: defaultdict[str, dict[str, Identity]] = defaultdict(dict)
        for player in players:
            by_name[PEOPLE if player.kind == "human" else player.name][player.id] = player
        for name, namesakes in by_name.items():
            clash = len(namesakes) > 1 and name != PEOPLE
            first, *others = namesakes.values()
            for key, player in namesakes.items():
                self._labels[key] = f"{name}#{key[:6]}" if clash else name
                self.kinds[self._labels[key]] = player.kind
            for other in others if clash else ():
                self.notes.append(
                    f"Two players are named {name}. For {self._labels[other.id]}, "
                    f"{differences(first.facts, other.facts)} as for {self._labels[first.id]}."
                )

    def _plan(self, folder: Folder, manifest: Manifest, planned: dict[tuple[str, ...], Team]) -> None:
        self.protocols |= manifest.protocols
        label = {name: self._labels[member.identity.id] for name, member in manifest.players.items()} | {SELF: SELF}
        for contest in manifest.contests:
            players, partners = (
                sorted({label[name] for name in names}) for names in (contest.players, contest.partners)
            )
            self.contests.append(contest.model_copy(update={"players": tuple(players), "partners": tuple(partners)}))
        for team in manifest.teams:
            members = manifest.members(team)
            key = (team.protocol, self.labels(members))
            tally = self.teams.setdefault(key, TeamTally(*key))
            exact = (team.protocol, *(player.id for player in members))
            before = planned.get(exact)
            planned[exact] = before.joined(team) if before else team
            tally.planned += len(planned[exact].indices) - (len(before.indices) if before else 0)
            if team.command:
                tally.commands[f"{team.command} --out {shlex.quote(str(folder.path))}"] = None

    def _read(self, number: int, manifest: Manifest) -> None:
        planned = manifest.teams_by_id()
        indices = {
            key: range(t.instances) if isinstance(t.instances, int) else set(t.instances) for key, t in planned.items()
        }
        tallies = {key: self.teams[t.protocol, self.labels(manifest.members(t))] for key, t in planned.items()}
        for line in lines(self.folders[number].episodes_path):
            record = parse(Record, line.data, line)
            key = team_of(record.id)
            if record.index not in indices.get(key, ()):
                self.notes.append(f"{line} is left out: run.json does not plan episode {record.id}.")
            elif self._is_new(record, tallies[key]):
                tallies[key].places.extend((number, line.offset))
                self._count(record, tallies[key])

    def _is_new(self, record: Record, tally: TeamTally) -> bool:
        # Hashes stand in for the strings, which would be most of the memory of a large run.
        key, checksum = hash(record.id), hash(record.checksum)
        if key not in self._checksums:
            self._checksums[key] = checksum
            tally.finished += 1
        elif self._checksums[key] == checksum or (record.id, record.checksum) in self._repeats:
            return False
        else:
            self._repeats.add((record.id, record.checksum))
        return True

    def _count(self, record: Record, tally: TeamTally) -> None:
        tally.indices.append(record.index)
        tally.scores.append(record.score)
        for name, (top, bottom) in self.measurer.measure(record).items():
            tally.numerators[name] += top  # type: ignore[assignment]
            tally.denominators[name] += bottom  # type: ignore[assignment]
        efforts: list[Any] = [tally.effort[name] for name in tally.players]
        forfeited = set()
        for move in record.moves:
            effort = efforts[move.seat]
            effort[move.status] += 1
            if move.forfeit:
                forfeited.add(tally.players[move.seat])
            for name in ("input_tokens", "output_tokens", "cost", "seconds") if move.usage else ():
                if (amount := getattr(move.usage, name)) is not None:
                    effort[name] += amount
                    effort[f"with {name}"] += 1
        for name, effort in tally.effort.items():
            effort["episodes"] += 1
            effort["forfeits"] += name in forfeited

    def _read_stops(self, folder: Folder, manifest: Manifest) -> None:
        teams = manifest.teams_by_id()
        for episode, (*_, last) in folder.journal().items():
            team = teams.get(team_of(episode))
            if team and last.kind == "stop" and hash(episode) not in self._checksums:
                self.teams[team.protocol, self.labels(manifest.members(team))].stops[last.reason] += 1
