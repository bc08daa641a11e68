"""Taking server addresses, the folders of paths and private seeds out of text that is to be published."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeVar

from ..api_keys import redacted
from ..format.identity import Protocol
from ..frozen import Frozen, digest

Part = TypeVar("Part", bound=Frozen)

_ADDRESS = re.compile(
    r"""
    \b[a-z][a-z0-9+.-]{0,20}://[^\s,;'")]*[^\s,;'").]               # a URL
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b                          # an IP address
    | \[[0-9a-f]*:[0-9a-f:]*:[0-9a-f:]*\](?::\d+)?
    | \b(?:localhost|[a-z0-9-]{1,63}(?:\.[a-z][a-z0-9-]{0,62})+):\d{2,5}(?![\w-])   # a host and its port
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FOLDERS = re.compile(
    r"""
    (?<![^\s/=:,@('"]) (?: ~[\w-]* | \.{1,2} | [A-Za-z]: )? [/\\]   # the root: in hf//home/me, the second slash
    (?: [^\s/\\,;'"]+ (?:[ ][^\s/\\,;'"]+){0,2} [/\\]+ )*            # folders, whose names may hold a space or two
    (?=[^\s/\\])
    """,
    re.VERBOSE,
)


def public_text(text: str) -> str:
    """Without addresses, and with only the last name of each path: `hf//home/me/final` is `hf/…/final`."""
    return _FOLDERS.sub("…/", _ADDRESS.sub("[address]", text))


def public_names(names: Iterable[str]) -> dict[str, str]:
    """Each name's public form. Those that would become the same get a suffix."""
    short = {name: public_text(name) for name in names}
    counts = Counter(short.values())
    return {name: each if counts[each] == 1 else f"{each}#{digest(name)[:6]}" for name, each in short.items()}


def public_results(part: Part) -> Part:
    """A leaderboard or a part of one, with all else that can hold a path made public."""
    changes: dict[str, object] = {}
    for name, value in part:
        if name in ("notes", "kinds", "model", "models"):
            changes[name] = redacted(value, public_text)
        elif name in ("boards", "overall", "analyses", "players"):
            changes[name] = tuple(map(public_results, value))
        elif name == "terms":
            changes[name] = public_terms(value)
    return part.model_copy(update=changes)


class _WithPrivateSeed(Protocol):
    seed: Any = "private"

    @cached_property
    def brief(self) -> Protocol:
        return self


def public_terms(terms: Protocol) -> Protocol:
    """Only to be shown. A seed that was set may be a secret, so it becomes a word."""
    fields = redacted(terms.brief.model_dump(exclude={"seed"}), public_text)
    return _WithPrivateSeed(**fields) if terms.seed else Protocol(**fields, seed=0)
