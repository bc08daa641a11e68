"""Forward passes over rows whose pasts differ in length."""

from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

from .prefixes import Past, length


@dataclass(eq=False)
class Row:
    """One reply in the making. `past` covers some of `tokens`, from the start."""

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
        """The tokens that are not in the past, but for the last, whose pass gives the next token."""
        return len(self.tokens) - 1 - length(self.past)

    def sample(self, logits: Tensor) -> int:
        """Seeded by move and position, and by Gumbel's trick, so batching and rounding seldom change the draw."""
        if self.temperature == 0:
            return int(logits.argmax())
        odds = (logits.float() / self.temperature).softmax(-1)
        if self.top_p < 1:
            ranked, order = odds.sort(descending=True)
            odds[order[ranked.cumsum(-1) - ranked >= self.top_p]] = 0
        generator = torch.Generator(odds.device).manual_seed(hash((self.seed, len(self.tokens))))
        return int((odds / torch.empty_like(odds).exponential_(generator=generator)).argmax())


class RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Keeps room for more tokens. The usual layer copies all its keys and values to add one."""

    SPARE = 32
    keys: Tensor
    values: Tensor
    _rooms: tuple[Tensor, ...] = ()

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, ...]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
        used, (rows, heads, added, _size) = self.get_seq_length(), keys.shape
        # Rows that leave the batch are dropped from `keys` and `values`, and then the rooms no longer fit.
        if not self._rooms or len(self._rooms[0]) != rows or self._rooms[0].shape[2] < used + added:
            places = used + added + self.SPARE
            self._rooms = tuple(new.new_empty(rows, heads, places, new.shape[3]) for new in (keys, values))
            if used:
                self._rooms[0][:, :, :used], self._rooms[1][:, :, :used] = self.keys, self.values
        for room, new in zip(self._rooms, (keys, values), strict=True):
            room[:, :, used : used + added] = new
        self.keys, self.values = filled = tuple(room[:, :, : used + added] for room in self._rooms)
        return filled


class Batch:
    """Rows side by side. Pasts are padded on the left and new tokens on the right, so no row has a gap."""

    def __init__(self, model: Any, rows: Sequence[Row]) -> None:
        self._model, self.rows = model, list(rows)
        sizes = [length(row.past) for row in rows]
        self._width = max(sizes)
        self._starts = [self._width - size for size in sizes]
        self._cache: Any = Cache(layer_class_to_replicate=RoomyLayer)
        padded = []
        for number, like in enumerate(max((row.past for row in rows), key=length)):
            padded.append(like.new_zeros(len(rows), *like.shape))
            for place, (row, start) in enumerate(zip(rows, self._starts, strict=True)):
                if row.past:
                    padded[-1][place, :, start:] = row.past[number]
            if number % 2:
                self._cache.update(padded.pop(0), padded.pop(), number // 2)

    def feed(self, tokens: Sequence[Sequence[int]]) -> Tensor:
        """Read each row's next tokens. Returns the logits after the last place."""
        most, device = max(map(len, tokens)), self._model.device
        places = torch.arange(self._width + most, device=device) - torch.tensor(self._starts, device=device)[:, None]
        ends = [self._width - start + len(own) for start, own in zip(self._starts, tokens, strict=True)]
        real = (places >= 0) & (places < torch.tensor(ends, device=device)[:, None])
        logits: Tensor = self._model(
            input_ids=torch.tensor([[*own, *[0] * (most - len(own))] for own in tokens], device=device),
            attention_mask=real.long(),
            position_ids=(places * real)[:, self._width :],
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        ).logits[:, -1]
        self._width += most
        return logits

    def release(self, leaving: Sequence[Row]) -> None:
        """Give rows their own pasts, up to their last token, and go on without them."""
        tensors = [tensor for layer in self._cache.layers for tensor in (layer.keys, layer.values)]
        for row in leaving:
            place = self.rows.index(row)
            start = self._starts[place]
            row.past = [tensor[place, :, start : start + len(row.tokens) - 1].clone() for tensor in tensors]
        staying = [place for place, row in enumerate(self.rows) if row not in leaving]
        if staying:
            self._cache.batch_select_indices(torch.tensor(staying, device=self._model.device))
        self.rows, self._starts = ([self.rows[place] for place in staying], [self._starts[place] for place in staying])
