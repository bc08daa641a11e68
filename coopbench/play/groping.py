"""Legal moves in a game that has no bots, found by trying things on its parser. They serve `check` and estimates."""

import re
from collections.abc import Iterator
from random import Random

from ..contracts.asking import Illegal
from ..contracts.game import Game
from ..contracts.player import Request
from ..contracts.talk import MESSAGE
from .bots import Policy, bot_policy

TALKATIVE = 0.8
"""The chance that it sends a message, where it may."""
SENTENCE = (
    "Here is what I know so far, and it may not be all that matters, so please tell me what you see and would like"
)
MOST_TRIED = 400


def random_policy(game: Game) -> Policy:
    """`bot/random`, or the nearest to it."""
    return bot_policy(game, "random") if "random" in game.bots else grope


def grope(request: Request) -> str:
    """A message of ordinary length, or a move from among what the seat has been shown."""
    rng = Random(request.seed)
    messages = [f"{MESSAGE} {SENTENCE}.", f"{MESSAGE} Hello."]
    phrases = list(dict.fromkeys(_phrases(request)))[:MOST_TRIED]
    moves = [f"Answer: {phrase}" for phrase in rng.sample(phrases, len(phrases))]
    for reply in messages + moves if rng.random() < TALKATIVE else moves + messages:
        try:
            request.parse(reply)
        except Illegal:
            continue
        return reply
    return "No idea."


def _phrases(request: Request) -> Iterator[str]:
    screen = request.view.screen()
    if screen:
        yield from screen.buttons
        yield from (card.reply for group in screen.layout() for card in group.cards if card.reply)
    for text in request.view.prompt(), request.messages[0]["content"]:
        parts = re.split(r"[,;:.()\"“”\n]| or | and ", text)
        yield from (part.strip() for part in parts if 0 < len(part.split()) <= 4)
        yield from re.findall(r"\w+", text)
