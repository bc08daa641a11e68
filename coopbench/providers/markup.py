"""Removing the mark-up of chat templates, which servers let through when their parser is off or wrong.

This happens before a reply is written down, so replay never depends on it. The tags that `Episode` knows stay for it.
"""

import re

from ..readers.reasoning import split_reasoning

_CHANNEL = re.compile(r"<\|channel\|>(\w+)[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>")
_TURN_START = re.compile(r"<\|start\|>\w*")
_GLUED_CHANNELS = re.compile(r"analysis(?=\S)(.*)assistantfinal(.*)", re.S)
_THOUGHT_TAG = re.compile(
    r"<\|channel>thought|<channel\|>"
    r"|(?!</?(?:think|thinking|thought|reasoning)>)[<◁][|｜]?/?(?:[\w.-]{1,30}[:_▁-])?"
    r"(?:think|thought|reason)[\w▁]{0,20}[|｜]?[>▷]",
    re.I,
)
_CLOSING = re.compile(r"/|(?<![a-z])end(?![a-z])|<channel", re.I)
_END_OF_TURN = re.compile(
    r"</s>|<eos>|<end_of_turn>|<turn\|>|<\|(?:im_end|eot_id|endoftext|end_of_text|end|return|user)\|>"
    r"|<[|｜]end▁of▁sentence[|｜]>"
)
_OTHER_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>")


def split_markup(content: str) -> tuple[str, str]:
    """The reasoning and the answer in a message's content. Content without mark-up is all answer, unchanged."""
    glued = _GLUED_CHANNELS.fullmatch(content)
    if glued:
        return glued[1].strip(), _without_tokens(glued[2])
    if "<" not in content and "◁" not in content:
        return "", content
    if _CHANNEL.search(content):
        return _split_channels(content)
    if _THOUGHT_TAG.search(content):
        thought, answer = split_reasoning(_THOUGHT_TAG.sub(_as_think_tag, content))
        return thought, _without_tokens(answer)
    return "", _without_tokens(content)


def _as_think_tag(tag: re.Match[str]) -> str:
    return "</think>" if _CLOSING.search(tag[0]) else "<think>"


def _split_channels(content: str) -> tuple[str, str]:
    """gpt-oss writes on channels, of which only `final` is said aloud."""
    before, *rest = _CHANNEL.split(_TURN_START.sub("", content))
    thoughts, answer = [before], ""
    for channel, text in zip(rest[::2], rest[1::2], strict=True):
        if channel == "final":
            answer = text
        else:
            thoughts.append(text)
    return "\n".join(map(_without_tokens, thoughts)).strip(), _without_tokens(answer)


def _without_tokens(text: str) -> str:
    """What follows an end token is the model playing both sides, and no part of its turn."""
    thought, closing, said = text.rpartition("</think>")  # reasoning may quote an end token
    return _OTHER_TOKEN.sub("", thought + closing + _END_OF_TURN.split(said, maxsplit=1)[0])
