"""One pass over run folders, keeping a few numbers for each episode."""

import shlex
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import UsageError
from ..files.text import Location
from ..format.identity import PEOPLE, SELF, Kind, PlayerIdentity, Protocol, differences, team_of
from ..format.manifest import Contest, Manifest, Team, TeamKey
from ..format.parsing import parse
from ..format.record import Move, Record
from ..records.folder import Folder
from ..records.lines import lines
from .effort import Effort, Sums
from .metrics import Measurer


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
    numerators: Sums = field(default_factory=Sums)
    denominators: Sums = field(default_factory=Sums)
    effort: defaultdict[str, Effort] = field(default_factory=lambda: defaultdict(Effort))
    commands: dict[str, None] = field(default_factory=dict)
    """The commands that planned its episodes."""
    stops: Counter[str] = field(default_factory=Counter)
    """Why episodes are unfinished."""


class Tally:
    """All that the boards need of some folders, merged by team. Building one reads every record once."""

    def __init__(self, paths: Sequence[Location], measurer: Measurer) -> None:
        if not paths:
            raise UsageError("name at least one run folder")
        self.folders = [Folder(path) for path in paths]
        self.measurer = measurer
        self.notes: list[str] = []
        self.protocols: dict[str, Protocol] = {}
        self.contests: list[Contest] = []
        self.teams: dict[TeamKey, TeamTally] = {}
        self.kinds: dict[str, Kind] = {}
        self._labels: dict[str, str] = {}
        self._checksums: dict[int, int] = {}
        self._repeats: set[tuple[str, str]] = set()

        manifests = [folder.manifest() for folder in self.folders]
        self._label(player.identity for manifest in manifests for player in manifest.players.values())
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

    def labels(self, team: Iterable[PlayerIdentity]) -> tuple[str, ...]:
        """The names of players on the boards."""
        return tuple(self._labels[player.id] for player in team)

    def records(self, places: Iterable[tuple[int, int]]) -> Iterator[Record]:
        """Episodes read again, with their players named as on the boards."""
        for folder, offset in places:
            record = self.folders[folder].record_at(offset)
            yield record.model_copy(update={"players": self.labels(record.team)})

    def _label(self, players: Iterable[PlayerIdentity]) -> None:
        """Choose each player's name on the boards, which has a suffix if a different player has that name too."""
        by_name: defaultdict[str, dict[str, PlayerIdentity]] = defaultdict(dict)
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
        label = {name: self._labels[player.identity.id] for name, player in manifest.players.items()} | {SELF: SELF}
        for contest in manifest.contests:
            players = sorted({label[name] for name in contest.players})
            partners = sorted({label[name] for name in contest.partners})
            self.contests.append(contest.model_copy(update={"players": tuple(players), "partners": tuple(partners)}))
        for team in manifest.teams:
            identities = manifest.identities(team)
            key = (team.protocol, self.labels(identities))
            tally = self.teams.setdefault(key, TeamTally(*key))
            # Two folders may plan the same episode, which counts once. Two people's episodes are not the same.
            exact = (team.protocol, *(player.id for player in identities))
            before = planned.get(exact)
            planned[exact] = before.joined(team) if before else team
            tally.planned += len(planned[exact].indices) - (len(before.indices) if before else 0)
            if team.command:
                tally.commands[f"{team.command} --out {shlex.quote(str(folder.path))}"] = None

    def _read(self, number: int, manifest: Manifest) -> None:
        planned: dict[str, range | set[int]] = {}
        tallies: dict[str, TeamTally] = {}
        for key, team in manifest.teams_by_id().items():
            planned[key] = range(team.instances) if isinstance(team.instances, int) else set(team.instances)
            tallies[key] = self.teams[team.protocol, self.labels(manifest.identities(team))]
        for line in lines(self.folders[number].episodes_path):
            record = parse(Record, line.data, line)
            key = team_of(record.id)
            if record.index not in planned.get(key, ()):
                self.notes.append(f"{line} is left out: run.json does not plan episode {record.id}.")
            elif self._is_new(record, tallies[key]):
                tallies[key].places.extend((number, line.offset))
                self._count(record, tallies[key])

    def _is_new(self, record: Record, tally: TeamTally) -> bool:
        """Note an episode as seen. It is new unless it has been seen with the very same replies."""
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
            tally.numerators[name] += top
            tally.denominators[name] += bottom
        moves: dict[str, list[Move]] = {name: [] for name in tally.players}
        for move in record.moves:
            moves[tally.players[move.seat]].append(move)
        for name, own in moves.items():
            tally.effort[name].add_episode(own)

    def _read_stops(self, folder: Folder, manifest: Manifest) -> None:
        teams = manifest.teams_by_id()
        for episode, entries in folder.journal().episodes.items():
            team, last = teams.get(team_of(episode)), entries[-1]
            if team and last.kind == "stop" and hash(episode) not in self._checksums:
                self.teams[team.protocol, self.labels(manifest.identities(team))].stops[last.reason] += 1
