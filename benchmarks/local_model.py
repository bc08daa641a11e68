"""The hf back end against transformers' own continuous batching, on the very same conversations."""

import json
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import coopbench

from .processes import Row

MODEL = os.environ.get("BENCHMARK_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
TOKENS = 12
IN_FLIGHT = 32
WORK: dict[str, dict[str, Any]] = {
    "codenames": {"episodes": 32, "partners": "bot/anchor-a"},
    # The small model forfeits most games, so it takes more tries to make them as long as a good model's are.
    "gbs": {"episodes": 4, "partners": "self", "settings": {"retries": 3}},
    "hanabi": {"episodes": 16, "partners": "bot/anchor-a", "settings": {"retries": 3}},
}
Turn = tuple[list[dict[str, str]], str]
"""The conversation before a move, and the reply."""


def speed_up() -> Iterator[Row]:
    """Moves a second in each game, with greedy decoding. Each row also says how many replies were the same."""
    import torch
    import transformers

    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype).to(device)
    player = f"hf/{MODEL},temperature=0,max_tokens={TOKENS}"
    for game, arguments in WORK.items():
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()  # this side's time includes loading the weights
            coopbench.run(game, players=player, concurrency=IN_FLIGHT, out=out, **arguments)
            ours = time.perf_counter() - start
            waves = _waves([json.loads(line) for line in coopbench.export(out, format="chat")])

        start = time.perf_counter()
        same = sum(_generate(model, tokenizer, wave) for wave in waves)
        baseline, moves = time.perf_counter() - start, sum(map(len, waves))
        model.destroy_cached_continuous_batching_manager()
        measure = f"{game}: `hf/` against `generate_batch` ({same} of {moves} replies the same)"
        yield measure, moves / ours, moves / baseline, "moves a second"


def _waves(conversations: list[dict[str, Any]]) -> list[list[Turn]]:
    """The model's moves: each seat's first, then each seat's second, and so on, since each waits for the one before."""
    by_seat: defaultdict[tuple[str, int], list[Turn]] = defaultdict(list)
    for each in conversations:
        if each["player"].startswith("hf/"):
            chat = each["messages"]
            by_seat[each["episode"], each["seat"]] += [
                (chat[:end], chat[end]["content"]) for end in range(1, len(chat), 2)
            ]
    longest = max(map(len, by_seat.values()))
    return [[turns[place] for turns in by_seat.values() if place < len(turns)] for place in range(longest)]


def _generate(model: Any, tokenizer: Any, wave: list[Turn]) -> int:
    """How many replies were the same. The manager is kept between waves, and its cache of prefixes with it."""
    import transformers

    chats = [tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"] for chat, _ in wave]
    greedy = transformers.GenerationConfig(max_new_tokens=TOKENS, do_sample=False, eos_token_id=tokenizer.eos_token_id)
    batching = transformers.ContinuousBatchingConfig(num_blocks=256, max_batch_tokens=512)
    outputs = model.generate_batch(chats, greedy, batching, persistent_manager=True)
    texts = (tokenizer.decode(each.generated_tokens, skip_special_tokens=True).strip() for each in outputs.values())
    return sum(text == reply for text, (_, reply) in zip(texts, wave, strict=True))
