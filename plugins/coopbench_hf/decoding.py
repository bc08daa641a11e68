"""Forward passes over rows whose pasts differ in length, and the keys and values that were computed before."""

import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

Past = list[Tensor]
"""Each layer's keys and then its values, as heads × tokens × features."""
TENSORS_A_LAYER = 2


def length(past: Past) -> int:
    return past[0].shape[1] if past else 0


def shared(one: Sequence[int] | NDArray[np.int64], other: Sequence[int] | NDArray[np.int64]) -> int:
    """How many tokens two sequences start with in common."""
    size = min(len(one), len(other))
    differs = np.not_equal(one[:size], other[:size])
    # The extra True stands for the end, where the sequences agree throughout.
    return int(np.append(differs, True).argmax())


class _Entry(NamedTuple):
    """A past, the tokens that it covers and the memory that it takes."""

    tokens: NDArray[np.int64]
    past: Past
    bytes: int


class Prefixes:
    """The latest past of each conversation, within a bound on memory. The oldest go first."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        return sum(entry.bytes for entry in self._entries.values())

    def longest(self, tokens: Sequence[int]) -> Past:
        """The past of as many of `tokens` as any entry starts with."""
        wanted = np.array(tokens)
        with self._lock:
            matches = [(shared(wanted, entry.tokens), entry.past) for entry in self._entries.values()]
        size, past = max(matches, key=lambda match: match[0], default=(0, []))
        return [tensor[:, :size] for tensor in past] if size else []

    def keep(self, owner: Hashable, tokens: Sequence[int], past: Past) -> None:
        """Replace the entry of `owner`. Then drop the oldest entries, even this one, until the rest fit."""
        with self._lock:
            self._entries.pop(owner, None)  # so that the new entry goes last
            covered = np.array(tokens[: length(past)])
            self._entries[owner] = _Entry(covered, past, sum(tensor.nbytes for tensor in past))
            while self.bytes > self.most_bytes:
                oldest = next(iter(self._entries))
                del self._entries[oldest]

    def rename(self, owner: Hashable, heir: Hashable) -> None:
        """Pass the entry of `owner`, if it has one, to `heir`. It replaces the heir's, and counts as the newest."""
        with self._lock:
            if owner in self._entries:
                self._entries.pop(heir, None)
                self._entries[heir] = self._entries.pop(owner)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


@dataclass(eq=False)
class Row:
    """One reply in the making.

    `tokens` is the prompt and then the reply so far. It grows to a length of `limit` at most.
    `past` covers some of `tokens`, from the start. `owner` names the conversation.
    `cut_off` is done once the reply has ended, failed or been cancelled.
    """

    owner: Hashable
    tokens: list[int]
    limit: int
    temperature: float
    top_p: float
    seed: int
    past: Past = field(default_factory=list)
    cut_off: Future[bool] = field(default_factory=Future)

    @property
    def unread(self) -> int:
        """How many tokens `past` does not cover."""
        return len(self.tokens) - length(self.past)

    def sample(self, logits: Tensor) -> int:
        """Draw the next token. At temperature 0 it is the likeliest one.

        The draw is seeded by move and position, and uses Gumbel's trick. So batching and rounding seldom change it.
        """
        if self.temperature == 0:
            return int(logits.argmax())
        odds = (logits.float() / self.temperature).softmax(-1)
        if self.top_p < 1:
            ranked, order = odds.sort(descending=True)
            likelier_mass = ranked.cumsum(-1) - ranked
            odds[order[likelier_mass >= self.top_p]] = 0
        seed = hash((self.seed, len(self.tokens)))
        generator = torch.Generator(odds.device).manual_seed(seed)
        noise = torch.empty_like(odds).exponential_(generator=generator)
        return int((odds / noise).argmax())


class RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Writes into room that was set aside. The usual layer copies all its keys and values to add a token."""

    keys: Tensor
    values: Tensor

    def __init__(self, places: int, pasts: Sequence[tuple[Past, slice]] = ()) -> None:
        """`pasts` has each row's keys and values, and the places that they go to."""
        super().__init__()
        self._places = places
        self._rooms: list[Tensor] = []
        example = next((past for past, _ in pasts if past), None)
        if example is None:
            return
        self._set_aside(len(pasts), *example)
        for row, (past, span) in enumerate(pasts):
            for number, room in enumerate(self._rooms):
                room[row, :, : span.start] = 0  # masked, but a NaN left in memory would still spread
                if past:
                    room[row, :, span] = past[number][:, : span.stop - span.start]
        _, first_span = pasts[0]  # all spans end at the same place
        self._show(first_span.stop)

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        """Append the keys and values of new tokens. Returns those of all tokens so far."""
        if not self._rooms:
            self._set_aside(len(keys), keys[0], values[0])
        used = self.get_seq_length()
        for room, new in zip(self._rooms, (keys, values), strict=True):
            room[:, :, used : used + new.shape[2]] = new
        self._show(used + keys.shape[2])
        return self.keys, self.values

    def batch_select_indices(self, indices: Tensor) -> None:
        self._rooms = [room[indices] for room in self._rooms]
        self._show(self.get_seq_length())

    def _set_aside(self, rows: int, keys: Tensor, values: Tensor) -> None:
        self.lazy_initialization(keys[None], values[None])
        for example in (keys, values):
            heads, _, features = example.shape
            self._rooms.append(example.new_empty(rows, heads, self._places, features))

    def _show(self, used: int) -> None:
        self.keys, self.values = (room[:, :, :used] for room in self._rooms)


class Batch:
    """Rows side by side for at most `steps` tokens, padded on the left so that they end together.

    All read as many tokens as the one with the most unread, so a row with a longer past reads some again.
    """

    def __init__(self, model: Any, rows: Sequence[Row], steps: int) -> None:
        self.rows = list(rows)
        self._model = model
        self._width = max(len(row.tokens) for row in rows)
        self._unread = max(row.unread for row in rows)
        self._cache = self._cache_of_pasts(places=self._width + steps)

    def step(self) -> None:
        """Add a token to each row."""
        device, unread = self._model.device, self._unread
        inputs = []
        for row in self.rows:
            tokens = row.tokens[-unread:]
            padding = [0] * (unread - len(tokens))
            inputs.append(padding + tokens)
        starts = torch.tensor([self._start(row) for row in self.rows], device=device)
        positions = torch.arange(self._width, device=device) - starts[:, None]  # negative in the padding
        logits = self._model(
            input_ids=torch.tensor(inputs, device=device),
            attention_mask=(positions >= 0).long(),
            position_ids=positions[:, -unread:].clamp(min=0),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        ).logits[:, -1]
        for row, row_logits in zip(self.rows, logits, strict=True):
            row.tokens.append(row.sample(row_logits))
        self._width += 1
        self._unread = 1

    def release(self, leaving: Sequence[Row]) -> None:
        """Give rows their own pasts, up to their last token, and go on without them."""
        tensors: list[Tensor] = []
        for layer in self._cache.layers:
            tensors += [layer.keys, layer.values]
        for row in leaving:
            place = self.rows.index(row)
            read = len(row.tokens) - 1  # the last token was written, but has not been read
            row.past = [tensor[place, :, -read:].clone() for tensor in tensors]
        staying = [place for place, row in enumerate(self.rows) if row not in leaving]
        if staying:
            self._cache.batch_select_indices(torch.tensor(staying, device=self._model.device))
        self.rows = [self.rows[place] for place in staying]

    def _start(self, row: Row) -> int:
        """The place of a row's first token, after its padding."""
        return self._width - len(row.tokens)

    def _cache_of_pasts(self, places: int) -> Any:
        """A cache with room for `places` tokens a row. It holds the rows' pasts, up to where reading starts."""
        tensor_count = max(len(row.past) for row in self.rows)
        if not tensor_count:
            return Cache(layer_class_to_replicate=partial(RoomyLayer, places))
        known = self._width - self._unread
        spans = [slice(min(known, self._start(row)), known) for row in self.rows]
        layers = []
        for first in range(0, tensor_count, TENSORS_A_LAYER):
            pasts = [row.past[first : first + TENSORS_A_LAYER] for row in self.rows]
            layers.append(RoomyLayer(places, list(zip(pasts, spans, strict=True))))
        return Cache(layers)
