"""`save`: episodes that were stepped by hand, as a run folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce

from ..errors import UsageError
from ..files.text import Location
from ..format.manifest import TeamKey
from ..format.record import Record
from ..plan.order import MOST_EPISODES
from ..plan.plan import Plan
from ..play.dealt import Dealt, origin_of
from ..play.episode import Episode
from ..records.manifests import with_references
from ..records.writer import Writer
from ..registry import Registry
from ..running.destination import destination, opened
from ..running.summary import Run, count_by_team, summary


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
