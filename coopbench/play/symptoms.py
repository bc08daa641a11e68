"""Signs that a model's replies are not what they seem: the wrong model, or a bad set-up."""

from collections import Counter
from collections.abc import Collection

_CAUSES = {
    "cut_off": "were cut off by the token limit; raise its max_tokens, or turn its reasoning down",
    "empty": "were empty; check the server's chat template and reasoning parser",
    "unreadable": "held no legal move; read some with `coopbench show`, and check that it is an instruction-tuned "
    "model with the right chat template",
}


def ailment(replies: Counter[str]) -> str | None:
    """The likely cause, if most of a player's replies were no move. They are counted by `reply_kind`."""
    bad = sum(replies[kind] for kind in _CAUSES)
    if 2 * bad <= replies.total():
        return None
    commonest = max(_CAUSES, key=replies.__getitem__)
    return f"{bad} of its {replies.total()} replies were no move. Most {_CAUSES[commonest]}"


def reply_kind(status: str, text: str) -> str:
    """A move's status, but `empty` for an unreadable one with nothing in it."""
    return "empty" if status == "unreadable" and not text.strip() else status


def is_another_model(model: str, known: Collection[str]) -> bool:
    """Whether a model is none of those that have answered before. A gateway's prefix makes no difference."""
    return bool(known) and not any(f"/{model}".endswith(f"/{old}") or old.endswith(f"/{model}") for old in known)
