"""`import_episodes`: bring in episodes that were played elsewhere."""

from collections import defaultdict
from pathlib import Path

from ..contracts.hooks import Imported
from ..engine.dealer import Dealer
from ..engine.episode import make_record
from ..engine.replay import retold, with_words
from ..errors import UsageError
from ..files import Location
from ..format.identity import SELF, PlayerIdentity, PlayerKind
from ..format.manifest import Contest
from ..format.record import Move
from ..frozen import digest
from ..plan.plan import Plan
from ..plan.players import PERSON, PlannedPlayer, checked_name
from ..registry import Registry
from ..running.destination import destination, opened


def import_episodes(format: str, path: Location, out: Location, *, registry: Registry | None = None) -> int:
    """Import a data set into a run folder, under a protocol of its own. Returns how many episodes it has.

    `format` names an importer. Importing the same data again adds nothing.
    """
    registry = registry or Registry()
    importer = registry.importers[format]
    # In order of their hashes, so that neither the protocol nor the numbering depends on the order of rows.
    episodes = sorted(importer.read(Path(path)), key=_digest)
    if not episodes:
        raise UsageError(f"{path} holds no episodes")
    source = f"{importer.name} {digest([_digest(episode) for episode in episodes])}"
    by_team: defaultdict[tuple[str, ...], list[Imported]] = defaultdict(list)
    for episode in episodes:
        by_team[tuple(episode.players)].append(episode)

    dealer = Dealer(registry.games[importer.game], importer.settings(), 0, source)
    protocol = dealer.protocol.id
    plan = Plan(registry, dealers={protocol: dealer})
    for team, own in by_team.items():
        plan.add_team(protocol, team, len(own))
        plan.players |= {name: _player(name) for name in team}
    names = tuple(sorted(plan.players))
    # People alone are then on the board of those who play their deals anew.
    partners = (SELF,) if len(names) == 1 and not importer.role else names
    plan.contests.append(Contest(protocol=protocol, players=names, partners=partners, role=importer.role))
    with opened(plan, destination(plan, out)) as (plan, writer):
        writer.adopt(plan)
        for team, own in by_team.items():
            identities = plan.identities(team)
            for index, episode in enumerate(own):
                moves = [Move(seat=seat, prompt="", reply=reply) for seat, reply in episode.replies]
                record = make_record(dealer, index, identities, episode.instance, episode.outcome, moves, imported=True)
                played = retold(dealer, record)
                writer.copy_in(with_words(record, played) if played else record)
    return len(episodes)


def _player(name: str) -> PlannedPlayer:
    kind: PlayerKind = "human" if name.partition("/")[0] == PERSON else "model"
    return PlannedPlayer(PlayerIdentity(name=checked_name(name), kind=kind, model=name))


def _digest(episode: Imported) -> str:
    return digest([episode.players, episode.instance.model_dump_json(), episode.outcome.model_dump_json()])
