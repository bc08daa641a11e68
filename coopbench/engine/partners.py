"""An instance's partner: drawing it, the bot that plays it, and what a player is told of it under Told."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from random import Random

from ..contracts.asking import Briefing
from ..contracts.game import Bot, Habits
from ..errors import UsageError
from ..format.identity import DRAWN, PlayerIdentity
from ..format.record import Partner
from ..frozen import digest, seed_of
from .dealer import Dealer

INFORMED = "bot/informed"
MOST_DRAWS = 1_000


@lru_cache(maxsize=4096)  # a partner needs its habits at every move
def drawn_habits(dealer: Dealer, index: int, kind: str) -> Habits:
    """Those of an instance's partner of one kind, which are the same for every player.

    They have a generator of their own, so that the instance gives nothing of them away.
    """
    game, split = dealer.game, dealer.protocol.split
    rng = Random(seed_of(dealer.stream, game.name, index, kind))
    assert game.population is not None
    for _ in range(MOST_DRAWS):
        habits = game.population.draw(kind, dealer.settings, rng)
        # Half of all habits are kept for training. That depends on the habits alone, so it holds for every seed.
        is_for_training = int(digest(habits.defining()), 16) % 2 == 1
        if is_for_training == (split == "train"):
            return habits
    raise UsageError(f"{game.name} drew no {kind} partner for the {split} split; give that kind more varied habits")


def drawn_partner(dealer: Dealer, index: int, team: Iterable[PlayerIdentity]) -> Partner | None:
    """What a record says of a team's drawn partner, if it has one."""
    kind = partner_kind_in(team)
    if kind is None:
        return None
    return Partner(kind=kind, habits=drawn_habits(dealer, index, kind).model_dump(mode="json"))


def bot_in(dealer: Dealer, index: int, team: Sequence[PlayerIdentity], seat: int) -> Bot:
    """What plays a bot's seat in one episode."""
    model, population, kind = team[seat].model, dealer.game.population, partner_kind_in(team)
    if population and kind:
        if model.startswith(DRAWN):
            return partial(population.partner, drawn_habits(dealer, index, kind))
        if model == INFORMED and population.informed:
            return partial(population.informed, drawn_habits(dealer, index, kind))
    return dealer.game.bots[model.removeprefix("bot/")]


def is_drawn(player: PlayerIdentity) -> bool:
    """Whether it is a kind of partner, and so another bot on each instance."""
    return player.kind == "bot" and player.model.startswith(DRAWN)


def is_of_panel(player: PlayerIdentity) -> bool:
    """Whether it is that, or a model that stands for a kind."""
    return is_drawn(player) or player.name.startswith(DRAWN)


def partner_kind_in(team: Iterable[PlayerIdentity]) -> str | None:
    return next((player.model.removeprefix(DRAWN) for player in team if is_drawn(player)), None)


def can_be_told(dealer: Dealer, is_prompted: bool = False) -> bool:
    """Whether there is anything to tell: the habits of drawn partners, or the game's `secrets`."""
    game = dealer.game
    kinds = game.population.kinds if game.population and not is_prompted else ()
    describe_themselves = kinds and all(drawn_habits(dealer, 0, kind).describe() for kind in kinds)
    return bool(describe_themselves or (game.secrets and (kinds or is_prompted)))


def briefing_for(dealer: Dealer, index: int, team: Sequence[PlayerIdentity]) -> Briefing | None:
    """What a team's player is told on one instance: under Told, or if it is `bot/informed` in a game with secrets."""
    game = dealer.game
    if dealer.protocol.control != "told" and not (game.secrets and any(each.model == INFORMED for each in team)):
        return None
    kind, secrets = partner_kind_in(team), None
    habits = drawn_habits(dealer, index, kind) if kind else None
    described = habits and habits.describe()
    parts = [f"Before you play, here is how your partner plays. {described}"] if described else []
    if game.secrets:
        own_seat = next(seat for seat, player in enumerate(team) if not is_of_panel(player))
        secrets = game.secrets(dealer.instance(index), own_seat)
        parts.append(str(secrets))
    return Briefing("\n".join([*parts, "Now to the game."]), habits, secrets)
