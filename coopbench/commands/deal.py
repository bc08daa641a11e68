"""For training: `deal` gives episodes to step by hand, `save` stores them, and `trajectories` writes a bot's."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from ..contracts.game import Game
from ..engine.bots import bot_policy
from ..engine.dealer import INFORMED
from ..engine.episode import Episode, step
from ..errors import UsageError, unknown
from ..files import Location
from ..format.identity import SELF, Split
from ..format.manifest import TeamKey
from ..format.record import Record
from ..plan.order import MOST_EPISODES
from ..plan.plan import Plan
from ..plan.players import PANEL, Who
from ..plan.training import Dealt, Deck, origin_of
from ..registry import Registry
from ..report.exports import chats_of
from ..running.destination import destination, opened
from ..running.playing import Run, count_by_team, summary
from ..store.manifest_changes import with_references
from ..store.writer import Writer

PLAYER = "learner"


def deal(
    game: str | Game,
    episodes: int | Iterable[int] = 1,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    player: str = "policy",
    partners: Who | Sequence[Who] = SELF,
    role: str | None = None,
    split: Split = "train",
    registry: Registry | None = None,
) -> Iterator[Dealt]:
    """Deal episodes to step yourself. `save` makes a run folder of them.

    Args:
        game: `NAME`, `NAME@VERSION` or a game.
        episodes: How many instances, or their numbers. Each is dealt to all its teams before the next. A number that
            comes again is a further try, with an id and seeds of its own.
        seed: Fixes the instances.
        settings: The game's settings, by name.
        player: Your name in the records.
        partners: `self`, `panel`, bots such as `bot/anchor-a`, or functions and classes as for `run`. The teams are
            those of `run`, and partners move by themselves.
        role: The one role that you take beside a partner. By default, each in turn.
        split: `test` has the instances and partners that `run` uses. `train` has others, whatever the seed.
        registry: The games and other parts. By default, those of the installed plugins.
    """
    deck = Deck(game, seed, settings, player, partners, role, split, registry)
    indices = map(operator.index, episodes) if isinstance(episodes, Iterable) else deck.instances(episodes)
    return (Dealt(deck, job) for index, rollout in _numbered(indices) for job in deck.jobs_at(index, rollout))


def _numbered(indices: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each with how often it has come before."""
    seen: Counter[int] = Counter()
    for index in indices:
        yield index, seen[index]
        seen[index] += 1


def save(episodes: Iterable[Episode], out: Location, *, registry: Registry | None = None) -> Run:
    """Add episodes from `deal` to a run folder, which then verifies and ranks like any other.

    One that is not done is stored as planned but unfinished, and can be saved again once it is. If two with one id
    differ, as a copy may, `UsageError` is raised and nothing is written.
    """
    dealt = []
    for episode in episodes:
        if not isinstance(episode, Dealt):
            raise UsageError(f"save takes the episodes that deal gives, and not a {type(episode).__name__}")
        if not 0 <= episode.index < MOST_EPISODES:
            raise UsageError(f"a folder numbers its instances from 0 to {MOST_EPISODES - 1:,}, not {episode.index:,}")
        dealt.append(episode)
    if not dealt:
        raise UsageError("there are no episodes to save. Keep those of deal in a list, since it gives each only once")
    plan = _plan(dealt)
    plan.registry = registry or plan.registry
    records = [episode.record() for episode in dealt if episode.done]
    with opened(plan, destination(plan, out)) as (plan, writer):
        _require_one_try(records, writer)
        writer.adopt(plan)
        for record in records:
            writer.copy_in(record)
        writer.save_manifest(with_references(writer.manifest, plan))
        return summary(plan, writer.folder.path, count_by_team(plan, writer.before.finished))


def _plan(episodes: Sequence[Dealt]) -> Plan:
    """The plans that they were dealt from, with only these episodes."""
    plans: dict[Plan, None] = {}
    tries: defaultdict[TeamKey, list[tuple[int, int]]] = defaultdict(list)
    for plan, job in map(origin_of, episodes):
        plans[plan] = None
        tries[job.team_key].append((job.index, job.rollout))
    whole = reduce(Plan.joined, plans).only((team, ()) for team in tries)
    whole.teams = {key: team.with_episodes(tries[key]) for key, team in whole.teams.items()}
    return whole


def _require_one_try(records: Sequence[Record], writer: Writer) -> None:
    again = writer.before.finished & {record.id for record in records}
    checksums = {each.id: each.checksum for each in (writer.folder.records() if again else ()) if each.id in again}
    for record in records:
        if checksums.setdefault(record.id, record.checksum) != record.checksum:
            raise UsageError(
                f"{' and '.join(dict.fromkeys(record.players))} played try {record.rollout} of instance {record.index} "
                "twice, with other replies. Make the second with copy(rollout=N), deal it under another player=, or "
                "save it in another folder"
            )


def trajectories(
    game: str,
    *,
    player: str | None = None,
    partners: str | Sequence[str] = (),
    role: str | None = None,
    episodes: int = 200,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Iterator[str]:
    """The lines that `export(format="chat")` would give for a bot's seats, on so many instances for training.

    `player` is by default `bot/adaptive`, or else `bot/routine`, or else the game's first anchor. It sees only its
    view, as a model does. `partners` are by default the panel. The other arguments are as for `deal`.
    """
    if not 1 <= episodes <= MOST_EPISODES:
        raise UsageError(f"--episodes must be from 1 to {MOST_EPISODES:,}")
    registry = registry or Registry()
    rules = registry.games[game.lower()]
    name = _teacher(rules, player)
    arguments: dict[str, Any] = {"partners": partners or PANEL, "role": role, "seed": seed or 0, "settings": settings}
    dealt = deal(rules, episodes, player=PLAYER, registry=registry, **arguments)
    return (line for episode in dealt for line in _lines(episode, rules, name))


def _teacher(game: Game, player: str | None) -> str:
    if not game.bots:
        raise UsageError(f"{game.name} has no bot to learn from")
    if player is None:
        return next(name for name in ("adaptive", "routine", *game.anchors) if name in game.bots)
    if player == INFORMED and "informed" not in game.bots:
        raise UsageError(f"{INFORMED} knows what no prompt holds, so a model cannot learn its moves")
    if player.removeprefix("bot/") not in game.bots:
        raise unknown(f"{game.name} bot", player, [f"bot/{name}" for name in game.bots])
    return player.removeprefix("bot/")


def _lines(episode: Dealt, game: Game, bot: str) -> Iterator[str]:
    step(episode, bot_policy(game, bot))
    record = episode.record()
    own = [seat for seat, name in enumerate(record.players) if name == PLAYER]
    players = tuple(f"bot/{bot}" if name == PLAYER else name for name in record.players)
    for seat in own:
        yield from chats_of(record.model_copy(update={"players": players}), seat)
