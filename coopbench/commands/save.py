"""`save`: episodes that were stepped by hand, as a run folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..errors import UsageError
from ..files.text import Location
from ..format.identity import SELF, bot_identity
from ..format.manifest import Manifest
from ..format.record import Record
from ..plan.order import MOST_EPISODES
from ..plan.plan import Plan
from ..plan.players import Connector, PlannedPlayer, checked_name
from ..play.dealt import Dealt, deal_of
from ..play.episode import Episode
from ..records.writer import Writer, writing
from ..registry import Registry
from .summary import Run, count_by_team, summary


def save(episodes: Iterable[Episode], out: Location, *, registry: Registry | None = None) -> Run:
    """Add episodes from `deal` to a run folder, which then verifies and ranks like any other.

    One that is not done is stored as planned but unfinished, and can be saved again once it is. A folder holds one
    try of a team at an instance: a second that differs raises `UsageError`, and nothing is written.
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
    plan = _plan(dealt, registry or Registry())
    records = [episode.record() for episode in dealt if episode.done]
    with writing(out) as writer:
        _require_one_try(records, writer)
        writer.adopt(plan)
        for record in records:
            writer.copy_in(record)
        return summary(plan, writer.folder.path, count_by_team(plan, writer.before.finished))


def _plan(episodes: Sequence[Dealt], registry: Registry) -> Plan:
    plan = Plan(Connector(registry), Manifest())
    indices: defaultdict[tuple[str, tuple[str, ...]], set[int]] = defaultdict(set)
    for episode in episodes:
        deal = deal_of(episode)
        plan.dealers[deal.contest.protocol] = deal.dealer
        indices[deal.contest.protocol, episode.players].add(episode.index)
        plan.players |= {checked_name(identity.name): PlannedPlayer(identity) for identity in deal.team}
        if deal.contest not in plan.contests:
            plan.contests.append(deal.contest)
    for contest in plan.contests:
        for name in set(contest.partners) - {SELF, *plan.players}:  # a partner that it has not met yet
            plan.players[name] = PlannedPlayer(bot_identity(name))
    for (protocol, players), own in indices.items():
        plan.add_team(plan.dealers[protocol], players, tuple(sorted(own)))
    return plan


def _require_one_try(records: Sequence[Record], writer: Writer) -> None:
    again = writer.before.finished & {record.id for record in records}
    checksums = {each.id: each.checksum for each in (writer.folder.records() if again else ()) if each.id in again}
    for record in records:
        if checksums.setdefault(record.id, record.checksum) != record.checksum:
            raise UsageError(
                f"{' and '.join(dict.fromkeys(record.players))} played instance {record.index} twice, with other "
                "replies. Deal the second try under another player=, or save it in another folder"
            )
