"""The notes that a board's reader must have."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

from ..format.identity import PEOPLE, Protocol, differences
from ..format.manifest import FEWEST_INSTANCES
from ..models.faults import is_another_model
from .metrics import Effort
from .publishing import public_terms
from .ranking import Ranking
from .tally import Tally, TeamTally

MOST_REASONS = 5


def board_notes(ranking: Ranking) -> Iterator[str]:
    yield from _on_the_whole(ranking)
    for name in ranking.order:
        yield from _on_episodes(ranking, name)
        yield from _on_replies(name, Effort.of(team.effort[name] for team in ranking.layout.teams_with(name)))
    if not ranking.tally.public:  # a reason is a server's own words, and a command holds its address
        yield from _on_finishing(ranking)
    yield from ranking.references.notes


def _on_the_whole(ranking: Ranking) -> Iterator[str]:
    terms, layout = ranking.terms, ranking.layout
    first = _main_protocol(ranking.tally, terms.game)
    yield from on_partial_scores(ranking.partial, [ranking])
    if first.id != layout.protocol:
        there, here = (public_terms(first), public_terms(terms)) if ranking.tally.public else (first, terms)
        how = differences(there.facts, here.facts) or "the seed is another"
        yield f"Not comparable with configuration {first.id}: here {how}."
    if terms.split == "train":
        yield "These instances are for training, so the scores are no evaluation."
    if terms.source:
        yield f"The instances were imported ({terms.source}), not dealt from the seed."
    if len(ranking.ranks) > 1 and not layout.seated and max(map(len, ranking.values.values())) < FEWEST_INSTANCES:
        yield f"No two players can be separated on fewer than {FEWEST_INSTANCES} instances."
    if ranking.has_adaptation and not all(map(ranking.adaptation, ranking.scores)):
        yield f"Adaptation needs {FEWEST_INSTANCES} finished instances, or more if the references are close on them."
    met_by_others = set(layout.partners) - set(layout.contest.in_turn if layout.contest else ())
    partners = [name for name in ranking.scores if name in layout.beside and name in met_by_others]
    if partners and any(ranking.tally.player_kinds[name] != "bot" for name in set(ranking.order) - set(partners)):
        yield "A player that is also a partner has no play with itself in its score, so it has one partner fewer."


def _main_protocol(tally: Tally, game: str) -> Protocol:
    """The one that the others are described against. The order of the folders has no say in it."""
    planned = Counter[str]()
    for team in tally.teams.values():
        planned[team.protocol] += team.planned
    own = (each for each in tally.protocols.values() if each.game == game)
    return min(
        own, key=lambda each: (bool(each.control), each.split != "test", each.version, -planned[each.id], each.id)
    )


def _on_episodes(ranking: Ranking, name: str) -> Iterator[str]:
    """What a player's figures lack."""
    teams = ranking.layout.teams_with(name)
    refused, everyones = ranking.refused(name), ranking.most_instances()
    missing = sum(team.missing for team in teams) - len(refused)
    can_be_finished = missing and _can_be_finished(teams)
    yield from on_refusals([name], [ranking])
    if name not in ranking.ranks:
        yield f"{name} has no rank: {ranking.lacks[name]}."
    elif can_be_finished and name not in ranking.partial:
        yield f"{name}: {missing} episodes with itself are unfinished, so Self and Gap are not final."
    elif missing and not can_be_finished:
        yield f"{name}: {missing} episodes with people are unfinished, and count for nothing."
    elif name not in (PEOPLE, *ranking.partial) and ranking.layout.panel and len(ranking.values[name]) < everyones:
        yield (
            f"{name} has played only {len(ranking.values[name]):,} of this board's {everyones:,} instances. Its "
            "rank rests on those that it shares with each other player."
        )
    spoilt = sum(len(team.spoilt) for team in teams) if name == PEOPLE else 0
    if spoilt:
        yield f"{name}: {spoilt} episodes in which a model or a bot forfeited are not in its score."
    of_controls = sum(team.missing for team in ranking.layout.briefed_teams(name))
    if of_controls:
        yield f"{name}: {of_controls} episodes with a briefing are unfinished, so Told is not final."


def on_partial_scores(names: Iterable[str], games: Collection[Ranking]) -> Iterator[str]:
    for name in names:
        shares = [each.share_finished(name, names_game=len(games) > 1) for each in games if name in each.partial]
        if shares:
            yield f"Partial: the score of {name} is on the first {', '.join(shares)}."


def on_refusals(names: Iterable[str], games: Collection[Ranking]) -> Iterator[str]:
    for name in names:
        if refused := [episode for each in games for episode in each.refused(name)]:
            slack = fmean(each.slack(name) for each in games)
            ids = f" Their ids: {', '.join(refused)}." if len(games) == 1 else ""
            yield (
                f"Refused: a provider refused {len(refused)} of the episodes of {name}. Its score counts them as lost, "
                f"and is up to {slack:.3f} too low, which its intervals allow for.{ids}"
            )


def _can_be_finished(teams: Iterable[TeamTally]) -> bool:
    """People cannot be called back."""
    return any(team.missing and PEOPLE not in team.players for team in teams)


def _on_finishing(ranking: Ranking) -> Iterator[str]:
    every = ranking.layout.every_team()
    stops = sum((team.stops for team in every), Counter[str]())
    yield from (f"Unfinished: {reason}" for reason, _ in stops.most_common(MOST_REASONS))
    commands = dict.fromkeys(command for team in _to_finish(ranking) for command in team.commands)
    if commands and any(team.is_at_its_limit for team in every):
        yield "Raise --max-cost in the command below, or it stops at once. With --dry-run, it prices the rest."
    yield from (f"To finish, run: {command}" for command in commands)


def _to_finish(ranking: Ranking) -> Iterator[TeamTally]:
    """The teams whose commands are worth running again."""
    for name in ranking.order:
        teams = ranking.layout.teams_with(name)
        if _can_be_finished(teams) or name not in ranking.ranks:
            yield from (team for team in teams if team.missing)
        yield from (team for team in ranking.layout.briefed_teams(name) if team.missing)


def _on_replies(name: str, effort: Effort) -> Iterator[str]:
    if effort.statuses["cut_off"]:
        yield f"{name} had replies cut off by its max_tokens, or at the model's own maximum."
    if any(is_another_model(model, [min(effort.models)]) for model in effort.models):
        counts = ", ".join(f"{model} ({count})" for model, count in effort.models.most_common())
        yield f"{name} mixes the replies of several models: {counts}."
