"""The plan: every episode of a run, checked before the first paid call."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

from ..contracts.game import Game
from ..contracts.sources import Reject, Validator
from ..errors import UsageError, log, unknown
from ..format.identity import SELF, PlayerIdentity, bot_name, differences, episode_id
from ..format.manifest import Contest, Manifest, Team, TeamKey
from ..format.record import Record
from .contests import contest_for, panel_problem
from .dealer import Dealer
from .order import Order
from .players import EACH_OTHER, PANEL, PERSON, Connector, PlannedPlayer
from .seating import one_seat, seatings
from .settings import settings_by_game
from .versions import Versions


@dataclass(frozen=True, slots=True)
class Job:
    """One episode to play. Seats held by the same player as in `recorded` repeat what it said there."""

    dealer: Dealer
    index: int
    team: tuple[PlayerIdentity, ...]
    recorded: Record | None = None

    @property
    def id(self) -> str:
        """The episode's id."""
        return episode_id(self.dealer.protocol, self.index, self.team)

    @property
    def team_key(self) -> TeamKey:
        """The key of its team in the plan."""
        return self.dealer.protocol.id, tuple(player.name for player in self.team)


class Plan:
    """What one command asks a folder to hold. It starts empty, and each order adds to it.

    `held` is what the folder holds already, which decides the versions that bare names mean.
    """

    def __init__(self, connector: Connector, held: Manifest, command: str | None = None) -> None:
        self.registry, self.command = connector.registry, command
        self.versions = Versions(self.registry, held)
        self.dealers: dict[str, Dealer] = {}
        self.validators: dict[str, tuple[Validator, Reject] | None] = {}
        """By protocol, like the dealers."""
        self.players: dict[str, PlannedPlayer] = {}
        self.teams: dict[TeamKey, Team] = {}
        self.contests: list[Contest] = []
        self.recorded: dict[tuple[TeamKey, int], Record] = {}
        """By team and instance, the episode in which a player takes over a role."""
        self._connector = connector
        self._contest_teams: dict[Contest, list[tuple[str, ...]]] = {}

    def add(self, order: Order) -> None:
        """Plan all that an order asks for."""
        if order.seats and (order.players or order.partners or order.role):
            raise UsageError("--seat names a whole team, so it goes without -p, --with and --role")
        if order.seats and any(self._connector.is_swept(spec, order.options) for spec in order.seats):
            raise UsageError("a sweep of options ranks players, so name those in place of seats")
        for dealer in self.add_dealers(order):
            episodes = order.episodes or dealer.game.episodes
            teams = [self._seated(dealer, order)] if order.seats else self.teams_of(self.add_contest(dealer, order))
            with_people = [team for team in teams if self.people(team)]
            for team in teams:
                if team in with_people:
                    # A person who has seen an instance knows its secrets, so their teams share the instances out.
                    step = len(with_people)
                    self.add_team(dealer, team, tuple(range(with_people.index(team), step * episodes, step)))
                else:
                    self.add_team(dealer, team, episodes)

    def add_dealers(self, order: Order) -> list[Dealer]:
        """Add a protocol for each of an order's games, and return their dealers."""
        games = self.versions.games(order.games)
        dealers = []
        for game, values in zip(games, settings_by_game(games, order), strict=True):
            dealer = Dealer.typed(game, values, order.seed)
            dealers.append(self.dealers.setdefault(dealer.protocol.id, dealer))
        return dealers

    def add_players(self, specs: Iterable[str], game: Game, order: Order, ranked: bool = False) -> list[str]:
        """Add players of `game`, and return their names. Under a sweep, a `ranked` model plays with each value."""
        players = (
            player for spec in specs for player in self._connector.players(spec, order.options, order.folder, ranked)
        )
        return [self._add_player(player, game) for player in players]

    def add_contest(self, dealer: Dealer, order: Order) -> Contest:
        """Add an order's players and partners, and ask for their board. No team is planned yet."""
        game = dealer.game
        players = self.add_players(order.players or default_players(game), game, order, ranked=True)
        partners = self._add_partners(players, game, order)
        problem = self._panel_problem(dealer, partners)
        if problem:
            raise UsageError(
                f"the panel of {game.name} cannot play these settings: {problem}. Pair the players with each other "
                "(--with each-other), or with a model that can (--with BACKEND/MODEL)"
            )
        contest = contest_for(dealer, players, partners, order.role)
        # In the order given, and not the contest's, since it decides which instances a person's teams get.
        teams: list[tuple[str, ...]] = []
        for player in players:
            for partner in partners:
                teams += self._teams_of_pair(dealer, player, player if partner == SELF else partner, order.role)
        if not teams:
            raise UsageError("a person cannot be their own partner; choose another with --with")
        self.contests.append(contest)
        self._contest_teams[contest] = list(dict.fromkeys(teams))
        return contest

    def teams_of(self, contest: Contest) -> list[tuple[str, ...]]:
        """The teams that a contest from `add_contest` needs, each once."""
        return self._contest_teams[contest]

    def add_team(self, dealer: Dealer, players: tuple[str, ...], instances: int | tuple[int, ...]) -> None:
        """Plan a team's episodes, besides any that it has. `instances` is how many, or their numbers."""
        team = Team(protocol=dealer.protocol.id, players=players, instances=instances, command=self.command)
        self.teams[team.key] = self.teams[team.key].joined(team) if team.key in self.teams else team

    def connect_validators(self) -> None:
        """Connect each protocol's word validator. Raises `UsageError` for one that lacks the language."""
        self.validators = {key: dealer.validator(self.registry) for key, dealer in self.dealers.items()}

    def require_keys(self) -> None:
        """Raise `UsageError` for a player that could not be called."""
        for player in self.players.values():
            if player.connection:
                player.connection.require_key()

    def jobs(self) -> Iterator[Job]:
        """All teams advance by equal shares of their instances, so a run that stops is a smaller one of the same."""
        by_share = heapq.merge(*map(self._jobs_of, self.teams.values()), key=itemgetter(0))
        return (job for _, job in by_share)

    def people(self, names: Sequence[str]) -> list[str]:
        """Those of these players that are people, each once."""
        return [name for name in dict.fromkeys(names) if self.players[name].identity.kind == "human"]

    def _jobs_of(self, team: Team) -> Iterator[tuple[float, Job]]:
        """Each with the share of the team's instances that come before it."""
        dealer = self.dealers[team.protocol]
        identities = tuple(self.players[name].identity for name in team.players)
        for place, index in enumerate(team.indices):
            yield place / len(team.indices), Job(dealer, index, identities, self.recorded.get((team.key, index)))

    def _seated(self, dealer: Dealer, order: Order) -> tuple[str, ...]:
        roles = dealer.protocol.roles
        if len(order.seats) != len(roles):
            raise UsageError(
                f"{dealer.game.name} has {len(roles)} seats ({', '.join(roles)}), but --seat names "
                f"{len(order.seats)}; name the game, or change its settings"
            )
        team = tuple(self.add_players(order.seats, dealer.game, order))
        if any(team.count(person) > 1 for person in self.people(team)):
            raise UsageError("a person can hold one seat only; tell people apart with human/LABEL")
        problem = self._panel_problem(dealer, team)
        if problem:
            log.warning("the anchors of %s cannot play these settings: %s", dealer.game.name, problem)
        return team

    def _panel_problem(self, dealer: Dealer, names: Sequence[str]) -> str | None:
        return panel_problem(dealer, {self.players[name].identity.model for name in names if name != SELF})

    def _add_partners(self, players: list[str], game: Game, order: Order) -> list[str]:
        partners: list[str] = []
        for who in order.partners or [PANEL]:
            if who == SELF:
                partners.append(SELF)
            elif who == EACH_OTHER:
                partners += players
            elif who == PANEL:
                partners += self.add_players(bot_specs(game, game.panel), game, order)
            elif "/" in who or who.startswith(PERSON):
                partners += self.add_players([who], game, order)
            else:
                raise unknown("--with", who, [PANEL, EACH_OTHER, SELF, PERSON, "BACKEND/MODEL"])
        return partners

    def _teams_of_pair(self, dealer: Dealer, player: str, partner: str, role: str | None) -> Iterator[tuple[str, ...]]:
        roles = dealer.protocol.roles
        for _, team in seatings(roles, player, partner, role, dealer.seatings):
            people = self.people(team)
            if len(people) == 2 and len(roles) > 2:
                raise UsageError(f"two people cannot fill {len(roles)} seats; use --seat")
            playable = one_seat(team, people[0]) if len(people) == 1 else team
            if playable:
                yield playable

    def _add_player(self, player: PlannedPlayer, game: Game) -> str:
        new = player.identity
        if new.kind == "bot" and bot_name(new) not in game.bots:
            raise unknown(f"{game.name} bot", new.model, (f"bot/{name}" for name in game.bots))
        old = self.players.setdefault(new.name, player)
        if (old.identity, old.options) != (new, player.options):
            how = differences(old.identity.facts, new.facts) or "their options differ"
            raise UsageError(f"two players are named {new.name!r} ({how}); give one another with name=")
        return new.name


def default_players(game: Game) -> list[str]:
    """Who is ranked when the user names nobody: the game's bots, but for its references."""
    return bot_specs(game, [name for name in game.bots if name not in game.references])


def bot_specs(game: Game, names: Iterable[str]) -> list[str]:
    """Some of a game's bots, as a user would name them."""
    if not game.bots:
        raise UsageError(f"{game.name} has no bots; name players with -p and partners with --with")
    return [f"bot/{name}" for name in names]
