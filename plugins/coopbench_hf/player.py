"""From messages to tokens and back."""

import asyncio
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import transformers

from coopbench import Player, ProviderError, Record, Reply, Request, UsageError, read_completion

from . import ModelOptions
from .decoding import Row
from .engine import Engine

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
        engine = Engine(model, options, self._tokenizer.eos_token_id)
        weights = (self.revision or model, options.device, options.dtype)
        self._engine = _engines.setdefault(weights, engine)
        self._engine.keep_within(options)

    async def identify(self) -> str | None:
        """For a folder, a hash that also covers its tokenizer, its end tokens and an adapter's settings."""
        return _fingerprint(Path(self._model), _shapes_replies) if self.revision else None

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
            limit=len(prompt) + self._options.max_tokens,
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
        reply = read_completion({"choices": [choice], "usage": usage}, self._options.max_tokens)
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
