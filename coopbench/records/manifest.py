"""run.json: what a folder is to hold."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from ..contracts.errors import UsageError
from ..contracts.record import Identity, Protocol, Stored, differences, episode_id, team_id
from ..play.entrants import SELF
from ..play.plan import Plan
from ..play.teams import Contest, Team


class Member(Stored):
    identity: Identity
    sent: dict[str, dict[str, JsonValue]] = Field(
        default={}, description="By game, the sampling settings that were really sent."
    )
    refuses_temperature: bool = False

    def without_temperature(self) -> "Member":
        sent = {game: {**settings, "temperature": None} for game, settings in self.sent.items()}
        return Member(identity=self.identity, sent=sent, refuses_temperature=True)


class Manifest(Stored):
    """The plan of a run."""

    schema_version: Literal[1] = 1
    versions: dict[str, str] = Field(default={}, description="The packages that last wrote to the folder.")
    players: dict[str, Member] = {}
    contests: tuple[Contest, ...] = ()
    teams: tuple[Team, ...] = ()
    protocols: dict[str, Protocol] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, protocol in self.protocols.items():
            if key != protocol.id:
                raise ValueError(f"the protocol {key} does not match its settings")
        named = [(team.protocol, team.players) for team in self.teams]
        named += [(contest.protocol, contest.players + contest.partners) for contest in self.contests]
        if any(protocol not in self.protocols or {*names} - {SELF, *self.players} for protocol, names in named):
            raise ValueError("a team or contest names a protocol or player that is not listed")
        return self

    def members(self, team: Team) -> list[Identity]:
        return [self.players[name].identity for name in team.players]

    def teams_by_id(self) -> dict[str, Team]:
        return {team_id(self.protocols[team.protocol], self.members(team)): team for team in self.teams}

    def episode_id(self, team: Team, index: int) -> str:
        return episode_id(self.protocols[team.protocol], index, self.members(team))

    def without(self, names: set[str]) -> "Manifest":
        def rest(players: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in players if name not in names)

        contests = (
            each.model_copy(update={"players": rest(each.players), "partners": rest(each.partners)})
            for each in self.contests
        )
        return self.model_copy(
            update={
                "players": {name: member for name, member in self.players.items() if name not in names},
                "contests": tuple(each for each in contests if each.players and each.partners),
                "teams": tuple(team for team in self.teams if names.isdisjoint(team.players)),
            }
        )

    def extended(self, plan: Plan) -> "Manifest":
        """This manifest with a plan added. Raises `UsageError` if the plan changes what is here."""
        protocols = {key: dealer.protocol for key, dealer in plan.dealers.items()}
        self._refuse_changed(protocols)
        teams = {(team.protocol, team.players): team for team in self.teams}
        for key, team in plan.teams.items():
            teams[key] = teams[key].joined(team) if key in teams else team
        for name in plan.people([name for name, entrant in plan.entrants.items() if entrant.player]):
            seen = [(team.protocol, index) for team in teams.values() if name in team.players for index in team.indices]
            if len(set(seen)) < len(seen):
                raise UsageError(f"{name} would see an instance twice; use `coopbench play`, or another human/LABEL")
        contests = list(dict.fromkeys([*self.contests, *plan.contests]))
        return Manifest(
            versions=self.versions | plan.registry.versions,
            players=self.players | {name: self._member(plan, name) for name in plan.entrants},
            contests=tuple(old for old in contests if not any(_outgrown(old, new) for new in contests)),
            teams=tuple(teams.values()),
            protocols=self.protocols | protocols,
        )

    def _refuse_changed(self, planned: dict[str, Protocol]) -> None:
        # A suite may hold several protocols of one game, so only one that takes another's place is a change.
        for new in (protocol for key, protocol in planned.items() if key not in self.protocols):
            for old in (protocol for key, protocol in self.protocols.items() if key not in planned):
                if (old.game, old.source) == (new.game, new.source):
                    raise UsageError(
                        f"the folder holds {old.game} with other settings: now {differences(old.facts, new.facts)}. "
                        "Go back to those, or choose another --out"
                    )

    def _member(self, plan: Plan, name: str) -> Member:
        identity = plan.entrants[name].identity
        old = self.players.get(name, Member(identity=identity))
        if old.identity.id != identity.id:
            raise UsageError(
                f"the folder holds another {name}: now {differences(old.identity.facts, identity.facts)}. "
                "Go back to that, give this player another name=, or choose another --out"
            )
        if identity.kind != "model":
            return old
        options = plan.entrants[name].options
        given = options.model_dump(mode="json", exclude=set(options.operational), exclude_none=True)
        games = [plan.dealers[protocol].game for protocol, players in plan.teams if name in players]
        sent = old.sent | {game.name: {"temperature": game.temperature, **given} for game in games}
        member = Member(identity=old.identity, sent=sent)
        return member.without_temperature() if old.refuses_temperature else member


def _outgrown(old: Contest, new: Contest) -> bool:
    """Whether `new` is the round robin `old` with more players in it."""
    round_robins = all(set(each.players) == set(each.partners) for each in (old, new))
    same_task = (old.protocol, old.role) == (new.protocol, new.role)
    return round_robins and same_task and set(old.players) < set(new.players)
