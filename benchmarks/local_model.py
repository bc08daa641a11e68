"""The hf back end against one `generate` call at a time, on the very same conversations."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import coopbench

from .processes import Row

MODEL = os.environ.get("BENCHMARK_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
TOKENS = 12
EVERY = 5
"""The baseline is so slow that it is timed on every fifth move."""
WORK: dict[str, dict[str, Any]] = {
    "codenames": {"episodes": 50, "partners": "bot/anchor-a", "concurrency": 32},
    # The small model forfeits every game, so it takes more tries to make a series as long as the anchors' are.
    "gbs@1": {"episodes": 1, "partners": "self", "settings": {"retries": 3}},
}


def speed_up() -> Iterator[Row]:
    """Moves a second in each game, with greedy decoding. Each row also says how many replies were the same."""
    import torch
    import transformers

    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype)
    model.to(device)
    for game, arguments in WORK.items():
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()  # this side's time includes loading the weights
            coopbench.run(game, players=f"hf/{MODEL},temperature=0,max_tokens={TOKENS}", out=out, **arguments)
            ours = time.perf_counter() - start
            seats = [json.loads(line) for line in coopbench.export(out, format="chat")]
        turns = _turns(seats)

        sample = turns[1::EVERY]
        same = 0
        start = time.perf_counter()
        for chat, reply in sample:
            inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt").to(device)
            output = model.generate(**inputs, max_new_tokens=TOKENS, do_sample=False)
            prompt_length = inputs["input_ids"].shape[1]
            text = tokenizer.decode(output[0, prompt_length:], skip_special_tokens=True)
            if text.strip() == reply:
                same += 1
        baseline = time.perf_counter() - start
        measure = f"{game}: `hf/` against one `generate` at a time ({same} of {len(sample)} replies the same)"
        yield measure, len(turns) / ours, len(sample) / baseline, "moves a second"


def _turns(seats: list[dict[str, Any]]) -> list[tuple[list[dict[str, str]], str]]:
    """Each of the model's moves, as the conversation before it and the reply."""
    turns = []
    for seat in seats:
        if not seat["player"].startswith("hf/"):
            continue
        chat = seat["messages"]
        for end in range(1, len(chat), 2):  # prompts and replies alternate
            turns.append((chat[:end], chat[end]["content"]))
    return turns
