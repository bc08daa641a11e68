"""Train a small model to guess in Codenames with TRL's GRPO, and rank it before and after.

    pip install '.[hf]' trl
    python examples/grpo.py --steps 60

It trains on the train split with one anchor, and is ranked on the test split with the panel.
"""

import argparse
import re
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import coopbench

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRIES = 8
MAX_TOKENS = 16
REGISTRY = coopbench.Registry()


def boards(indices: list[int]) -> list[coopbench.Episode]:
    """Episodes in which the anchor has given its clue, and the guesser is to move."""
    arguments: dict[str, Any] = {"partners": "bot/anchor-a", "role": "guesser", "split": "train"}
    return list(coopbench.deal("codenames", indices, **arguments, registry=REGISTRY))


def reward(completions: list[list[dict[str, str]]], index: list[int], **_: Any) -> list[float]:
    """The score, and a little for a legal move. At first the model makes none, so board words earn a crumb too."""
    rewards = []
    for episode, (message,) in zip(boards(index), completions, strict=True):
        (request,) = episode.pending
        if episode.submit(request.seat, message["content"]) == "ok":
            rewards.append(0.5 + episode.outcome.score)
        else:
            words = re.findall(r"\w+", message["content"].lower())
            on_the_board = set(words) & set(request.view.model_dump()["board"])
            rewards.append(0.4 * min(2, len(on_the_board)) / max(2, len(words)))
    return rewards


def train(steps: int, out: Path) -> None:
    """One board a step, with several tries at it."""
    rows = [{"prompt": episode.pending[0].messages, "index": episode.index} for episode in boards(list(range(steps)))]
    config = GRPOConfig(
        output_dir=str(out),
        max_steps=steps,
        learning_rate=3e-5,
        num_generations=TRIES,
        per_device_train_batch_size=TRIES,
        max_completion_length=MAX_TOKENS,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=5,
        save_strategy="no",
    )
    trainer = GRPOTrainer(MODEL, reward_funcs=reward, args=config, train_dataset=Dataset.from_list(rows))
    trainer.train()
    trainer.save_model(str(out))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--episodes", type=int, default=50, help="boards to rank on")
    parser.add_argument("--out", type=Path, default=Path("grpo"))
    given = parser.parse_args()

    weights = given.out.resolve() / "weights"
    train(given.steps, weights)
    options = f"temperature=0,max_tokens={MAX_TOKENS}"
    players = [f"hf/{MODEL},name=before,{options}", f"hf/{weights},name=after,{options}", "bot/random"]
    run = coopbench.run("codenames", players=players, role="guesser", episodes=given.episodes, out=given.out / "run")
    print(coopbench.render(run))


if __name__ == "__main__":
    main()
