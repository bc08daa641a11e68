"""A self-play loop with no runner: deal, read the pending prompts, submit replies, take the score.

The "model" here is a softmax over numbers, trained by REINFORCE. Put your own in its place: it reads
`request.messages`, and `episode.calls()` has all that was sent and written, to learn from.
"""

from statistics import fmean

import numpy as np

import coopbench

rng = np.random.default_rng(0)
logits = np.zeros(51)
scores: list[float] = []

settings = {"group_size": 2, "targets": [60], "max_rounds": 5}
for episode in coopbench.deal("gbs", 3000, settings=settings):
    policy = np.exp(logits - np.logaddexp.reduce(logits))
    chosen = []
    while not episode.done:
        for request in episode.pending:
            chosen.append(rng.choice(51, p=policy))
            episode.submit(request.seat, str(chosen[-1]))
    scores.append(episode.outcome.score)
    logits += 0.5 * (scores[-1] - fmean(scores[-100:])) * (np.bincount(chosen, minlength=51) - len(chosen) * policy)

print(f"mean score: {fmean(scores[:100]):.2f} at first, {fmean(scores[-100:]):.2f} at last")
print(episode.record().model_dump_json())  # a line in the format of episodes.jsonl
