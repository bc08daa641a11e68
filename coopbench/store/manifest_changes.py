"""A folder's manifest with a plan added to it, or with players taken out."""

from collections.abc import Collection, Mapping

from ..contracts.game import Game
from ..engine.bots import reference_scores
from ..format.identity import DRAWN, without_transport
from ..format.manifest import About, Contest, Manifest, Origin, StoredPlayer, Team
from ..plan.plan import Plan
from ..registry import Registry


def extended(manifest: Manifest, plan: Plan, origins: Mapping[str, Origin]) -> Manifest:
    known = {each.model_copy(update={"panel": None}): each for each in [*manifest.contests, *plan.contests]}
    contests, teams = list(known.values()), joined_teams(manifest, plan)
    players = {name: _stored_player(manifest, plan, name) for name in plan.players}
    players |= {name: players[name].changed(origin=origin) for name, origin in origins.items()}
    about = {}
    for key, dealer in plan.dealers.items():
        references = manifest.about[key].references if key in manifest.about else ()
        about[key] = about_game(dealer.game, plan.registry).model_copy(update={"references": references})
    return Manifest(
        versions=manifest.versions | plan.registry.versions,
        players=manifest.players | players,
        contests=tuple(old for old in contests if not any(_outgrown(old, new) for new in contests)),
        teams=teams,
        protocols=manifest.protocols | {key: dealer.protocol for key, dealer in plan.dealers.items()},
        about=manifest.about | about,
        editions=(*manifest.editions, *(each for each in plan.editions if each not in manifest.editions)),
    )


def with_references(manifest: Manifest, plan: Plan) -> Manifest:
    """With those of the plan's panel boards, so that the folder can be read without its games. It may play them."""
    about = dict(manifest.about)
    for contest in plan.contests:
        key, dealer = contest.protocol, plan.dealers[contest.protocol]
        if contest.panel and not dealer.protocol.control:
            planned = {index for team in manifest.teams if team.protocol == key for index in team.indices}
            others = [each for each in about[key].references if not each.is_for(contest)]
            references = *others, *reference_scores(dealer, contest, planned, about[key].references)
            about[key] = about[key].model_copy(update={"references": references})
    return manifest.model_copy(update={"about": about})


def without_players(manifest: Manifest, names: Collection[str]) -> Manifest:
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
    teams = {team.key: team for team in manifest.teams}
    for key, team in plan.teams.items():
        teams[key] = teams[key].joined(team) if key in teams else team
    return tuple(teams.values())


def about_game(game: Game, registry: Registry) -> About:
    """In the installed game's words, and without references."""
    kinds = game.population.kinds if game.population else {}
    return About(
        summary=game.summary,
        category=game.category,
        out_of=game.out_of,
        has_adaptation=game.has_adaptation,
        metrics={metric.name: metric.summary for metric in registry.own_metrics(game)},
        kinds={DRAWN + kind: words for kind, words in kinds.items()},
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
