"""Twelve stand-in models with long names and rising skill, for the tests of the report."""

from random import Random

import coopbench
from coopbench import Backend, Player, Reply, Usage

NAMES = [
    "openrouter/meta-llama/llama-3.1-405b-instruct:extended-context-preview",
    "anthropic/claude-sonnet-4-5-20250929",
    "together_ai/Qwen/Qwen3-235B-A22B-Instruct-2507-tput-with-long-thinking",
    "openai/gpt-4o-mini",
    "bedrock/eu.mistral.pixtral-large-2502-v1:0_provisioned_throughput_west",
    "gemini/gemini-2.5-flash-lite-preview-09-2025",
    "local/deepseek-ai/DeepSeek-R1-Distill-Llama-70B-AWQ-checkpoint-0012000",
    "local/deepseek-ai/DeepSeek-R1-Distill-Llama-70B-AWQ-checkpoint-0006000",
    "ollama/qwen3:30b-a3b-instruct-2507-q4_K_M",
    "hf/lab/100%_R&D-tuned",
    "hf/HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "fireworks_ai/accounts/fireworks/models/llama-v3p2-1b-instruct-weakest1",
]
GAMES = coopbench.Registry().games
BEST_BOTS = {"codenames": "expert", "duet": "expert", "gbs": "adaptive", "hanabi": "adaptive", "wordsync": "adaptive"}
BEST_BOTS |= {"assign": "adaptive", "concierge": "anchor-a"}


class StandIn(Player):
    """The game's best bot, which errs the more often the later it is in `NAMES`."""

    def __init__(self, number):
        self.number, self.errs = number, 0.07 * number
        self.price = (5 / 1.6 ** (number * 5 % 12), 20 / 1.6 ** (number * 5 % 12))

    async def reply(self, request):
        game = type(request.view).__module__.split(".")[0].removeprefix("coopbench_")
        rng = Random(f"{request.seed} {self.number}")
        errs = self.errs / (4 if game == "hanabi" else 1)
        move = GAMES[game].bots["random" if rng.random() < errs else BEST_BOTS[game]](request.view, rng)
        line = move if move.startswith("Message:") else f"Answer: {move}"
        text = "I am not sure." if rng.random() < errs / 4 else f"That seems the best.\n{line}"
        usage = Usage(input_tokens=len(str(request.messages)) // 4, output_tokens=20 + 150 * (self.number % 5))
        return Reply(text=text, reasoning="Let me weigh the options.", usage=usage)


REGISTRY = coopbench.Registry(Backend(name="crowd", summary="", connect=lambda model, options: StandIn(int(model))))
PLAYERS = [f"crowd/{number},name={name}" for number, name in enumerate(NAMES)]


def run(games, out, **arguments):
    return coopbench.run(games, players=PLAYERS, registry=REGISTRY, out=out, **arguments).folder
