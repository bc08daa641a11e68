"""A folder's manifest with a plan added to it, or with players taken out."""

from collections.abc import Collection, Sequence

from ..format.identity import DRAWN, without_transport
from ..format.manifest import About, Contest, Manifest, StoredPlayer, Team
from ..plan.plan import Plan
from ..play.references import MOST_INSTANCES, with_instances


def extended(manifest: Manifest, plan: Plan) -> Manifest:
    """The manifest with a compatible plan added."""
    known = {each.model_copy(update={"panel": None}): each for each in [*manifest.contests, *plan.contests]}
    contests, teams = list(known.values()), joined_teams(manifest, plan)
    return Manifest(
        versions=manifest.versions | plan.registry.versions,
        players=manifest.players | {name: _stored_player(manifest, plan, name) for name in plan.players},
        contests=tuple(old for old in contests if not any(_outgrown(old, new) for new in contests)),
        teams=teams,
        protocols=manifest.protocols | {key: dealer.protocol for key, dealer in plan.dealers.items()},
        about=manifest.about | {key: _about(manifest, plan, key, teams) for key in plan.dealers},
        editions=(*manifest.editions, *(each for each in plan.editions if each not in manifest.editions)),
    )


def without_players(manifest: Manifest, names: Collection[str]) -> Manifest:
    """The manifest without these players, their teams, and any contest that they leave empty."""
    contests = []
    for contest in manifest.contests:
        players = tuple(name for name in contest.players if name not in names)
        partners = tuple(name for name in contest.partners if name not in names)
        if players and partners:
            contests.append(contest.model_copy(update={"players": players, "partners": partners}))
    return manifest.model_copy(
        update={
            "players": {name: player for name, player in manifest.players.items() if name not in names},
            "contests": tuple(contests),
            "teams": tuple(team for team in manifest.teams if set(team.players).isdisjoint(names)),
        }
    )


def joined_teams(manifest: Manifest, plan: Plan) -> tuple[Team, ...]:
    """The teams of both, each once."""
    teams = {team.key: team for team in manifest.teams}
    for key, team in plan.teams.items():
        teams[key] = teams[key].joined(team) if key in teams else team
    return tuple(teams.values())


def _about(manifest: Manifest, plan: Plan, protocol: str, teams: Sequence[Team]) -> About:
    """Making it plays the references, on those of the planned instances that they have not played yet."""
    dealer, old = plan.dealers[protocol], manifest.about.get(protocol)
    references = old.references if old else ()
    instances = {index for team in teams if team.protocol == protocol for index in team.indices[:MOST_INSTANCES]}
    for contest in (*manifest.contests, *plan.contests):
        if contest.protocol == protocol and contest.panel and contest.in_turn and not dealer.protocol.control:
            others = [each for each in references if not each.is_for(contest)]
            references = (*others, *with_instances(references, dealer, contest, instances, contest.players))
    metrics = {metric.name: metric.summary for metric in plan.registry.own_metrics(dealer.game)}
    population = dealer.game.population
    return About(
        summary=dealer.game.summary,
        metrics=(old.metrics if old else {}) | metrics,
        kinds={DRAWN + kind: words for kind, words in population.kinds.items()} if population else {},
        references=references,
    )


def _stored_player(manifest: Manifest, plan: Plan, name: str) -> StoredPlayer:
    player = plan.players[name]
    old = manifest.players.get(name, StoredPlayer(identity=player.identity, system=player.system))
    if player.identity.kind != "model" or not player.connection:
        return old
    given = player.options.model_dump(mode="json", exclude=set(player.options.operational), exclude_none=True)
    fixed = {} if player.temperature is None else {"temperature": player.temperature}
    games = [plan.dealers[protocol].game for protocol, players in plan.teams if name in players]
    sent = old.sent | {
        game.name: {"temperature": game.temperature, **without_transport(given), **fixed} for game in games
    }
    return old.changed(sent=sent, options=player.given_identity.options if player.given_identity else None)


def _outgrown(old: Contest, new: Contest) -> bool:
    """Whether `new` is the round robin `old` with more players in it."""
    round_robins = all(set(each.players) == set(each.partners) for each in (old, new))
    same_task = (old.protocol, old.role) == (new.protocol, new.role)
    return round_robins and same_task and set(old.players) < set(new.players)
