"""What stands under a board's players: the references' scores, and the notes that a reader must have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from ..engine.references import MOST_INSTANCES, reference_scores, shipped_scores
from ..format.identity import PEOPLE, Protocol, differences
from ..models.faults import is_another_model
from .boards import FEWEST_INSTANCES, Reference
from .publishing import public_terms
from .ranking import Ranking
from .replies import Effort
from .tally import Tally, TeamTally

NOT_STORED = "There are no references: the folder has none, and its version of the game is not installed."

MOST_REASONS = 5


def references(ranking: Ranking) -> tuple[Sequence[Reference], Sequence[str]]:
    """On a panel board's own instances; and a note for each that is missing."""
    layout, tally, instances = ranking.layout, ranking.tally, ranking.instances()[:MOST_INSTANCES]
    contest, dealer = layout.contest, tally.retelling.dealer(layout.protocol)
    if not (layout.panel and contest and instances) or ranking.terms.control:
        return (), ()
    stored = [each for each in tally.references[layout.protocol] if each.is_for(contest)]
    if dealer and not stored:  # as in formats 1 and 2, or after Ctrl-C
        stored = reference_scores(dealer, contest, instances)
    if not stored:
        return (), [] if dealer or layout.protocol in tally.about else [NOT_STORED]

    summaries = {each.name: each.summary for each in stored}
    if dealer:
        summaries = {f"bot/{name}": summary for name, summary in dealer.game.all_references.items()}
    failures = {each.name: each.failure for each in stored if each.failure}
    notes = [f"The reference {name} failed: {failure}" for name, failure in failures.items()]
    found = []
    for name, summary in summaries.items():
        seen: defaultdict[int, set[float]] = defaultdict(set)
        for index, score in (pair for each in stored if each.name == name for pair in each.scores.items()):
            seen[index].add(score)
        seen |= {index: {score} for index, score in shipped_scores(layout.protocol, contest).get(name, {}).items()}
        scores = [score for index in instances for score in seen[index]]
        if any(len(seen[index]) > 1 for index in instances):
            notes.append(f"The reference {name} is left out: it has changed, and the folders disagree on its scores.")
        elif scores and name not in ranking.scores:
            found.append(Reference(name=name, summary=summary, score=fmean(scores), instances=len(scores)))
    return sorted(found, key=lambda each: -each.score), notes


def board_notes(ranking: Ranking) -> Iterator[str]:
    """On the protocol, on each player, and on unfinished episodes."""
    yield from _on_the_whole(ranking)
    for name in ranking.order:
        yield from _on_episodes(ranking, name)
        yield from _on_replies(name, Effort.of(team.effort[name] for team in ranking.layout.teams_with(name)))
    if not ranking.tally.public:  # a reason is a server's own words, and a command holds its address
        yield from _on_finishing(ranking)


def _on_the_whole(ranking: Ranking) -> Iterator[str]:
    terms, layout = ranking.terms, ranking.layout
    first = _main_protocol(ranking.tally, terms.game)
    for name in ranking.partial:
        yield f"Partial: the score of {name} is on the first {ranking.share_finished(name)} instances."
    if first.id != layout.protocol:
        there, here = (public_terms(first), public_terms(terms)) if ranking.tally.public else (first, terms)
        how = differences(there.facts, here.facts) or "the seed is another"
        yield f"Not comparable with protocol {first.id}: here {how}."
    if terms.split == "train":
        yield "These instances are for training, so the scores are no evaluation."
    if terms.source:
        yield f"The instances were imported ({terms.source}), not dealt from the seed."
    if len(ranking.ranks) > 1 and not layout.seated and max(map(len, ranking.values.values())) < FEWEST_INSTANCES:
        yield f"No two players can be separated on fewer than {FEWEST_INSTANCES} instances."
    met_by_others = set(layout.partners) - set(layout.contest.in_turn if layout.contest else ())
    partners = [name for name in ranking.scores if name in layout.beside and name in met_by_others]
    if partners and any(ranking.tally.player_kinds[name] != "bot" for name in set(ranking.order) - set(partners)):
        yield "A player that is also a partner has no play with itself in its score, so it has one partner fewer."


def _main_protocol(tally: Tally, game: str) -> Protocol:
    """That with the most episodes planned, so that the order of the folders does not matter."""
    planned = Counter[str]()
    for team in tally.teams.values():
        planned[team.protocol] += team.planned
    own = (each for each in tally.protocols.values() if each.game == game)
    return min(own, key=lambda each: (bool(each.control), -planned[each.id], each.id))


def _on_episodes(ranking: Ranking, name: str) -> Iterator[str]:
    """What a player's figures lack."""
    teams = ranking.layout.teams_with(name)
    missing, can_be_finished = sum(team.missing for team in teams), _can_be_finished(teams)
    everyones = ranking.most_instances()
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


def _can_be_finished(teams: Iterable[TeamTally]) -> bool:
    """People cannot be called back."""
    return any(team.missing and PEOPLE not in team.players for team in teams)


def _on_finishing(ranking: Ranking) -> Iterator[str]:
    every = ranking.layout.every_team()
    stops = sum((team.stops for team in every), Counter[str]())
    yield from (f"Unfinished ({count}): {reason}" for reason, count in stops.most_common(MOST_REASONS))
    commands = dict.fromkeys(command for team in _to_finish(ranking) for command in team.commands)
    if commands and any(team.is_at_its_limit for team in every):
        yield "Add a higher --max-cost to the command below, or --dry-run to see what the rest would cost."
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
