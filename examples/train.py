"""Teach a small model to adapt to its guest in an easy Concierge, with TRL, and rank it before and after.

    pip install '.[hf,openenv]' trl
    python examples/train.py

It first copies `bot/adaptive`, and then plays whole games through the OpenEnv server, under GRPO. Both are on the train
split. It is ranked on the test split, whose instances and partners it has never met. Learning only the form of a reply
earns no Adaptation.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from openenv.core import GenericEnvClient
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import coopbench

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRAINED_LAYERS = 12
"""Of 30. Training only the last ones nearly halves the time."""
MAX_TOKENS = 8
EASY = {"features": 1, "offers": 2, "evenings": 1, "noise": 0, "rounds": 4}
HAS_BF16 = torch.cuda.is_bf16_supported() or torch.cpu.get_capabilities().get("avx512_bf16", False)
SHARED = {
    "bf16": HAS_BF16,
    "use_cpu": not torch.cuda.is_available(),
    "gradient_checkpointing": False,
    "save_strategy": "no",
    "per_device_train_batch_size": 1,
}
TOKENIZER = AutoTokenizer.from_pretrained(MODEL)


class Tokens:
    """One seat's conversation, with a mask over what the model itself has written."""

    def __init__(self) -> None:
        self.ids: list[int] = []
        self.mask: list[int] = []

    def hear(self, prompt: str) -> None:
        """A prompt, and all that the chat template puts between the last reply and the next."""
        earlier = [{"role": "user", "content": ""}, {"role": "assistant", "content": "REPLY"}] if self.ids else []
        messages = [*earlier, {"role": "user", "content": prompt}]
        text = TOKENIZER.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        new = TOKENIZER.encode(text.rpartition(f"REPLY{TOKENIZER.eos_token}")[2])
        self.ids += new
        self.mask += [0] * len(new)

    def say(self, reply: list[int]) -> None:
        self.ids += reply
        self.mask += [1] * len(reply)


def copy_the_bot(model: Any, guests: int, out: Path) -> None:
    """One guest's stay a step."""
    rows = []
    for line in coopbench.trajectories("concierge", episodes=guests, settings=EASY):
        tokens = Tokens()
        for message in json.loads(line)["messages"]:
            if message["role"] == "user":
                tokens.hear(message["content"])
            else:
                tokens.say([*TOKENIZER.encode(message["content"]), TOKENIZER.eos_token_id])
        labels = [token if is_own else -100 for token, is_own in zip(tokens.ids, tokens.mask, strict=True)]
        rows.append({"input_ids": tokens.ids, "labels": labels})
    config = SFTConfig(str(out), num_train_epochs=1, learning_rate=3e-4, warmup_steps=5, max_length=None, **SHARED)
    SFTTrainer(model, config, train_dataset=Dataset.from_list(rows), processing_class=TOKENIZER).train()


@contextmanager
def served() -> Iterator[Any]:
    """A client of a server of the easy game."""
    settings = [f"--set={key}={value}" for key, value in EASY.items()]
    command = [sys.executable, "-m", "coopbench", "openenv", "concierge", *settings, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            with GenericEnvClient(base_url=server.stdout.readline().strip()).sync() as client:
                yield client
        finally:
            server.terminate()


def play(client: Any, model: Any, instance: int) -> tuple[Tokens, float]:
    """One try at an instance, and its score."""
    tokens, cache, turn = Tokens(), DynamicCache(), client.reset(seed=instance)
    while not turn.done:
        tokens.hear(turn.observation["messages"][-1]["content"])
        torch.manual_seed(turn.observation["seed"])
        given = torch.tensor([tokens.ids], device=model.device)
        sampling = {"do_sample": True, "top_k": 0, "max_new_tokens": MAX_TOKENS, "use_cache": True}
        written = model.generate(given, attention_mask=torch.ones_like(given), cache=cache, **sampling)
        reply = written[0, len(tokens.ids) :].tolist()
        tokens.say(reply)
        cut_off = reply[-1] != TOKENIZER.eos_token_id
        turn = client.step({"reply": TOKENIZER.decode(reply, skip_special_tokens=True), "cut_off": cut_off})
    return tokens, turn.reward


def rollouts(client: Any, prompts: list[str], trainer: Any) -> dict[str, Any]:
    """Each prompt is the number of an instance, and TRL repeats it for each try."""
    played = [play(client, trainer.model, int(prompt)) for prompt in prompts]
    starts = [(tokens, tokens.mask.index(1)) for tokens, _ in played]
    return {
        "prompt_ids": [tokens.ids[:start] for tokens, start in starts],
        "completion_ids": [tokens.ids[start:] for tokens, start in starts],
        "env_mask": [tokens.mask[start:] for tokens, start in starts],
        "logprobs": None,
        "score": [score for _, score in played],
    }


def reward(score: list[float], **_: Any) -> list[float]:
    return score


def practise(model: Any, steps: int, tries: int, out: Path) -> None:
    """One instance a step, with several tries at it."""
    instances = Dataset.from_list([{"prompt": str(index)} for index in range(steps)])
    batches = {"num_generations": tries, "gradient_accumulation_steps": tries}
    config = GRPOConfig(str(out), max_steps=steps, learning_rate=1e-5, logging_steps=1, **batches, **SHARED)
    with served() as client:
        given = {"train_dataset": instances, "processing_class": TOKENIZER, "rollout_func": partial(rollouts, client)}
        GRPOTrainer(model, reward, config, **given).train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--guests", type=int, default=440, help="whose stays with the bot are copied")
    parser.add_argument("--steps", type=int, default=5, help="of GRPO")
    parser.add_argument("--tries", type=int, default=4, help="at each step's instance")
    parser.add_argument("--episodes", type=int, default=40, help="instances to rank on")
    parser.add_argument("--out", type=Path, default=Path("trained"))
    given = parser.parse_args()

    weights = given.out.resolve() / "weights"
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    copy_the_bot(model, given.guests, weights)
    practise(model, given.steps, given.tries, weights)
    model.save_pretrained(weights)
    TOKENIZER.save_pretrained(weights)

    options = f"temperature=0,max_tokens={MAX_TOKENS},dtype={'bfloat16' if HAS_BF16 else 'float32'}"
    players = [f"hf/{MODEL},name=before,{options}", f"hf/{weights},name=after,{options}"]
    run = coopbench.run("concierge", players=players, settings=EASY, episodes=given.episodes, out=given.out / "run")
    print(coopbench.render(run, brief=True))


if __name__ == "__main__":
    main()
