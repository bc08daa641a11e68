"""From messages to tokens and back."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import transformers

from coopbench import Player, ProviderError, Record, Reply, Request, UsageError, read_completion

from .decoding import Row
from .engine import Engine
from .options import ModelOptions

LONGEST_REPLY = 128_000
"""Tokens. It ends a reply that would never end, where the model has no limit of its own."""
SLICE_BYTES = 4096
SLICES_A_FILE = 1024
FINGERPRINT_DIGITS = 12
_SETTINGS_FILES = (
    "generation_config",
    "adapter_config",
    "tokenizer",
    "special_tokens",
    "chat_template",
    "vocab",
    "merges",
)

_engines: WeakValueDictionary[tuple[object, ...], Engine] = WeakValueDictionary()
"""Players that differ only in their sampling share the weights."""


class ModelPlayer(Player):
    """A chat model in this process. A model in a folder is identified by its weights, and not by its path."""

    price = (0.0, 0.0)

    def __init__(self, model: str, options: ModelOptions) -> None:
        if model.startswith((".", "/")) and not Path(model).is_dir():
            raise UsageError(f"hf/{model}: there is no such folder")
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot load hf/{model}: {str(error).splitlines()[0]}") from None
        if not self._tokenizer.chat_template:
            raise UsageError(f"hf/{model} has no chat template; choose an instruction-tuned model")
        self._model, self._options = model, options
        self.revision = _fingerprint(Path(model), _is_weights) if Path(model).is_dir() else None
        commit = None if self.revision else _commit(model)
        self._answering = commit and f"{model}@{commit[:FINGERPRINT_DIGITS]}"
        self.context = _context(model, commit)
        engine = Engine(model, commit, options, self._tokenizer.eos_token_id)
        weights = (self.revision or model, commit, options.device, options.dtype)
        self._engine = _engines.setdefault(weights, engine)
        self._engine.keep_within(options)

    async def identify(self) -> str | None:
        """The commit on the Hub. For a folder, a hash that also covers its tokenizer and an adapter's settings."""
        return _fingerprint(Path(self._model), _shapes_replies) if self.revision else self._answering

    async def reply(self, request: Request) -> Reply:
        """Continue the conversation, in a batch with the other waiting moves. The default temperature is 1."""
        text = self._tokenizer.apply_chat_template(
            request.messages, add_generation_prompt=True, tokenize=False, **self._options.template
        )
        if request.messages[0]["role"] == "system" and request.messages[0]["content"] not in text:
            raise ProviderError("its chat template leaves out the system prompt", "stop_player")
        prompt = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        row = Row(
            owner=(request.episode, request.seat),
            tokens=prompt.copy(),
            limit=len(prompt) + (self._options.max_tokens or LONGEST_REPLY),
            temperature=1.0 if request.temperature is None else request.temperature,
            top_p=self._options.top_p,
            seed=request.seed,
        )
        cut_off = await asyncio.wrap_future(self._engine.submit(row))
        new = row.tokens[len(prompt) :]
        # Special tokens stay in, since they are what parts a model's reasoning from its answer.
        content = self._tokenizer.decode(new if cut_off else new[:-1], skip_special_tokens=False)
        choice = {"message": {"content": content}, "finish_reason": "length" if cut_off else "stop"}
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(new)}
        try:
            reply = read_completion({"model": self._answering, "choices": [choice], "usage": usage})
        except ProviderError as silence:  # no server can have lost its words, so saying nothing is the model's own try
            return Reply(text="", reasoning=content, usage=silence.usage)
        return reply.model_copy(update={"text": self._without_special_tokens(reply.text)})

    def _without_special_tokens(self, text: str) -> str:
        for token in self._tokenizer.all_special_tokens:
            if "think" not in token.lower():  # the episode parts the reasoning at those
                text = text.replace(token, "")
        return text

    def finished(self, record: Record, verdict: str) -> None:
        """Keep only the last finished conversation in each seat. The next one starts with the same rules."""
        for seat in range(len(record.players)):
            self._engine.prefixes.rename((record.id, seat), (record.protocol, seat))


def _commit(model: str) -> str | None:
    """Where the model's branch stands on the Hub. The cache keeps each file in a folder named for its commit."""
    file = transformers.utils.cached_file(model, "tokenizer_config.json", _raise_exceptions_for_missing_entries=False)
    return Path(file).parent.name if file else None


def _context(model: str, commit: str | None) -> int | None:
    """An adapter has the context of its base model."""
    adapter = transformers.utils.find_adapter_config_file(model, revision=commit)
    if adapter:
        model, commit = json.loads(Path(adapter).read_bytes())["base_model_name_or_path"], None
    try:
        config = transformers.AutoConfig.from_pretrained(model, revision=commit)
    except (OSError, ValueError):  # loading the weights will say what is wrong
        return None
    return getattr(config.get_text_config(), "max_position_embeddings", None)


def _is_weights(path: Path) -> bool:
    """Players' stored ids are hashes of just these files."""
    return path.suffix in (".safetensors", ".bin", ".jinja") or path.name == "config.json"


def _shapes_replies(path: Path) -> bool:
    return _is_weights(path) or path.name.startswith(_SETTINGS_FILES)


def _fingerprint(folder: Path, counts: Callable[[Path], bool]) -> str:
    """A hash of the configuration and of slices through the weights, which tells checkpoints apart in an instant."""
    found = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if counts(path) and path.is_file():
            size = path.stat().st_size
            stride = max(SLICE_BYTES, size // SLICES_A_FILE)
            with path.open("rb") as file:
                for start in range(0, size, stride):
                    file.seek(start)
                    found.update(file.read(SLICE_BYTES))
    return f"weights {found.hexdigest()[:FINGERPRINT_DIGITS]}"
