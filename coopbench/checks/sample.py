"""The episodes that a game is checked on. Run as a program, it replays those that its parent sends it."""

import pickle
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, product
from random import Random

from ..contracts.game import Bot, Game, Outcome
from ..contracts.player import Request
from ..engine.bots import Policy, bot_policy, bot_reply, partner_on, play_out, teams_with
from ..engine.dealer import Dealer
from ..engine.episode import Episode, script_of, step
from ..engine.replay import mismatch
from ..errors import GameError
from ..format.identity import bot_identity
from ..format.record import Record

MOST_MOVES = 20_000
GARBAGE = (
    "", " ", "?", "I would rather not.", "0", "-1", "1e999", "9" * 5000, "nan", "a " * 3000, "{", "[]",
    '{"answer": null}', "<think>", "\x00", "\x1b[2J", "\ud800", "a\u2028b", "²", "日本語", "%s {0}", "\\",
)  # fmt: skip
WORDY = (
    "I have thought it over.\nAnswer: {move}",
    "**Final answer:** {move}",
    "I'll go with {move}.",
    "Sure!\n\n{move}",
    "The best one here is **{move}**.",
    "<think>Perhaps {other}?</think>{move}",
    "Answer: {other}\nWait, that will not do.\nAnswer: {move}",
    "{other}\n\nActually, no.\n\n{move}",
    "Options:\n- {other}\n- {move}",
    "{move}\n\nI would stay away from:\n- {other}",
    '{{"reason": "It fits.", "answer": "{move}"}}',
    "\\boxed{{{move}}}",
)
"""Ways in which models wrap a move, some of them beyond reading. Golden transcripts hold these: never change them."""


def legal_bot(game: Game) -> Bot:
    """`bot/random`, or else the stand-in. A game with neither can be tried only with replies that it refuses."""
    return game.bots.get("random") or game.stand_in or (lambda view, rng: "")


def random_policy(game: Game) -> Policy:
    """The same, seeded as in a run."""
    return partial(bot_reply, legal_bot(game))


def play(dealer: Dealer, index: int, name: str, reply: Policy) -> tuple[Record, Outcome]:
    """One episode in which every word exists, so that no validator is needed."""
    seats = len(dealer.protocol.roles)
    episode, moves = Episode(dealer, index, [bot_identity(name)] * seats, reject=lambda words: ()), count()

    def checked(request: Request) -> str:
        if next(moves) == MOST_MOVES:
            raise GameError(f"the game does not end within {MOST_MOVES:,} moves; give play a limit on its rounds")
        stated = dealer.most_moves(request.seat)
        if stated is not None and request.move >= stated * (1 + dealer.settings.retries):
            raise GameError(f"the game does not end within its max_moves; seat {request.seat} is asked more often")
        for view in filter(None, [request.view, *map(episode.waiting_view, range(seats))]):
            view.screen()
        return reply(request)

    step(episode, checked)
    # A run plays on without the story if that fails, so here is where its author hears of it.
    script_of(episode).lines(episode.outcome)
    script_of(episode).tables(episode.outcome)
    return episode.record(), episode.outcome


def with_garbage(dealer: Dealer, share: float, garbage: Sequence[str]) -> Policy:
    """`bot/random`, with garbage in place of a `share` of its replies."""

    def reply(request: Request) -> str:
        rng = Random(request.seed + 1)
        return rng.choice(garbage) if rng.random() < share else random_policy(dealer.game)(request)

    return reply


def wordy(dealer: Dealer) -> Policy:
    """Random moves inside prose, which shows any change in how the game reads replies."""

    def reply(request: Request) -> str:
        rng = Random(request.seed + 2)
        move, other = (legal_bot(dealer.game)(request.view, rng) for _ in range(2))
        return rng.choice(WORDY).format(move=move, other=other)

    return reply


def of_bots(dealer: Dealer, alone: int = 3, with_each_kind: int = 1) -> Iterator[tuple[Record, Outcome]]:
    """Each bot, or else the stand-in, with copies of itself; and then `with_population`. Both on so many instances."""
    policies = {f"bot/{name}": bot_policy(dealer.game, name) for name in dealer.game.bots}
    for name, policy in (policies or {"stand-in": random_policy(dealer.game)}).items():
        for index in range(alone):
            yield play(dealer, index, name, policy)
    yield from with_population(dealer, with_each_kind)


def with_population(dealer: Dealer, each: int) -> Iterator[tuple[Record, Outcome]]:
    """Each kind of drawn partner on `each` instances, with `bot/random` and with `bot/informed`."""
    game = dealer.game
    players = [f"bot/{name}" for name in ("random", "informed") if name in game.all_references]
    for index in range(each * len(game.panel) if game.population else 0):
        for player, team in product(players, teams_with(dealer, partner_on(game, index))):
            episode = play_out(dealer, index, [name or player for name in team], prompted=True)
            yield episode.record(), episode.outcome


if __name__ == "__main__":
    dealer, lines = pickle.load(sys.stdin.buffer)
    records = [Record.model_validate_json(line) for line in lines]
    for record, (again, _) in zip(records, of_bots(dealer), strict=True):
        fault = mismatch(dealer, record)
        if fault:
            sys.exit(f"an episode differs: {fault}")
        if again.checksum != record.checksum:
            sys.exit(f"{' or '.join(dict.fromkeys(record.players))} plays other moves")
