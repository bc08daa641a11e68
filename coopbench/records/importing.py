"""Bringing in episodes that were played elsewhere."""

from collections import defaultdict
from pathlib import Path

from ..contracts.data import digest
from ..contracts.errors import UsageError
from ..contracts.player import Options
from ..contracts.record import Identity, Move
from ..contracts.sources import Imported
from ..play.dealer import Dealer
from ..play.entrants import Entrant, checked_name
from ..play.episode import make_record
from ..play.plan import Plan
from ..play.teams import Contest
from ..registry import Registry
from .folder import Location
from .writer import Writer


def import_episodes(format: str, path: Location, out: Location, *, registry: Registry | None = None) -> int:
    """Import a data set into a run folder, under a protocol of its own. Returns how many episodes it has."""
    plan = Plan(registry or Registry())
    importer = plan.registry.importers[format]
    # In order of their hashes, so that neither the protocol nor the numbering depends on the order of rows.
    episodes = sorted(importer.read(Path(path)), key=_digest)
    if not episodes:
        raise UsageError(f"{path} holds no episodes")
    source = f"{importer.name} {digest([_digest(episode) for episode in episodes])}"
    dealer = Dealer(plan.registry.games[importer.game], importer.settings(), 0, source)
    plan.dealers[dealer.protocol.id] = dealer

    by_team: defaultdict[tuple[str, ...], list[Imported]] = defaultdict(list)
    for episode in episodes:
        by_team[tuple(episode.players)].append(episode)
    for team, own in by_team.items():
        plan.add_team(dealer, team, len(own))
        for name in map(checked_name, team):
            identity = Identity(name=name, kind="human" if name.split("/")[0] == "human" else "model", model=name)
            plan.entrants[name] = Entrant(identity, Options())
    names = tuple(sorted(plan.entrants))
    plan.contests.append(Contest(protocol=dealer.protocol.id, players=names, partners=names, role=importer.role))

    with Writer(out) as writer:
        writer.adopt(plan)
        for team, own in by_team.items():
            members = [plan.entrants[name].identity for name in team]
            for index, episode in enumerate(own):
                moves = [Move(seat=seat, prompt="", reply=reply) for seat, reply in episode.replies]
                record = make_record(dealer.protocol, index, members, episode.instance, episode.outcome, moves, True)
                if record.id not in writer.before.finished:
                    writer.finish(record)
    return len(episodes)


def _digest(episode: Imported) -> str:
    return digest([episode.players, episode.instance.model_dump_json(), episode.outcome.model_dump_json()])
