"""The episodes that a game is checked on."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from ..contracts.game import Outcome
from ..contracts.player import Request
from ..contracts.record import Identity, Record
from ..play.dealer import Dealer
from ..play.episode import GameError

MOST_MOVES = 20_000
GARBAGE = (
    "", " ", "?", "I would rather not.", "0", "-1", "1e999", "9" * 5000, "nan", "a " * 3000, "{", "[]",
    '{"answer": null}', "<think>", "\x00", "\x1b[2J", "\ud800", "a\u2028b", "²", "日本語", "%s {0}", "\\",
)  # fmt: skip
Reply = Callable[[Request], str]


def play(dealer: Dealer, index: int, name: str, reply: Reply) -> tuple[Record, Outcome]:
    """One episode in which every word exists, so that no validator is needed."""
    team = [Identity(name=name, kind="bot", model=name)] * len(dealer.protocol.roles)
    episode = dealer.episode(index, team, reject=lambda words: ())
    stated = dealer.game.max_moves(dealer.settings) * (1 + dealer.settings.retries) if dealer.game.max_moves else None
    for _ in range(MOST_MOVES):
        if episode.done:
            return episode.record(), episode.outcome
        request = episode.pending[0]
        if stated is not None and request.move >= stated:
            raise GameError(f"the game does not end within its max_moves; seat {request.seat} is asked more often")
        request.view.screen()
        episode.submit(request.seat, reply(request))
    raise GameError(f"the game does not end within {MOST_MOVES:,} moves; give play a limit on its rounds")


def bot(dealer: Dealer, name: str) -> Reply:
    return lambda request: dealer.game.bots[name](request.view, Random(request.seed))


def with_garbage(dealer: Dealer, share: float, garbage: Sequence[str] = GARBAGE) -> Reply:
    def reply(request: Request) -> str:
        rng = Random(request.seed + 1)
        return rng.choice(garbage) if rng.random() < share else bot(dealer, "random")(request)

    return reply


def by_bots(dealer: Dealer, each: int) -> Iterator[tuple[Record, Outcome]]:
    for name in dealer.game.bots:
        for index in range(each):
            yield play(dealer, index, f"bot/{name}", bot(dealer, name))
