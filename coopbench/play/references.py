"""Reference points: what known bots score with a game's panel."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

from ..format.manifest import Contest, ReferenceScores
from ..keys import safe_message
from ..plan.dealer import Dealer
from .bots import partner_on, play_out, teams_with
from .episode import script_of

RANDOM, ROUTINE = "bot/random", "bot/routine"
MOST_INSTANCES = 500


def with_instances(
    known: Iterable[ReferenceScores],
    dealer: Dealer,
    contest: Contest,
    instances: Iterable[int],
    ranked: Collection[str],
) -> Iterator[ReferenceScores]:
    """A panel contest's references, with the first of these instances played where `known` lacks them.

    A bot that is among the `ranked` players needs no second row.
    """
    first = sorted(instances)[:MOST_INSTANCES]
    old = {each.name: each for each in known if each.is_for(contest)}
    summaries = {f"bot/{name}": summary for name, summary in dealer.game.all_references.items()}
    for name in (name for name in summaries if name not in ranked):
        empty = ReferenceScores(
            name=name, summary=summaries[name], role=contest.role, seats_in_turn=contest.seats_in_turn, scores={}
        )
        before = old.pop(name, empty)
        try:
            yield _extended(before, dealer, contest, set(first) - before.scores.keys())
        except Exception as error:  # a third party's bot must not cost anyone their run
            failure = safe_message(f"{type(error).__name__}: {error}")
            yield empty.model_copy(update={"failure": failure})
    yield from old.values()


def _extended(before: ReferenceScores, dealer: Dealer, contest: Contest, instances: Iterable[int]) -> ReferenceScores:
    """The routine's marks are counted too, to say how common each is in ordinary good play."""
    scores, marks, replies = dict(before.scores), Counter(before.marks), before.replies
    for index in sorted(instances):
        own = []
        for partner in [partner_on(dealer.game, index)] if contest.in_turn else dealer.game.panel:
            teams = teams_with(dealer, partner, contest.role)
            for team in (team for team in teams if contest.deals(index, team)):
                episode = play_out(dealer, index, [name or before.name for name in team])
                own.append(episode.outcome.score)
                for reply in script_of(episode).annotate(episode.outcome) if before.name == ROUTINE else ():
                    if team[reply.seat] is None:
                        replies += 1
                        marks.update(filter(None, [reply.mark]))
        scores[index] = fmean(own)
    return before.model_copy(update={"scores": scores, "marks": dict(marks), "replies": replies, "failure": None})
