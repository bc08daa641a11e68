"""The plan: every episode of a run, checked before the first paid call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Any

from ..contracts.errors import UsageError, unknown
from ..contracts.game import Game
from ..contracts.record import Identity, Record, differences, episode_id
from ..registry import Registry
from .dealer import Dealer
from .entrants import SELF, Entrant, enter
from .order import Order
from .teams import Contest, Team, one_seat, pairings


@dataclass(frozen=True, slots=True)
class Job:
    """One episode to play. Seats held by the same player as in `recorded` repeat what it said there."""

    dealer: Dealer
    index: int
    team: tuple[Identity, ...]
    recorded: Record | None = None

    @property
    def id(self) -> str:
        return episode_id(self.dealer.protocol, self.index, self.team)


@dataclass
class Plan:
    registry: Registry
    command: str | None = None
    dealers: dict[str, Dealer] = field(default_factory=dict)
    entrants: dict[str, Entrant] = field(default_factory=dict)
    teams: dict[tuple[str, tuple[str, ...]], Team] = field(default_factory=dict)
    contests: list[Contest] = field(default_factory=list)
    recorded: dict[tuple[str, tuple[str, ...], int], Record] = field(default_factory=dict)

    def add(self, order: Order) -> None:
        """Plan all that an order asks for."""
        if order.seats and (order.players or order.partners or order.role):
            raise UsageError("--seat names a whole team, so it goes without -p, --with and --role")
        for dealer in self.dealers_for(order):
            episodes = order.episodes or dealer.game.episodes
            teams = self.seated(dealer, order) if order.seats else self.paired(dealer, order)
            with_people = [team for team in teams if self.people(team)]
            for team in teams:
                # A person who has seen an instance knows its secrets, so their teams share the instances out.
                step = len(with_people)
                own = range(with_people.index(team), step * episodes, step) if team in with_people else None
                self.add_team(dealer, team, tuple(own) if own else episodes)

    def add_team(self, dealer: Dealer, players: tuple[str, ...], instances: int | tuple[int, ...]) -> None:
        team = Team(protocol=dealer.protocol.id, players=players, instances=instances, command=self.command)
        key = (team.protocol, players)
        self.teams[key] = self.teams[key].joined(team) if key in self.teams else team

    def jobs(self) -> Iterator[Job]:
        """Instance by instance within each protocol, so that a run stopped early has treated teams alike."""
        for protocol, teams in groupby(self.teams.values(), lambda team: team.protocol):
            for jobs in zip_longest(*(self._jobs(self.dealers[protocol], team) for team in teams)):
                yield from filter(None, jobs)

    def _jobs(self, dealer: Dealer, team: Team) -> Iterator[Job]:
        members = tuple(self.entrants[name].identity for name in team.players)
        for index in team.indices:
            yield Job(dealer, index, members, self.recorded.get((team.protocol, team.players, index)))

    def dealers_for(self, order: Order) -> list[Dealer]:
        if any("/" in name or "=" in name for name in order.games):
            raise UsageError("give -p before each player, and join its options with commas and no spaces")
        games = [self.registry.games[name.lower()] for name in order.games] or list(self.registry.games)
        dealers = [Dealer.typed(game, values, order.seed) for game, values in _settings(games, order)]
        return [self.dealers.setdefault(dealer.protocol.id, dealer) for dealer in dealers]

    def seated(self, dealer: Dealer, order: Order) -> list[tuple[str, ...]]:
        roles = dealer.protocol.roles
        if len(order.seats) != len(roles):
            raise UsageError(
                f"{dealer.game.name} has {len(roles)} seats ({', '.join(roles)}), but --seat names "
                f"{len(order.seats)}; name the game, or change its settings"
            )
        team = tuple(self.enter(order.seats, dealer.game, order))
        if any(team.count(person) > 1 for person in self.people(team)):
            raise UsageError("a person can hold one seat only; tell people apart with human/LABEL")
        return [team]

    def paired(self, dealer: Dealer, order: Order) -> list[tuple[str, ...]]:
        """Open a contest, and return the teams that it needs."""
        game, roles = dealer.game, dealer.protocol.roles
        if order.role and order.role not in roles:
            raise unknown(f"{game.name} role", order.role, set(roles))
        players = self.enter(order.players or bot_specs(game, game.bots), game, order)
        partners: list[str] = []
        for who in order.partners or ["panel"]:
            if who in (SELF, "each-other"):
                partners += [SELF] if who == SELF else players
            else:
                partners += self.enter(bot_specs(game, game.panel) if who == "panel" else [_partner(who)], game, order)
        self.contests.append(
            Contest(
                protocol=dealer.protocol.id,
                players=tuple(dict.fromkeys(players)),
                partners=tuple(sorted(set(partners))),
                role=order.role if len(set(roles)) > 1 else None,
            )
        )
        teams: list[tuple[str, ...] | None] = []
        for player in players:
            for partner in partners:
                for _, team in pairings(roles, player, player if partner == SELF else partner, order.role):
                    people = self.people(team)
                    if len(people) == 2 < len(roles):
                        raise UsageError(f"two people cannot fill {len(roles)} seats; use --seat")
                    teams.append(one_seat(team, people[0]) if len(people) == 1 else team)
        if not any(teams):
            raise UsageError("a person cannot be their own partner; choose another with --with")
        return list(dict.fromkeys(filter(None, teams)))

    def enter(self, specs: Iterable[str], game: Game, order: Order) -> list[str]:
        """Add players to the plan, and return their names."""
        return [self.admit(enter(spec, self.registry, order.options), game) for spec in specs]

    def admit(self, entrant: Entrant, game: Game) -> str:
        new = entrant.identity
        if new.kind == "bot" and new.model.removeprefix("bot/") not in game.bots:
            raise unknown(f"{game.name} bot", new.model, (f"bot/{name}" for name in game.bots))
        old = self.entrants.setdefault(new.name, entrant)
        if (old.identity, old.options) != (new, entrant.options):
            how = differences(old.identity.facts, new.facts) or "their options differ"
            raise UsageError(f"two players are named {new.name!r} ({how}); give one another with name=")
        return new.name

    def people(self, team: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(team) if self.entrants[name].identity.kind == "human"]


def bot_specs(game: Game, names: Iterable[str]) -> list[str]:
    if not game.bots:
        raise UsageError(f"{game.name} has no bots; name players with -p and partners with --with")
    return [f"bot/{name}" for name in names]


def _partner(who: str) -> str:
    if "/" not in who and not who.startswith("human"):
        raise unknown("--with", who, ["panel", "each-other", SELF, "human", "BACKEND/MODEL"])
    return who


def _settings(games: Sequence[Game], order: Order) -> Iterator[tuple[Game, dict[str, Any]]]:
    """Each game's share of the settings: KEY is for every game that has it, and GAME.KEY for one."""
    flat: dict[str, Any] = {}
    for key, value in order.settings.items():
        scoped = isinstance(value, dict) and any(key == game.name for game in games)
        flat |= {f"{key}.{name}": each for name, each in value.items()} if scoped else {key: value}
    keys = {game.name: {key: key for key in game.settings.model_fields} for game in games}
    for name, own in keys.items():
        own |= {f"{name}.{key}": key for key in own}
    for key, value in flat.items():
        if not any(key in own for own in keys.values()):
            valid = {each for own in keys.values() for each in own if ("." in each) == ("." in key)}
            raise unknown("setting", key, valid)
        if isinstance(value, str) and len(value) < 255 and "." in value and (order.folder / value).is_file():
            flat[key] = str(order.folder / value)
    for game in games:
        yield game, {field: flat[key] for key, field in keys[game.name].items() if key in flat}
