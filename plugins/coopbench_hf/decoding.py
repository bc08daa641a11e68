"""Forward passes over rows whose pasts differ in length."""

from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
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
        return len(self.tokens) - length(self.past)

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
    """Writes into room that was set aside. The usual layer copies all its keys and values to add a token."""

    keys: Tensor
    values: Tensor

    def __init__(self, places: int, pasts: Sequence[tuple[Past, slice]] = ()) -> None:
        """`pasts` has each row's keys and values, and the places that they go to."""
        super().__init__()
        self._places = places
        self._rooms: list[Tensor] = []
        if like := next((past for past, _ in pasts if past), None):
            self._set_aside(len(pasts), *like)
            for row, (past, span) in enumerate(pasts):
                for number, room in enumerate(self._rooms):
                    room[row, :, : span.start] = 0  # masked, but a NaN left in memory would still spread
                    if past:
                        room[row, :, span] = past[number][:, : span.stop - span.start]
            self._show(pasts[0][1].stop)

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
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
        self._rooms = [like.new_empty(rows, like.shape[0], self._places, like.shape[2]) for like in (keys, values)]

    def _show(self, used: int) -> None:
        self.keys, self.values = (room[:, :, :used] for room in self._rooms)


class Batch:
    """Rows side by side for at most `steps` tokens, padded on the left so that they end together.

    All read as many tokens as the one with the most unread, so a row with a longer past reads some again.
    """

    def __init__(self, model: Any, rows: Sequence[Row], steps: int) -> None:
        self._model, self.rows = model, list(rows)
        self._width = max(len(row.tokens) for row in rows)
        self._unread = max(row.unread for row in rows)
        known = self._width - self._unread
        spans = [slice(min(known, self._width - len(row.tokens)), known) for row in rows]
        layers = [
            RoomyLayer(
                self._width + steps, [(row.past[at : at + 2], span) for row, span in zip(rows, spans, strict=True)]
            )
            for at in range(0, max(len(row.past) for row in rows), 2)
        ]
        self._cache: Any = (
            Cache(layers) if layers else Cache(layer_class_to_replicate=partial(RoomyLayer, self._width + steps))
        )

    def step(self) -> None:
        """Add a token to each row."""
        device, unread = self._model.device, self._unread
        starts = torch.tensor([self._width - len(row.tokens) for row in self.rows], device=device)
        places = torch.arange(self._width, device=device) - starts[:, None]
        logits = self._model(
            input_ids=torch.tensor(
                [([0] * unread + row.tokens[-unread:])[-unread:] for row in self.rows], device=device
            ),
            attention_mask=(places >= 0).long(),
            position_ids=places[:, -unread:].clamp(min=0),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        ).logits[:, -1]
        for row, own in zip(self.rows, logits, strict=True):
            row.tokens.append(row.sample(own))
        self._width, self._unread = self._width + 1, 1

    def release(self, leaving: Sequence[Row]) -> None:
        """Give rows their own pasts, up to their last token, and go on without them."""
        tensors = [tensor for layer in self._cache.layers for tensor in (layer.keys, layer.values)]
        for row in leaving:
            row.past = [tensor[self.rows.index(row), :, 1 - len(row.tokens) :].clone() for tensor in tensors]
        staying = [place for place, row in enumerate(self.rows) if row not in leaving]
        if staying:
            self._cache.batch_select_indices(torch.tensor(staying, device=self._model.device))
        self.rows = [self.rows[place] for place in staying]
