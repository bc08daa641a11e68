"""Is a run folder consistent with itself, the schemas and the rules?"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from ..engine.dealer import Dealer
from ..engine.episode import Episode
from ..engine.replay import are_alike, mismatch, replay
from ..errors import UsageError
from ..format.identity import episode_id, team_of
from ..format.journal import JournalEntry, bounded_refusals
from ..format.manifest import Manifest, Origin
from ..format.record import Record, checksum, seal
from ..format.schemas import Schema, generate, published
from ..format.study import Abandoned
from ..format.upgrade import parse, version_of
from ..frozen import digest
from ..registry import Registry
from ..serving.study.games import played_so_far
from ..serving.study.roll import Roll
from ..store.folder import Folder
from ..store.jsonl import FileLine, lines
from ..store.writer import is_locked


@dataclass
class Verification:
    """What `verify` found. Each problem names its file, and its line or episode."""

    replayed: int = 0
    imported: int = 0
    """Episodes that were played elsewhere. They are checked against the schemas, but cannot be replayed."""
    problems: list[str] = field(default_factory=list)
    unfinished: int = 0
    """Episodes that are planned, and that a stopped or running command has not finished."""
    abandoned: int = 0
    """Episodes of a study that were given up. What was played of them is replayed."""
    refused: list[str] = field(default_factory=list)
    """The ids of the episodes that a provider refused, where they are so few that the boards can bound them."""
    retired: Counter[str] = field(default_factory=Counter)
    """Episodes of a retired version, by a sentence that names a release to replay them. All else in them is checked."""

    @property
    def ok(self) -> bool:
        """Whether there are no problems."""
        return not self.problems


def verify_folder(folder: Folder, registry: Registry, result: Verification) -> None:
    """Add a folder's counts and problems to `result`. Raises `UsageError` only if it is no run folder at all."""
    try:
        manifest = folder.manifest()
    except UsageError as error:
        if not folder.manifest_path.is_file():
            raise
        result.problems.append(str(error))
    else:
        result.problems += _Verifier(folder, manifest, result).problems(registry)


class _Verifier:
    def __init__(self, folder: Folder, manifest: Manifest, result: Verification) -> None:
        self._folder, self._manifest, self._result = folder, manifest, result
        self._is_in_use = is_locked(folder.path)
        self._published = cache(lambda name, version: Schema(published(name, version)))
        self._rules: dict[str, tuple[Dealer, Schema]] = {}
        """By protocol, its dealer and the schema of its outcomes."""
        self._line_of: dict[str, int | None] = {
            manifest.episode_id(team, *episode): None for team in manifest.teams for episode in team.episodes()
        }
        """For each planned episode, where it has been found."""
        self._given_up: set[str] = set()
        self._retired: dict[str, str] = {}
        self._teams = manifest.teams_by_id()
        self._originals: set[str] = set()
        """A hash of how each imported episode began."""

    def problems(self, registry: Registry) -> Iterator[str]:
        fault = self._schema_fault("run", self._folder.manifest_path.read_bytes())
        if fault:
            yield f"{self._folder.manifest_path} breaks its schema at {fault}"
        for key, protocol in self._manifest.protocols.items():
            release = registry.games.release_for(protocol.game, protocol.version)
            if release:
                self._retired[key] = f"{protocol.versioned} is retired, and {release} can replay it"
                continue
            if protocol.control in ("watched", "decoy"):
                self._retired[key] = "the control Learns is retired, and coopbench at commit b64309d can replay it"
                continue
            try:
                dealer = Dealer.stored(protocol, registry)
                self._rules[key] = dealer, Schema(generate(dealer.game.outcome))
            except UsageError as error:
                yield f"{self._folder.path}: protocol {key} cannot be replayed: {error}"
        try:
            for path in self._folder.episode_files():
                yield from self._problems_in(path)
            yield from self._study_problems()
        except UsageError as error:
            yield str(error)
        yield from self._journal_problems()
        yield from self._missing()

    def _missing(self) -> Iterator[str]:
        """Episodes are only unfinished, unless the folder has held more than it holds."""
        missing = [key for key, line in self._line_of.items() if line is None and key not in self._given_up]
        held, once_held = sum(line is not None for line in self._line_of.values()), self._manifest.finished
        if once_held is None:
            journal = self._folder.journal_path
            once_held = held if journal.exists() and journal.stat().st_size else held + len(missing)
        if held >= once_held:
            self._result.unfinished += len(missing)
        elif missing:
            more = f", and so are {len(missing) - 1:,} more" if missing[1:] else ""
            yield f"{self._folder.path}: episode {missing[0]} is planned, but missing{more}. Some were deleted or lost"

    def _problems_in(self, path: Path) -> Iterator[str]:
        end = 0
        for line in lines(path):
            end = line.offset + len(line.data)
            try:
                record = parse(Record, line.data, line)
            except UsageError as error:
                yield str(error)
                continue
            if self._is_in_use and record.id not in self._line_of:
                continue  # it was planned after run.json was read
            fault = self._place_fault(record, line) or self._form_fault(record, line)
            fault = fault or self._play_fault(record) or _summary_fault(record)
            if fault:
                yield f"{line}: episode {record.id}: {fault}"
        if path.stat().st_size > end + len("\r\n") and not self._is_in_use:
            yield f"{path} ends in a torn line; run the same command again to mend it"

    def _study_problems(self) -> Iterator[str]:
        given_up, path = self._folder.abandoned(), self._folder.abandoned_path
        roll = Roll(self._folder.study())  # read last, so that it has all of those
        # Format 1 left such an episode in the journal, and only its people's verdict says that it was given up.
        self._given_up = {
            key for key, each in roll.closed.items() if each.time is None and "Score: " not in each.verdict
        }
        self._given_up |= roll.waiting_games()
        for abandoned in given_up:
            self._given_up.add(abandoned.id)
            fault = self._abandoned_fault(abandoned, roll)
            if fault:
                yield f"{path}: episode {abandoned.id}: {fault}"
        self._result.abandoned += len(self._given_up)

    def _abandoned_fault(self, abandoned: Abandoned, roll: Roll) -> str | None:
        seated = roll.seated.get(abandoned.id)
        place = abandoned.protocol, abandoned.index, abandoned.players
        if not seated or (seated.protocol, seated.index, seated.players) != place or not roll.group(seated):
            return "study.jsonl seats no people at it"
        if abandoned.id not in roll.closed or self._line_of.get(abandoned.id):
            return "it was not given up"
        if abandoned.so_far is None or abandoned.protocol not in self._rules:
            return None
        try:
            team = [self._manifest.players[name].identity for name in abandoned.players]
            episode = Episode(self._rules[abandoned.protocol][0], abandoned.index, team)
            replay(episode, abandoned.events)
            events, so_far = played_so_far(episode, len(abandoned.events))
        except Exception as error:
            return f"it does not replay: {error}"
        is_same = so_far == abandoned.so_far and are_alike(events, abandoned.events)
        return None if is_same else "its replies do not give what is recorded"

    def _journal_problems(self) -> Iterator[str]:
        try:
            self._folder.waste()
            self._folder.calls_out()
            journal = self._folder.journal()
            for episode, (first, *_) in journal.episodes.items():
                if team_of(episode) in self._teams and episode not in self._line_of and not self._is_in_use:
                    yield f"{journal.place(first)}: run.json does not plan episode {episode}"
                if not self._line_of.get(episode):
                    journal.require_whole(episode)
            self._excuse_refusals(journal.episodes)
        except UsageError as error:
            yield str(error)

    def _excuse_refusals(self, journal: Mapping[str, Sequence[JournalEntry]]) -> None:
        """A forged refusal gains nothing, since a score counts its episode as lost."""
        unfinished = (episode for episode in journal if self._line_of.get(episode, 1) is None)
        stops = {episode: last for episode in unfinished if (last := journal[episode][-1]).kind == "stop"}
        refused = bounded_refusals(self._manifest, stops)
        self._given_up |= refused
        self._result.refused += sorted(refused)

    def _schema_fault(self, name: str, data: bytes) -> str | None:
        """Each file and line is held to the schema of the format that it was written in."""
        value = json.loads(data)
        return self._published(name, version_of(value)).fault(value)

    def _place_fault(self, record: Record, line: FileLine) -> str | None:
        if record.id not in self._line_of:
            return "run.json does not plan it"
        if self._line_of[record.id]:
            return f"it is a duplicate of line {self._line_of[record.id]}"
        self._line_of[record.id] = line.number
        return None

    def _form_fault(self, record: Record, line: FileLine) -> str | None:
        fault = self._schema_fault("episode", line.data)
        if fault:
            return f"it breaks the episode schema at {fault}"
        names = tuple(player.name for player in record.team)
        own_id = episode_id(record.terms, record.index, record.team, record.rollout)
        derived = (own_id, record.terms.id, record.terms.game, names)
        if derived != (record.id, record.protocol, record.game, record.players):
            return "its id, protocol, game and players do not belong together"
        planned = self._manifest.identities(self._teams[team_of(record.id)])
        if [(each.id, each.kind) for each in record.team] != [(each.id, each.kind) for each in planned]:
            return "its players are not those of run.json"
        if checksum(record.events) != record.checksum:
            return "a reply was changed: the checksum does not match"
        return None

    def _play_fault(self, record: Record) -> str | None:
        if record.protocol in self._retired:
            self._result.retired[self._retired[record.protocol]] += 1
        if record.protocol not in self._rules:
            return None  # said once, for the whole protocol
        dealer, outcome_schema = self._rules[record.protocol]
        uncaught_forfeit = record.outcome == {"ending": "forfeit", "score": 0}
        fault = None if uncaught_forfeit else outcome_schema.fault(record.outcome)
        if fault:
            return f"its outcome breaks the game's schema at {fault}"
        if record.imported:
            self._result.imported += 1
            return self._import_fault(record, dealer)
        is_anew = not any(map(self._is_from_elsewhere, record.players))
        if record.terms.source and _beginning(record, dealer, is_anew) not in self._originals:
            return "its instance or its first move is not that of an imported episode"
        self._result.replayed += 1
        return mismatch(dealer, record)

    def _import_fault(self, record: Record, dealer: Dealer) -> str | None:
        """Whether an episode may go without a replay is for run.json to say, and not for its own mark."""
        if not record.terms.source:
            return "it is marked as imported, but its protocol is not"
        if not all(map(self._is_from_elsewhere, record.players)):
            return "it is marked as imported, but one of its players plays here"
        self._originals |= {_beginning(record, dealer, is_anew) for is_anew in (False, True)}
        return None

    def _is_from_elsewhere(self, name: str) -> bool:
        player = self._manifest.players[name]
        was_called = player.names_endings or player.models or player.origin != Origin()
        return player.identity.kind != "bot" and not was_called


def _summary_fault(record: Record) -> str | None:
    """What readers take on trust must agree with the rest, whether or not it can be replayed."""
    if (record.ending, record.score) != (record.outcome.get("ending"), record.outcome.get("score")):
        return "its ending or score is not that of its outcome"
    if (record.seal or record.metrics) and record.seal != seal(record):
        return "its result, its metrics or the reading of a move was changed: the seal does not match"
    return None


def _beginning(record: Record, dealer: Dealer, is_anew: bool) -> str:
    """A hash of the instance and the first move, which are the recording's in an episode with recorded people.

    One that is played anew has only their instance.
    """
    first = [] if is_anew else [(record.players[move.seat], move.reply) for move in record.moves[:1]]
    try:
        instance = dealer.instance_of(record).model_dump(mode="json")
    except ValidationError:  # an importer may keep less of a deal than the game needs to play it
        instance = record.instance
    return digest([record.protocol, record.index, instance, first])
