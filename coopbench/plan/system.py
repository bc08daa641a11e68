"""System prompts: `system=TEXT` and `system=@FILE`."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError
from ..files.text import read_text
from ..frozen import digest
from ..keys import holds_secret
from ..text import encodable

SYSTEM = "system"
LONGEST = 1_000_000
WORDS_IN_A_LABEL = 3
LONGEST_LABEL = 24


@dataclass(frozen=True)
class SystemPrompt:
    """A prompt, and what is added to the name of a player that has it. Both are empty for no prompt."""

    text: str
    label: str


def system_prompt(given: object, folder: Path) -> SystemPrompt:
    """The prompt that an option gives. A file is looked for in `folder` first."""
    if not isinstance(given, str):
        raise UsageError(f"{SYSTEM} is a text or @FILE; only a suite's [options] can list several")
    if given.startswith("@"):
        path = Path(given[1:]).expanduser()
        text, label = read_text(folder / path if (folder / path).is_file() else path).strip(), path.stem
        if not text:
            raise UsageError(f"{path} is empty; for no system prompt, give an empty text")
    else:
        text = encodable(given.replace("\r\n", "\n").strip())
        start = "-".join(re.findall(r"\w+", text.lower())[:WORDS_IN_A_LABEL])[:LONGEST_LABEL]
        label = text and f"{start}-{digest(text)[:4]}"
    if len(text) > LONGEST:
        raise UsageError(f"a system prompt can have at most {LONGEST:,} characters")
    if holds_secret(f"{text} "):  # as prose, in which an address is no server's
        raise UsageError("the system prompt holds a key, and would be stored; take the key out")
    return SystemPrompt(text, label)
