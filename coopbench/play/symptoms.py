"""Signs that a model's replies are not what they seem: the wrong model, a shortened prompt, or a bad set-up."""

from collections import Counter
from collections.abc import Collection, Sequence

from ..contracts.player import Request

FEWEST_REPLIES = 10
NEARLY_ALL = 0.8
_CAUSES = {
    "cut_off": "were cut off by the token limit; raise its max_tokens, or turn its reasoning down",
    "empty": "were empty; check the server's chat template and reasoning parser",
    "unreadable": "held no legal move; read some with `coopbench show`, and check that it is an instruction-tuned "
    "model with the right chat template",
}
CHARACTERS_A_TOKEN = 12
"""More than any tokenizer gives a prompt."""


def ailment(replies: Counter[str]) -> str | None:
    """The likely cause, if nearly all of a player's replies were no move. They are counted by `reply_kind`."""
    bad = sum(replies[kind] for kind in _CAUSES)
    if replies.total() < FEWEST_REPLIES or bad < NEARLY_ALL * replies.total():
        return None
    commonest = max(_CAUSES, key=replies.__getitem__)
    return f"{bad} of its {replies.total()} replies were no move. Most {_CAUSES[commonest]}"


def reply_kind(status: str, text: str) -> str:
    """A move's status, but `empty` for an unreadable one with nothing in it."""
    return "empty" if status == "unreadable" and not text.strip() else status


def is_another_model(model: str, known: Collection[str]) -> bool:
    """Whether a model is none of those that have answered before. A gateway's prefix makes no difference."""
    return bool(known) and not any(f"/{model}".endswith(f"/{old}") or old.endswith(f"/{model}") for old in known)


def was_truncated(request: Request, counts: Sequence[int | None]) -> bool:
    """Whether a server has dropped the start of a conversation, from its input tokens for the last three moves.

    It has if they grew before, and have now not grown even by the new prompt. A server that never counts properly
    shows no growth, and one that leaves out its cached tokens shows too few for the conversation.
    """
    is_sent_alone = len(request.messages) <= 2 * request.move
    if len(counts) < 3 or is_sent_alone:
        return False
    earlier, last, now = counts
    if earlier is None or last is None or now is None:
        return False
    least_growth = len(request.messages[-1]["content"]) // CHARACTERS_A_TOKEN
    was_growing, has_stalled = earlier < last, now <= last + least_growth
    omits_cached_tokens = now <= last / 3
    if not was_growing or not has_stalled or omits_cached_tokens:
        return False
    prompts = [message for message in request.messages[:-2] if message["role"] == "user"]
    return last >= sum(len(prompt["content"]) for prompt in prompts) / CHARACTERS_A_TOKEN
