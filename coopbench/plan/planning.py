"""From orders to the plan. Every command comes this way, and no folder has a say in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..contracts.game import Game
from ..errors import UsageError, log, unknown
from ..format.identity import SELF, bot_name, differences
from ..format.manifest import Contest
from .dealer import Dealer
from .order import Order
from .plan import Plan
from .players import EACH_OTHER, PANEL, PERSON, Connector, PlannedPlayer
from .seating import one_seat, seatings
from .settings import settings_by_game


class Planner:
    """Adds to one plan what orders ask for. `games` are any that a program gave in place of their names."""

    def __init__(self, connector: Connector, command: str | None, games: Sequence[Game]) -> None:
        self.plan = Plan(connector.registry, command)
        self._connector, self._given = connector, {game.name: game for game in games}

    def add(self, order: Order) -> None:
        """Plan all that an order asks for."""
        for dealer in self.add_dealers(order):
            episodes = order.episodes or dealer.game.episodes
            teams = [self.seated(dealer, order)] if order.seats else self.add_contest(dealer, order)
            with_people = [team for team in teams if self.plan.people(team)]
            for team in teams:
                if team in with_people:
                    # A person who has seen an instance knows its secrets, so their teams share the instances out.
                    step = len(with_people)
                    own = tuple(range(with_people.index(team), step * episodes, step))
                    self.plan.add_team(dealer.protocol.id, team, own)
                else:
                    self.plan.add_team(dealer.protocol.id, team, episodes)

    def add_dealers(self, order: Order) -> list[Dealer]:
        """Add a protocol for each of an order's games, and return their dealers."""
        if any("/" in name or "=" in name for name in order.games):
            raise UsageError("give -p before each player, and join its options with commas and no spaces")
        installed = self.plan.registry.games
        games = [self._given.get(name) or installed[name.lower()] for name in order.games] or list(installed)
        settings = zip(games, settings_by_game(games, order), strict=True)
        return [self.add_dealer(Dealer.typed(game, values, order.seed, order.split)) for game, values in settings]

    def add_dealer(self, dealer: Dealer) -> Dealer:
        """Add a protocol, and return the plan's one dealer for it."""
        return self.plan.dealers.setdefault(dealer.protocol.id, dealer)

    def add_players(self, specs: Iterable[str], game: Game, order: Order, ranked: bool = False) -> list[str]:
        """Add players of `game`, and return their names. Under a sweep, a `ranked` model plays with each value."""
        players = (
            player for spec in specs for player in self._connector.players(spec, order.options, order.folder, ranked)
        )
        return [self._add_player(player, game) for player in players]

    def add_ranked(self, game: Game, order: Order) -> list[str]:
        """Add those whom an order ranks. By default they are the game's bots, but for its references."""
        specs = order.players or _bot_specs(game, [name for name in game.bots if name not in game.references])
        return self.add_players(specs, game, order, ranked=True)

    def add_contest(self, dealer: Dealer, order: Order) -> list[tuple[str, ...]]:
        """Add an order's players and partners, and ask for their board. Returns the teams that it needs."""
        game, roles = dealer.game, set(dealer.protocol.roles)
        players = self.add_ranked(game, order)
        partners = self._add_partners(players, game, order)
        problem = self._panel_problem(dealer, partners)
        if problem:
            raise UsageError(
                f"the panel of {game.name} cannot play these settings: {problem}. Pair the players with each other "
                "(--with each-other), or with a model that can (--with BACKEND/MODEL)"
            )
        if order.role and order.role not in roles:
            raise unknown(f"{game.name} role", order.role, roles)
        teams: list[tuple[str, ...]] = []
        for player in players:
            for partner in partners:
                teams += self._teams_of_pair(dealer, player, player if partner == SELF else partner, order.role)
        if not teams:
            raise UsageError("a person cannot be their own partner; choose another with --with")
        contest = Contest(
            protocol=dealer.protocol.id,
            players=tuple(dict.fromkeys(players)),
            partners=tuple(sorted(set(partners))),
            role=order.role if len(roles) > 1 else None,
            seatings=dealer.seatings,
            panel=is_panel(game, partners),
        )
        self.plan.contests.append(contest)
        return list(dict.fromkeys(teams))

    def seated(self, dealer: Dealer, order: Order) -> tuple[str, ...]:
        """Add the players of an order's seats, and return that team."""
        roles = dealer.protocol.roles
        if order.players or order.partners or order.role:
            raise UsageError("--seat names a whole team, so it goes without -p, --with and --role")
        if any(self._connector.is_swept(spec, order.options) for spec in order.seats):
            raise UsageError("a sweep of options ranks players, so name those in place of seats")
        if len(order.seats) != len(roles):
            raise UsageError(
                f"{dealer.game.name} has {len(roles)} seats ({', '.join(roles)}), but --seat names "
                f"{len(order.seats)}; name the game, or change its settings"
            )
        team = tuple(self.add_players(order.seats, dealer.game, order))
        if any(team.count(person) > 1 for person in self.plan.people(team)):
            raise UsageError("a person can hold one seat only; tell people apart with human/LABEL")
        problem = self._panel_problem(dealer, team)
        if problem:
            log.warning("the anchors of %s cannot play these settings: %s", dealer.game.name, problem)
        return team

    def _panel_problem(self, dealer: Dealer, names: Sequence[str]) -> str | None:
        """Why the anchors among these players cannot play, if there are any and they cannot."""
        game, models = dealer.game, {self.plan.players[name].identity.model for name in names if name != SELF}
        has_anchors = any(f"bot/{name}" in models for name in game.panel)
        return game.panel_problem(dealer.settings) if game.panel_problem and has_anchors else None

    def _add_partners(self, players: list[str], game: Game, order: Order) -> list[str]:
        partners: list[str] = []
        for who in order.partners or [PANEL]:
            if who == SELF:
                partners.append(SELF)
            elif who == EACH_OTHER:
                partners += players
            elif who == PANEL:
                partners += self.add_players(_bot_specs(game, game.panel), game, order)
            elif "/" in who or who.startswith(PERSON):
                partners += self.add_players([who], game, order)
            else:
                raise unknown("partner", who, [PANEL, EACH_OTHER, SELF, PERSON, "BACKEND/MODEL"])
        return partners

    def _teams_of_pair(self, dealer: Dealer, player: str, partner: str, role: str | None) -> Iterator[tuple[str, ...]]:
        roles = dealer.protocol.roles
        for _, team in seatings(roles, player, partner, role, dealer.seatings):
            people = self.plan.people(team)
            if len(people) == 2 and len(roles) > 2:
                raise UsageError(f"two people cannot fill {len(roles)} seats; use --seat")
            playable = one_seat(team, people[0]) if len(people) == 1 else team
            if playable:
                yield playable

    def _add_player(self, player: PlannedPlayer, game: Game) -> str:
        new = player.identity
        if new.kind == "bot" and bot_name(new) not in game.bots:
            raise unknown(f"{game.name} bot", new.model, (f"bot/{name}" for name in game.bots))
        old = self.plan.players.setdefault(new.name, player)
        if (old.identity, old.options) != (new, player.options):
            how = differences(old.identity.facts, new.facts) or "their options differ"
            raise UsageError(f"two players are named {new.name!r} ({how}); give one another with name=")
        return new.name


def make_plan(
    orders: Iterable[Order],
    connector: Connector,
    *,
    command: str | None = None,
    games: Sequence[Game] = (),
    add: Callable[[Planner, Order], None] = Planner.add,
) -> Plan:
    """The plan for some orders. Raises `UsageError` for anything in them that could not be played.

    `add` is for the commands that choose their teams in another way, such as from a recording.
    """
    planner = Planner(connector, command, games)
    for order in orders:
        add(planner, order)
    plan = planner.plan
    plan.validators = {key: dealer.validator(plan.registry) for key, dealer in plan.dealers.items()}
    return plan


def is_panel(game: Game, partners: Iterable[str]) -> bool:
    """Whether a contest's partners are the game's panel, besides any self-play."""
    return bool(game.panel) and set(partners) - {SELF} == {f"bot/{name}" for name in game.panel}


def _bot_specs(game: Game, names: Iterable[str]) -> list[str]:
    if not game.bots:
        raise UsageError(f"{game.name} has no bots; name players with -p and partners with --with")
    return [f"bot/{name}" for name in names]
