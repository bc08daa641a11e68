"""The model that played in tests/data/release-2. It must answer as it did then, so that those runs can go on."""

import json
import re
from random import Random

from servers import WORDS, completion

FORMS = ["{}", "<think>Hm.</think>Answer: {}", "Let me see.\n\nAnswer: {}", "Answer: {}", "Answer: {}", "No idea."]


def respond(request):
    messages = [message for message in request["messages"] if message["role"] != "system"]
    rng, rules = Random(json.dumps(messages)), messages[0]["content"]
    cards = re.search("(?:Board|Words that you can guess): (.*)", rules)
    if "This is Hanabi" in rules:
        move = f"play {rng.randint(1, 5)}"
    elif cards:
        move = ", ".join(rng.sample(cards[1].split(", "), 2))
    elif "You are the spymaster" in rules or "This is Duet" in rules:
        move = f"{rng.choice(['ANIMAL', 'MUSIC', 'WEATHER', 'KITCHEN'])} 2"
    elif "number game" in rules:
        move = str(rng.randint(20, 30))
    else:
        move = rng.choice([word for word in WORDS if word not in json.dumps(messages)] or WORDS)
    return completion(rng.choice(FORMS).format(move))
