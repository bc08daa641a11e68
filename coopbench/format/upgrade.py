"""Upgrades from older formats. They change JSON in memory, before it is validated, and never a file.

An upgrade may assume that its input is sound: whatever it raises is reported as damage.
"""

import shlex
from collections import Counter
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Upgrade = Callable[[Json], Json]


def version_of(value: Json) -> object:
    """The format of a file or line. In format 1, the lines of a journal or a study did not say."""
    return value.get("schema_version", 1)


def unchanged(old: Json) -> Json:
    """For models whose new fields all have defaults."""
    return old


def manifest(old: Json) -> Json:
    """Format 1 kept only the commands, so they must tell whether one of them asked for every game."""
    if version_of(old) != 1:
        return old
    commands = {team.get("command") for team in old.get("teams", ())}
    if not any(_names_no_game(command) for command in commands if command):
        return old
    played = [protocol["game"] for protocol in old["protocols"].values() if not protocol.get("source")]
    return old | {"every_game": list(dict.fromkeys(played))}


def _names_no_game(command: str) -> bool:
    arguments = shlex.split(command)[2:]  # after "coopbench run", the games came first
    return "--recorded" not in arguments and (not arguments or arguments[0].startswith("-"))


def study(old: Json) -> Json:
    """Format 1 had one entry for any early end of a person's study."""
    if old["kind"] != "dismissed":
        return old
    phase, reason = ("done", "excused") if old["excused"] else ("dismissed", "made no move in time")
    return {"kind": "entered", "person": old["person"], "phase": phase, "reason": reason}


def waste(old: Json) -> Json:
    """Format 2 kept the presumed cost beside the usage."""
    new = dict(old)
    presumed = new.pop("presumed", 0)
    return new | {"usage": old["usage"] | {"presumed": presumed or None}}


class Journal:
    """Upgrades the entries of one journal, which in format 1 had only their order. Give it each line in turn."""

    def __init__(self) -> None:
        self._steps: Counter[str] = Counter()

    def __call__(self, old: Json) -> Json:
        """The next line, upgraded."""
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
