"""`verify`: is a run folder consistent with itself, the schemas and the rules?"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..contracts.errors import UsageError
from ..contracts.record import Record, checksum, episode_id
from ..play.dealer import Dealer
from ..registry import Registry
from . import schemas
from .folder import Folder, Line, Location, lines, parse
from .replay import mismatch

Conform = Callable[[Any], str | None]


@dataclass
class Verification:
    replayed: int = 0
    imported: int = 0
    """Episodes that were played elsewhere. They are checked against the schemas, but cannot be replayed."""
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(*folders: Location, registry: Registry | None = None) -> Verification:
    """Check run folders offline. This proves that the records are consistent, not who wrote the replies."""
    registry, result = registry or Registry(), Verification()
    for path in folders:
        result.problems += _Check(Folder(path), registry, result).problems()
    return result


def conforms(schema: dict[str, Any]) -> Conform:
    """A function that says where a value departs from `schema`, if it does."""
    import jsonschema_rs  # the pure-Python jsonschema would take most of verify's time

    validator = jsonschema_rs.Draft202012Validator(schema)

    def fault(value: Any) -> str | None:
        if validator.is_valid(value):
            return None
        error = next(validator.iter_errors(value))
        return f"/{'/'.join(map(str, error.instance_path))}: {error.message[:200]}"

    return fault


class _Check:
    def __init__(self, folder: Folder, registry: Registry, result: Verification) -> None:
        self.folder, self.registry, self.result = folder, registry, result
        self.conforms = conforms(schemas.published("episode"))
        self.rules: dict[str, tuple[Dealer, Conform]] = {}

    def problems(self) -> Iterator[str]:
        try:
            self.manifest = manifest = self.folder.manifest()
            self.folder.journal()
        except UsageError as error:
            if not self.folder.manifest_path.is_file():
                raise
            yield str(error)
            return
        if fault := conforms(schemas.published("run"))(json.loads(self.folder.manifest_path.read_bytes())):
            yield f"{self.folder.manifest_path} breaks its schema at {fault}"
        for key, protocol in manifest.protocols.items():
            try:
                dealer = Dealer.stored(protocol, self.registry)
                self.rules[key] = dealer, conforms(schemas.generate(dealer.game.outcome))
            except UsageError as error:
                yield f"{self.folder.path}: protocol {key} cannot be replayed: {error}"

        self.found: dict[str, int | None] = {
            manifest.episode_id(team, index): None for team in manifest.teams for index in team.indices
        }
        end = 0
        for line in lines(self.folder.episodes_path):
            end = line.offset + len(line.data)
            try:
                record = parse(Record, line.data, line)
            except UsageError as error:
                yield str(error)
                continue
            if fault := self._place(record, line) or self._content(record, line):
                yield f"{line}: episode {record.id}: {fault}"
        if self.folder.episodes_path.exists() and self.folder.episodes_path.stat().st_size > end + 2:
            yield f"{self.folder.episodes_path} ends in a torn line; run the same command again to mend it"
        for episode, number in self.found.items():
            if number is None:
                yield f"{self.folder.path}: episode {episode} is planned, but missing (unfinished, or deleted)"

    def _place(self, record: Record, line: Line) -> str | None:
        if record.id not in self.found:
            return "run.json does not plan it"
        if earlier := self.found[record.id]:
            return f"it is a duplicate of line {earlier}"
        self.found[record.id] = line.number
        return None

    def _content(self, record: Record, line: Line) -> str | None:
        if fault := self.conforms(json.loads(line.data)):
            return f"it breaks the episode schema at {fault}"
        names = tuple(player.name for player in record.team)
        derived = (episode_id(record.terms, record.index, record.team), record.terms.id, record.terms.game, names)
        if derived != (record.id, record.protocol, record.game, record.players):
            return "its id, protocol, game and players do not belong together"
        if checksum(record.events) != record.checksum:
            return "a reply was changed: the checksum does not match"
        if record.protocol not in self.rules:
            return None
        dealer, outcome_conforms = self.rules[record.protocol]
        uncaught_forfeit = record.outcome == {"ending": "forfeit", "score": 0}
        if not uncaught_forfeit and (fault := outcome_conforms(record.outcome)):
            return f"its outcome breaks the game's schema at {fault}"
        if record.imported:
            self.result.imported += 1
            if not record.terms.source:
                return "it is marked as imported, but its protocol is not"
            same = (record.ending, record.score) == (record.outcome["ending"], record.outcome["score"])
            return None if same else "its ending or score is not that of its outcome"
        self.result.replayed += 1
        try:
            return mismatch(dealer, record)
        except Exception as error:
            return f"its replay raised {type(error).__name__}: {error}"
