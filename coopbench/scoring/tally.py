"""One pass over run folders, keeping a few numbers for each episode."""

import shlex
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from ..engine.episode import script_of
from ..engine.replay import Retelling
from ..errors import UsageError
from ..files import Location
from ..format.identity import PEOPLE, PlayerKind, Protocol, index_of, names_game, require_game, team_of
from ..format.journal import Stopped, bounded_refusals
from ..format.manifest import About, Contest, Edition, Manifest, ReferenceScores, Team, TeamKey
from ..format.record import Mark, Move, Record, Usage, is_spoilt_for_people
from ..format.upgrade import parse
from ..frozen import digest
from ..plan.planner import is_panel
from ..registry import Registry
from ..store.folder import Folder
from ..store.manifest_changes import about_game
from .metrics import Effort, Marks, Measurer, Sums
from .player_names import labels
from .publishing import public_names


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
    marks: defaultdict[str, Marks] = field(default_factory=lambda: defaultdict(Marks))
    commands: dict[str, None] = field(default_factory=dict)
    """The commands that planned its episodes."""
    stops: Counter[str] = field(default_factory=Counter)
    """Why episodes are unfinished."""
    faulty: set[int] = field(default_factory=set)
    """The instances that are unfinished for a fault of their own, such as a filter, and not because a run stopped."""
    refused: dict[int, str] = field(default_factory=dict)
    """Those of them that a provider has refused, if they are few, each with the id of its episode."""
    is_at_its_limit: bool = False
    """Whether a folder of it has spent its `--max-cost`."""
    plans: list[Sequence[int]] = field(default_factory=list)
    """The numbers of its instances, as each folder plans them: once for each try."""
    partner_forfeits: Counter[str] = field(default_factory=Counter)
    """By player, the episodes in which another forfeited."""
    spoilt: list[int] = field(default_factory=list)
    """Which of its episodes a model or a bot has spoilt for people. They count for it, and not for them."""

    @property
    def missing(self) -> int:
        return max(0, self.planned - self.finished)

    def planned_indices(self) -> set[int]:
        return set().union(*self.plans)

    def unfinished(self) -> set[int]:
        """The numbers of the planned instances that lack a record."""
        if self.finished == self.planned:
            return set()
        planned = reduce(or_, map(Counter, self.plans), Counter[int]())
        return set(planned - Counter(self.indices))

    def place(self, episode: int) -> tuple[int, int]:
        """Where the record of one of its episodes is, as `Tally.records` takes it."""
        return self.places[2 * episode], self.places[2 * episode + 1]


class Tally:
    """All that the boards need of some folders, merged by team. Building one reads every record once.

    A `public` one is for a report that may be published, so its names and notes hold no path or address.
    With a `game`, all other games are left out. With `marks`, each episode is played again to be marked.
    """

    def __init__(
        self,
        paths: Sequence[Location],
        registry: Registry,
        game: str | None = None,
        public: bool = False,
        marks: bool = True,
    ) -> None:
        if not paths:
            raise UsageError("name at least one run folder")
        self.folders = [Folder(path) for path in paths]
        self.public, self._game, self.registry, self.has_marks = public, game, registry, marks
        self.protocols: dict[str, Protocol] = {}
        self.about: dict[str, About] = {}
        self.references: defaultdict[str, list[ReferenceScores]] = defaultdict(list)
        self.contests: list[Contest] = []
        self.editions: list[Edition] = []
        self.teams: dict[TeamKey, TeamTally] = {}
        self.player_kinds: dict[str, PlayerKind] = {}
        self.models: dict[str, str] = {}
        """What each player really is, by its name."""
        self.systems: dict[str, str] = {}
        """The system prompts, by the player's id."""
        self._checksums: dict[int, int] = {}
        self._repeats: set[tuple[int, str]] = set()

        manifests = [folder.manifest() for folder in self.folders]
        if game:
            manifests = _of_game(game, manifests)
        self.retelling = Retelling(self.protocols, registry)
        self._marked_under: defaultdict[str, set[str]] = defaultdict(set)
        """By protocol, a hash of the packages' versions in each folder that has it."""
        self._unmarked: Counter[str] = Counter()
        self.measurer = Measurer(registry, manifests)
        self._labels, self.notes = labels(manifests)
        if public:
            short = public_names(label for own in self._labels for label in own.values())
            self._labels = [{name: short[label] for name, label in own.items()} for own in self._labels]
        planned: dict[tuple[TeamKey, str], Team] = {}
        for number, manifest in enumerate(manifests):
            self._plan(number, manifest, planned)
        for number, manifest in enumerate(manifests):
            self._read(number, manifest)
        for number, manifest in enumerate(manifests):
            self._read_stops(number, manifest)
        if self._repeats:
            self.notes.append(
                f"{len(self._repeats)} episodes were played again with other replies; "
                "each counts once, with the mean of its scores."
            )
        self.notes += (f"{count} episodes of {why}, and have no marks." for why, count in self._unmarked.items())
        self.notes += self._waste_notes(manifests)

    def records(self, places: Iterable[tuple[int, int]]) -> Iterator[Record]:
        for number, offset in places:
            record = self.folders[number].record_at(offset)
            yield record.model_copy(update={"players": self._labelled(number, record.players)})

    def _labelled(self, number: int, names: Iterable[str]) -> tuple[str, ...]:
        """The names on the boards of some players of one folder."""
        return tuple(self._labels[number].get(name, name) for name in names)

    def _tally_of(self, number: int, team: Team) -> TeamTally:
        key = team.protocol, self._labelled(number, team.players)
        if key not in self.teams:
            self.teams[key] = TeamTally(*key)
        return self.teams[key]

    def _plan(self, number: int, manifest: Manifest, planned: dict[tuple[TeamKey, str], Team]) -> None:
        self.protocols |= manifest.protocols
        self.about |= manifest.about
        for key in manifest.protocols:
            self._marked_under[key].add(digest(manifest.versions))
            if dealer := self.retelling.dealer(key):
                self.about[key] = about_game(dealer.game, self.registry)
        self.editions += manifest.editions
        for key, about in manifest.about.items():
            self.references[key] += about.references
        self.systems |= manifest.system_prompts()
        for name, player in manifest.players.items():
            label = self._labels[number][name]
            self.player_kinds[label] = player.identity.kind
            self.models[label] = PEOPLE if label == PEOPLE else player.identity.model
        for contest in manifest.contests:
            players = sorted(set(self._labelled(number, contest.players)))
            partners = sorted(set(self._labelled(number, contest.partners)))
            panel = self._is_panel(contest) if contest.panel is None else contest.panel
            in_turn = self._labelled(number, contest.in_turn)
            changes = {"players": tuple(players), "partners": tuple(partners), "panel": panel, "in_turn": in_turn}
            self.contests.append(contest.model_copy(update=changes))
        for team_id, team in manifest.teams_by_id().items():
            tally = self._tally_of(number, team)
            # Two folders may plan the same episode, which counts once. Two people's episodes are not the same.
            exact = (tally.protocol, tally.players), team_id
            before = planned.get(exact)
            planned[exact] = before.joined(team) if before else team
            tally.planned += planned[exact].size - (before.size if before else 0)
            tally.plans.append([index for index, _ in team.episodes()] if team.rollouts else team.indices)

    def _is_panel(self, contest: Contest) -> bool:
        """For a third party's game in an older format, only the game itself can say."""
        terms, games = self.protocols[contest.protocol], self.registry.games
        return terms.versioned in games and is_panel(games[terms.versioned], contest.partners)

    def _read(self, number: int, manifest: Manifest) -> None:
        teams = manifest.teams_by_id()
        tallies = {key: self._tally_of(number, team) for key, team in teams.items()}
        for line in self.folders[number].episode_lines():
            record = parse(Record, line.data, line)
            if not names_game(self._game, record.terms):
                continue
            key = team_of(record.id)
            if key not in teams or not teams[key].plans(record.id):
                place = f"Line {line.number} of a folder" if self.public else line
                self.notes.append(f"{place} is left out: run.json does not plan episode {record.id}.")
            elif self._is_new(record, tallies[key]):
                tallies[key].places.extend((number, line.offset))
                self._count(record, tallies[key])

    def _is_new(self, record: Record, tally: TeamTally) -> bool:
        """Note an episode as seen. It is new unless it has been seen with the very same replies."""
        # Hashes stand in for the strings, which would be most of the memory of a large run.
        key, checksum = hash((record.id, tally.players)), hash(record.checksum)
        if key not in self._checksums:
            self._checksums[key] = checksum
            tally.finished += 1
        elif self._checksums[key] == checksum or (key, record.checksum) in self._repeats:
            return False
        else:
            self._repeats.add((key, record.checksum))
        return True

    def _count(self, record: Record, tally: TeamTally) -> None:
        if is_spoilt_for_people(record):
            tally.spoilt.append(len(tally.indices))
        tally.indices.append(record.index)
        tally.scores.append(record.score)
        for name, (top, bottom) in self.measurer.measure(record).items():
            tally.numerators[name] += top
            tally.denominators[name] += bottom
        moves: dict[str, list[Move]] = {name: [] for name in tally.players}
        for move in record.moves:
            moves[tally.players[move.seat]].append(move)
        forfeiting = {tally.players[move.seat] for move in record.moves if move.forfeit}
        for name, own in moves.items():
            tally.effort[name].add_episode(own)
            if forfeiting - {name}:
                tally.partner_forfeits[name] += 1
        for seat, mark, line in self._marks(record) if self.has_marks and record.terms.control != "told" else ():
            tally.marks[tally.players[seat]].add(mark, bool(line))

    def _marks(self, record: Record) -> list[tuple[int, Mark | None, object]]:
        """Each reply's seat, mark and line, by one rule for all folders: the installed game's, or else a stored one."""
        if self.retelling.dealer(record.protocol):
            episode = self.retelling.episode(record)
            if episode:
                return [(each.seat, each.mark, each.line) for each in script_of(episode).annotate(episode.outcome)]
            why = "do not replay"
        elif len(self._marked_under[record.protocol]) > 1:
            why = "were marked by several releases of a game that is not installed"
        else:
            return [(move.seat, move.mark, move.line) for move in record.moves if move.turn]
        self._unmarked[f"{record.game} {why}"] += 1
        return []

    def _read_stops(self, number: int, manifest: Manifest) -> None:
        teams, folder, is_at_its_limit = manifest.teams_by_id(), self.folders[number], False
        stops: dict[str, Stopped] = {}
        for episode, entries in folder.journal().episodes.items():
            team, last = teams.get(team_of(episode)), entries[-1]
            if team is None or last.kind != "stop" or not team.plans(episode):
                continue
            is_at_its_limit |= last.cause == "budget"  # in any game of the folder
            tally = self._tally_of(number, team)
            if hash((episode, tally.players)) not in self._checksums:
                stops[episode] = last
                tally.stops[last.reason] += 1
                if last.cause in ("episode", "refusal"):
                    tally.faulty.add(index_of(episode))
        for episode in bounded_refusals(manifest, stops):
            self._tally_of(number, teams[team_of(episode)]).refused[index_of(episode)] = episode
        for team in teams.values():
            if team.command:
                tally = self._tally_of(number, team)
                tally.is_at_its_limit |= is_at_its_limit
                tally.commands[f"{team.command} --out {shlex.quote(str(folder.path))}"] = None

    def _waste_notes(self, manifests: Sequence[Manifest]) -> Iterator[str]:
        calls: defaultdict[str, list[Usage]] = defaultdict(list)
        for number, folder in enumerate(self.folders):
            teams = manifests[number].teams_by_id()
            for wasted in folder.waste():
                if not self._game or team_of(wasted.episode) in teams:
                    calls[self._labelled(number, [wasted.player])[0]].append(wasted.usage)
        for name, own in calls.items():
            known, presumed = sum(each.cost or 0 for each in own), sum(each.presumed or 0 for each in own)
            least = "at least " if any(each.cost is None and each.presumed is None for each in own) else ""
            amount = f"from ${known:.4f} to ${known + presumed:.4f}" if presumed else f"{least}${known:.4f}"
            if known or presumed:
                yield f"Besides its episodes, {name} cost {amount} in {len(own)} calls that gave no score."


def _of_game(game: str, manifests: Sequence[Manifest]) -> list[Manifest]:
    """The same plans, with only the protocols of `GAME` or `GAME@VERSION`."""
    require_game(game, [each for manifest in manifests for each in manifest.protocols.values()])
    narrowed = []
    for manifest in manifests:
        protocols = {key: each for key, each in manifest.protocols.items() if names_game(game, each)}
        teams = tuple(team for team in manifest.teams if team.protocol in protocols)
        contests = tuple(contest for contest in manifest.contests if contest.protocol in protocols)
        narrowed.append(manifest.model_copy(update={"protocols": protocols, "teams": teams, "contests": contests}))
    return narrowed
