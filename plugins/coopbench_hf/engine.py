"""One model, serving the waiting moves of all episodes together."""

import inspect
import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import torch
import transformers
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from coopbench import ProviderError

from .decoding import Batch, Prefixes, Row, length, shared
from .options import ModelOptions

WORTH_SHARING = 32
"""Rows with this many unread tokens in common have them read once."""
TOKENS_A_PASS = 4096
"""The most tokens that a group of rows reads at once, with its padding. A single row may read more."""
ALIKE_RATIO = 1.2
ALIKE_SLACK = 8
"""A row joins a group if it has at most ALIKE_RATIO times as much to read as the first, plus this many tokens."""
MOST_STEPS = 64
"""A batch sets aside room for this many new tokens a row."""
STEPS_A_SHIFT = 8
"""Waiting rows join after at most this many tokens, so one long reply holds up no others."""
GATHERING_SECONDS = 0.02
"""An idle engine waits this long, while the other moves of a round are tokenized."""
UNLIMITED_CONTEXT = 2**31
BYTES_A_MB = 2**20

_loading = threading.Lock()
"""transformers changes global state while it loads a model, so two that load at once can lose their weights."""


class Engine:
    """Writes replies in batches, on a thread of its own. The weights load when the first row arrives.

    A row waits until the batch has room. It is then active until its reply ends.
    """

    def __init__(self, name: str, commit: str | None, options: ModelOptions, end_token: int | None) -> None:
        self.prefixes = Prefixes(options.cache_mb * BYTES_A_MB)
        self._name, self._commit = name, commit
        self._options = options
        self._batch = options.batch
        self._ends = {end_token}
        self._model: Any = None
        self._waiting: deque[Row] = deque()
        self._active: list[Row] = []
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="coopbench-hf")

    def keep_within(self, options: ModelOptions) -> None:
        """Take on a further player. Its `batch` and `cache_mb` are limits, so the lower of each holds."""
        self._batch = min(self._batch, options.batch)
        self.prefixes.most_bytes = min(self.prefixes.most_bytes, options.cache_mb * BYTES_A_MB)

    def submit(self, row: Row) -> Future[bool]:
        """Extend `row.tokens` with a reply. The result is whether it was cut off, or a `ProviderError`."""
        self._waiting.append(row)
        self._thread.submit(self._drain)
        return row.cut_off

    def _drain(self) -> None:
        while self._waiting or self._active:
            try:
                with torch.inference_mode():
                    self._shift()
            except Exception as error:
                self._recover(error)

    def _shift(self) -> None:
        """Admit waiting rows while there is room, and write some tokens."""
        if self._model is None:
            self._load()
        if not self._active:
            time.sleep(GATHERING_SECONDS)
        while self._waiting and len(self._active) < self._batch:
            row = self._waiting.popleft()
            if len(row.tokens) >= self._context:
                problem = f"the conversation overflows the context of {self._context} tokens"
                _fail(row, ProviderError(problem, "stop_episode"))
            else:
                self._active.append(row)
        self._active = self._unfinished()
        if self._active and self._batchable:
            self._advance()
        elif self._active:
            self._generate(self._active[0])
        self._active = self._unfinished()

    def _unfinished(self) -> list[Row]:
        return [row for row in self._active if not row.cut_off.done()]

    def _has_room_for_more(self) -> bool:
        return bool(self._waiting) and len(self._unfinished()) < self._batch

    def _load(self) -> None:
        transformers.logging.disable_progress_bar()
        device = self._options.device or str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        dtype = self._options.dtype or ("float32" if device == "cpu" else "auto")
        with _loading:
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                self._name, revision=self._commit, dtype=dtype, device_map="auto" if device == "auto" else None
            )
        ends = model.generation_config.eos_token_id
        self._ends |= set(ends) if isinstance(ends, list) else {ends}
        # A model's own penalties and cut-offs would reach only the slow way, and all must be sampled by one rule.
        model.generation_config = transformers.GenerationConfig(pad_token_id=model.generation_config.pad_token_id)
        self._context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or UNLIMITED_CONTEXT
        # A recurrent layer's state cannot be cut back to a prefix, or padded.
        layers = {type(layer) for layer in transformers.DynamicCache(config=model.config).layers}
        self._batchable = layers <= {DynamicLayer, DynamicSlidingWindowLayer} and _takes_past(model)
        self._batchable &= not _scales_with_length(model)
        self._model = (model if device == "auto" else model.to(device)).eval()

    def _advance(self) -> None:
        """Rows with much to read go in groups of their own for a token, and after that all go together."""
        fresh = [row for row in self._active if not row.past]
        for number, row in enumerate(fresh):
            row.past = self.prefixes.longest(row.tokens[:-1])  # the last token must be read, for its logits
            enough = length(row.past) + WORTH_SHARING
            if any(shared(row.tokens, later.tokens) >= enough for later in fresh[number + 1 :]):
                self._write([row], steps=1)
                self.prefixes.keep(row.owner, row.tokens, row.past)
        groups = list(_alike(self._unfinished()))
        if len(groups) == 1:
            self._write(groups[0], steps=MOST_STEPS)
        else:
            for group in groups:
                most_unread = group[-1].unread
                if most_unread > 1:
                    self._write(group, steps=1)

    def _write(self, rows: list[Row], steps: int) -> None:
        batch = Batch(self._model, rows, steps)
        for step in range(1, steps + 1):
            batch.step()
            ended = [row for row in batch.rows if self._ended(row) or row.cut_off.done()]
            if ended:
                batch.release(ended)
            for row in ended:
                self.prefixes.keep(row.owner, row.tokens, row.past)
                self._finish(row)
            if not batch.rows or (step >= STEPS_A_SHIFT and self._has_room_for_more()):
                break
        batch.release(batch.rows)

    def _generate(self, row: Row) -> None:
        """The slow way, for models that cannot be batched."""
        torch.manual_seed(row.seed)
        sampling = {"temperature": row.temperature, "top_p": row.top_p, "top_k": 0} if row.temperature else {}
        prompt = torch.tensor([row.tokens], device=self._model.device)
        row.tokens = self._model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=min(row.limit, self._context) - len(row.tokens),
            eos_token_id=[token for token in self._ends if token is not None],
            do_sample=bool(sampling),
            **sampling,
        )[0].tolist()
        self._finish(row)

    def _ended(self, row: Row) -> bool:
        return row.tokens[-1] in self._ends or len(row.tokens) >= min(row.limit, self._context)

    def _finish(self, row: Row) -> None:
        with suppress(InvalidStateError):
            row.cut_off.set_result(row.tokens[-1] not in self._ends)

    def _recover(self, error: Exception) -> None:
        """Go on with half the batch if memory ran out. Any other error fails every row, and stops the player."""
        rows = self._unfinished()
        self._active = []
        if self._model is None or not _is_out_of_memory(error):
            while self._waiting:
                rows.append(self._waiting.popleft())
            for row in rows:
                _fail(row, ProviderError(f"{type(error).__name__}: {error}", "stop_player"))
            return
        alone = len(rows) == 1 and not self.prefixes.bytes
        self.prefixes.clear()
        self._batch = max(1, len(rows) // 2)
        logging.getLogger("coopbench").warning("hf/%s: out of memory; the batch is now %d", self._name, self._batch)
        for row in reversed(rows):
            row.past = []
            if alone:
                _fail(row, ProviderError("one conversation alone does not fit in memory", "stop_episode"))
            elif self._ended(row):
                self._finish(row)
            else:
                self._waiting.appendleft(row)


def _is_out_of_memory(error: Exception) -> bool:
    # A CPU's allocator raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError) or "allocate" in str(error)


def _scales_with_length(model: Any) -> bool:
    """Such positions depend on the longest row of a batch, so a row's reply would depend on its neighbours."""
    rope = str(getattr(model.config.get_text_config(), "rope_parameters", ""))
    return "longrope" in rope or "dynamic" in rope


def _takes_past(model: Any) -> bool:
    return {"cache", "position_ids"} <= inspect.signature(model.forward).parameters.keys()


def _fail(row: Row, error: ProviderError) -> None:
    with suppress(InvalidStateError):
        row.cut_off.set_exception(error)


def _alike(rows: list[Row]) -> Iterator[list[Row]]:
    """Groups with about as much to read, so that little is spent on padding."""
    group: list[Row] = []
    for row in sorted(rows, key=lambda row: row.unread):
        if group and not _fits(row, group):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _fits(row: Row, group: list[Row]) -> bool:
    """Whether a row can join a group whose rows have no more to read than it has."""
    alike = row.unread <= ALIKE_RATIO * group[0].unread + ALIKE_SLACK
    padded_tokens = row.unread * (len(group) + 1)
    return alike and padded_tokens <= TOKENS_A_PASS
