"""Parting a reply's reasoning from what it says aloud."""

import re

_THINK = r"(?:think|thinking|thought|reasoning)"
_THINK_OPEN = re.compile(rf"<{_THINK}>|\[THINK\]", re.I)
_THINK_CLOSE = re.compile(rf"</{_THINK}>|\[/THINK\]", re.I)


def split_reasoning(text: str) -> tuple[str, str]:
    """Split a reply into its reasoning and what was said aloud. Either tag may be missing."""
    if "<" not in text and "[" not in text:
        return "", text
    thoughts: list[str] = []
    said, *closed = _THINK_CLOSE.split(text)
    if closed and not _THINK_OPEN.search(said):  # the chat template wrote the opening tag
        thoughts, said = [said], closed.pop(0)
    aloud = []
    for part in [said, *closed]:
        before, *inside = _THINK_OPEN.split(part)
        aloud.append(before.strip())
        thoughts += inside
    if not thoughts and not closed:
        return "", text
    return "\n".join(thoughts).strip(), "\n".join(filter(None, aloud))
