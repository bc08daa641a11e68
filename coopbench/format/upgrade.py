"""From stored bytes of any format to today's models. Upgrades change JSON in memory, and never a file.

An upgrade may assume that its input is sound: whatever it raises is reported as damage.
"""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import UsageError, first_fault
from ..frozen import digest
from . import FORMAT

Json = dict[str, Any]
Upgrade = Callable[[Json], Json]
_ANCHORS = {
    "codenames@1": "ab", "gbs@1": "ab", "wordsync@1": "ab",
    "codenames@2": "abc", "gbs@2": "abcd", "wordsync@2": "abcd", "duet@1": "abc", "hanabi@1": "abcd",
}  # fmt: skip
"""The panels of the games that were released in formats 1 and 2."""
_STANDARD = {"6c4a96cc08a8": 232, "08bf19f17766": 12, "e3db900132e2": 44, "135ec9ab9880": 6, "719f7406d3c4": 13}
"""The instances of the first edition of `standard`, by protocol. Format 2 did not say what suite a run was."""

T = TypeVar("T")
_CURRENT = b'{"schema_version":%d,' % FORMAT


def version_of(value: Json) -> object:
    """The format of a file or line. In format 1, the lines of a journal or a study did not say."""
    return value.get("schema_version", 1)


def manifest(old: Json) -> Json:
    """Format 3 kept hashes of the files that an agent read, which still tell two agents apart; and a bot's marks."""
    new = old if version_of(old) == 3 else _manifest_3(old)
    for player in new["players"].values():
        files = {name: found for name, found in player.pop("files", {}).items() if found}
        if files:
            player["origin"]["weights"] = digest([player["origin"]["weights"], files])
    for reference in (each for about in new.get("about", {}).values() for each in about["references"]):
        del reference["marks"], reference["replies"]
    return new


def _manifest_3(old: Json) -> Json:
    """Formats 1 and 2 left it to the installed game to say whether a contest's partners were its panel."""
    contests = [each | {"panel": _is_panel(each, old["protocols"][each["protocol"]])} for each in old["contests"]]
    players = {name: _without(each, "refuses_temperature") for name, each in old["players"].items()}
    editions = [{"title": "standard, edition 1", "instances": _STANDARD}] if _STANDARD.keys() & old["protocols"] else []
    return _without(old, "every_game") | {"contests": contests, "players": players, "editions": editions}


def _is_panel(contest: Json, protocol: Json) -> bool | None:
    anchors = _ANCHORS.get(f"{protocol['game']}@{protocol['version']}")
    if anchors is None:
        return None
    return set(contest["partners"]) - {"self"} == {f"bot/anchor-{letter}" for letter in anchors}


def _without(old: Json, field: str) -> Json:
    return {key: value for key, value in old.items() if key != field}


def study(old: Json) -> Json:
    """Format 1 had one entry for any early end of a person's study."""
    if old["kind"] != "dismissed":
        return old
    phase, reason = ("done", "excused") if old["excused"] else ("dismissed", "made no move in time")
    return {"kind": "entered", "person": old["person"], "phase": phase, "reason": reason}


def waste(old: Json) -> Json:
    """Format 2 kept the presumed cost beside the usage."""
    if version_of(old) == 3:
        return old
    return _without(old, "presumed") | {"usage": old["usage"] | {"presumed": old.get("presumed") or None}}


class JournalUpgrade:
    """Upgrades the entries of one journal, which in format 1 had only their order. Give it each line in turn."""

    def __init__(self) -> None:
        self._steps: Counter[str] = Counter()

    def __call__(self, old: Json) -> Json:
        """The next line, upgraded."""
        if version_of(old) == 3:
            return old
        new = self._numbered(old) if version_of(old) == 1 else old
        return new | {"cause": _cause(new["reason"])} if new["kind"] == "stop" else new

    def _numbered(self, old: Json) -> Json:
        new = old | {"step": self._steps[old["episode"]]}
        if old["kind"] == "stop":
            name, stopped, _ = old["reason"].partition(" stopped: ")
            return new | {"player": name if stopped else None}
        self._steps[old["episode"]] += 1
        return new | {"move": None} if old["kind"] == "reply" else new


def _cause(reason: str) -> str:
    """Before format 3, only the words of a stop said whose it was."""
    if "--max-cost is" in reason:
        return "budget"
    return "outage" if " stopped: " in reason else "episode"


def parse(model: type[T], data: bytes, where: object, upgrade: Upgrade = dict) -> T:
    """Upgrade `data` if it is old, and validate it. Raises `UsageError`, naming `where`, if it is damaged or new."""
    try:
        # Lines as we write them say their version first, which saves reading large folders twice.
        if not data.startswith(_CURRENT):
            data = _upgraded(data, where, upgrade)
        parsed: T = _adapter(model).validate_json(data)  # type: ignore[arg-type]
    except ValidationError as error:
        raise UsageError(f"{where} is damaged ({first_fault(error)})") from None
    return parsed


def _upgraded(data: bytes, where: object, upgrade: Upgrade) -> bytes:
    try:
        value = json.loads(data)
        version = version_of(value)
        if isinstance(version, int) and version > FORMAT:
            raise UsageError(f"{where} is in format {version}, from a newer coopbench; upgrade to read it")
        if version not in range(1, FORMAT):
            return data
        return json.dumps(upgrade(value) | {"schema_version": FORMAT}).encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{where} is damaged ({type(error).__name__}: {error})") from None


@cache
def _adapter(model: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(model)
