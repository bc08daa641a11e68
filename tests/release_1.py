"""The model that played in tests/data/release-1. It must answer as it did then, so that those runs can go on."""

import json
import re
from random import Random

from servers import completion

WORDS = [
    "apple", "river", "stone", "cloud", "tiger", "piano", "garden",
    "window", "silver", "forest", "candle", "ocean", "bridge", "winter",
]  # fmt: skip
FORMS = [
    "{}",
    "{}",
    "**{}**",
    "<think>Hm.</think>{}",
    "Let me see.\n\nAnswer: {}",
    "I'll go with {}.",
    "No idea, sorry.",
]


def respond(request):
    messages = request["messages"]
    rng = Random(json.dumps([request["model"], messages]))
    rules, last = messages[0]["content"], messages[-1]["content"]
    if "You are the spymaster" in rules:
        move = f"{rng.choice(['ANIMAL', 'MUSIC', 'WEATHER', 'KITCHEN'])} 2"
    elif "You are the guesser" in rules:
        move = ", ".join(rng.sample(re.search(r"board are: (.*)\.", rules)[1].split(", "), 2))
    elif "number game" in rules:
        move = str(rng.randint(20, 30))
    else:
        move = rng.choice([word for word in WORDS if word not in last] or WORDS)
    return completion(rng.choice(FORMS).format(move))


def team_scores(results):
    """Each team's finished episodes and score, by protocol and players."""
    return {
        f"{board.game} {board.protocol}: {', '.join(team.players)}": [team.finished, team.score]
        for board in results.boards
        for team in board.teams
    }
