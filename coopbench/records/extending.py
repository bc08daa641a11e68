"""Adding a plan to a folder's manifest, and what may not be added."""

from collections.abc import Collection

from ..errors import UsageError
from ..format.identity import differences
from ..format.manifest import Contest, Manifest, StoredPlayer, Team
from ..plan.plan import Plan


def require_compatible(manifest: Manifest, plan: Plan) -> None:
    """Raise `UsageError` if the plan would change a game or a player that the folder holds."""
    # A suite may hold several protocols of one game, so only one that takes another's place is a change.
    added = [dealer.protocol for key, dealer in plan.dealers.items() if key not in manifest.protocols]
    passed_over = [protocol for key, protocol in manifest.protocols.items() if key not in plan.dealers]
    for new in added:
        for old in passed_over:
            if (old.game, old.source) == (new.game, new.source):
                raise UsageError(
                    f"the folder holds {old.game} with other settings: now {differences(old.facts, new.facts)}. "
                    "Go back to those, or choose another --out"
                )
    teams = _joined_teams(manifest, plan)
    for name, player in plan.players.items():
        held = manifest.players[name].identity if name in manifest.players else player.identity
        if held.id != player.identity.id:
            is_edited = player.is_agent and held.options == player.identity.options
            how = "its code has changed" if is_edited else f"now {differences(held.facts, player.identity.facts)}"
            raise UsageError(
                f"the folder holds another {name}: {how}. "
                "Go back to that, give this player another name=, or choose another --out"
            )
        if player.identity.kind == "human" and player.connection:
            seen = [(team.protocol, index) for team in teams if name in team.players for index in team.indices]
            if len(set(seen)) < len(seen):
                raise UsageError(f"{name} would see an instance twice; use `coopbench play`, or another human/LABEL")


def extended(manifest: Manifest, plan: Plan) -> Manifest:
    """The manifest with a compatible plan added."""
    contests = list(dict.fromkeys([*manifest.contests, *plan.contests]))
    return Manifest(
        versions=manifest.versions | plan.registry.versions,
        every_game=manifest.every_game or plan.versions.every_game,
        players=manifest.players | {name: _stored_player(manifest, plan, name) for name in plan.players},
        contests=tuple(old for old in contests if not any(_outgrown(old, new) for new in contests)),
        teams=_joined_teams(manifest, plan),
        protocols=manifest.protocols | {key: dealer.protocol for key, dealer in plan.dealers.items()},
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


def _joined_teams(manifest: Manifest, plan: Plan) -> tuple[Team, ...]:
    teams = {team.key: team for team in manifest.teams}
    for key, team in plan.teams.items():
        teams[key] = teams[key].joined(team) if key in teams else team
    return tuple(teams.values())


def _stored_player(manifest: Manifest, plan: Plan, name: str) -> StoredPlayer:
    player = plan.players[name]
    old = manifest.players.get(name, StoredPlayer(identity=player.identity, system=player.system))
    if player.identity.kind != "model" or not player.connection:
        return old
    given = player.options.model_dump(mode="json", exclude=set(player.options.operational), exclude_none=True)
    fixed = {} if player.temperature is None else {"temperature": player.temperature}
    games = [plan.dealers[protocol].game for protocol, players in plan.teams if name in players]
    sent = old.sent | {game.name: {"temperature": game.temperature, **given, **fixed} for game in games}
    return old.changed(sent=sent, options=player.given_identity.options if player.given_identity else None)


def _outgrown(old: Contest, new: Contest) -> bool:
    """Whether `new` is the round robin `old` with more players in it."""
    round_robins = all(set(each.players) == set(each.partners) for each in (old, new))
    same_task = (old.protocol, old.role) == (new.protocol, new.role)
    return round_robins and same_task and set(old.players) < set(new.players)
