"""From orders to the plan. Every command comes this way, and no folder has a say in it but that of `--recorded`.

With recorded people, a player takes over one role of their episodes, or plays their deals anew with itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches

from ..contracts.game import Game, Prompted
from ..engine.dealer import INFORMED, Dealer, is_drawn, is_of_panel, one_seat, seatings, usual_seatings
from ..errors import UsageError, log, require_known, unknown
from ..format.identity import DRAWN, SELF, differences, names_game
from ..format.manifest import Contest, Manifest, is_in_turn
from ..format.record import Record
from .order import Order, settings_by_game
from .plan import Plan
from .players import EACH_OTHER, PANEL, PERSON, Connector, PlannedPlayer

Paired = tuple[str, tuple[str, ...]]
"""A partner, and one of the teams that a player has with it."""


class Planner:
    """Adds to one plan what orders ask for. `games` are any that a program gave in place of their names."""

    def __init__(self, connector: Connector, command: str | None, games: Sequence[Game]) -> None:
        self.plan = Plan(connector.registry, command)
        self._connector, self._given = connector, {game.name: game for game in games}

    def add(self, order: Order) -> None:
        for dealer in self.add_dealers(order):
            instances = range(order.episodes or dealer.game.episodes)
            if order.seats:
                self.plan.add_team(dealer.protocol.id, self.seated(dealer, order), len(instances))
            else:
                self._add_episodes(*self.add_contest(dealer, order), instances)
            if order.controls:
                self._add_told(dealer, order, instances)

    def add_empty_teams(self, order: Order) -> None:
        """Plan an order's teams with no episodes, for the commands that choose those as they go."""
        for dealer in self.add_dealers(order):
            for _, team in self.add_contest(dealer, order)[1]:
                self.plan.add_team(dealer.protocol.id, team, 0)

    def add_dealers(self, order: Order) -> list[Dealer]:
        """Add a protocol for each of an order's games, and return their dealers."""
        if any("/" in name or "=" in name for name in order.games):
            raise UsageError("give -p before each player, and join its options with commas and no spaces")
        installed = self.plan.registry.games
        games = [self._given.get(name) or installed[name.lower()] for name in order.games] or list(installed)
        settings = zip(games, settings_by_game(games, order), strict=True)
        return [self.add_dealer(Dealer.typed(game, values, order.seed, order.split)) for game, values in settings]

    def add_dealer(self, dealer: Dealer) -> Dealer:
        return self.plan.dealers.setdefault(dealer.protocol.id, dealer)

    def add_players(self, specs: Iterable[str], game: Game, order: Order, ranked: bool = False) -> list[str]:
        """Add players of `game`, and return their names. Under a sweep, a `ranked` model plays with each value."""
        players = (
            player for spec in specs for player in self._connector.players(spec, order.options, order.folder, ranked)
        )
        return [self._add_player(player, game) for player in players]

    def add_ranked(self, game: Game, order: Order, has_references: bool = False) -> list[str]:
        """Add those whom an order ranks. By default they are bots, but for the references.

        Where the anchors are not the panel, they are the only ones: they are there to be compared with.
        On a board without references, `bot/random` is ranked too, as the floor.
        """
        names = game.anchors if game.population else game.bots
        floor = ["random"] if "random" in game.bots and not has_references else []
        bots = [*floor, *(name for name in names if name not in game.all_references)] or list(game.bots)
        specs = order.players or _of_bots(game, [f"bot/{name}" for name in bots])
        return self._none_of_the_panel(self.add_players(specs, game, order, ranked=True))

    def add_contest(self, dealer: Dealer, order: Order) -> tuple[Contest, list[Paired]]:
        """Add an order's players and partners, and ask for their board. Returns that, and the teams that it needs."""
        game, roles = dealer.game, set(dealer.protocol.roles)
        with_panel = PANEL in (order.partners or [PANEL])
        players = self.add_ranked(game, order, has_references=with_panel and not prompted_panel(game, order))
        partners = self._add_partners(players, game, order)
        problem = self._panel_problem(dealer, partners)
        if problem:
            raise UsageError(
                f"the panel of {game.name} cannot play these settings: {problem}. Pair the players with each other "
                "(--with each-other), or with a model that can (--with BACKEND/MODEL)"
            )
        if order.role and order.role not in roles:
            raise unknown(f"{game.name} role", order.role, roles)
        teams: list[Paired] = []
        for player in players:
            for partner in partners:
                if partner == SELF and with_panel and self._is_told(game, [player]):
                    continue
                own = self._teams_of_pair(dealer, player, player if partner == SELF else partner, order.role)
                teams += [(partner, self._with_habits_to_tell(game, team)) for team in own]
        if not teams:
            raise UsageError("a person cannot be their own partner; choose another with --with")
        in_turn = (tuple(prompted_panel(game, order)) or game.panel) if with_panel else ()
        role = order.role if len(roles) > 1 else None
        every_seating = dealer.seatings or usual_seatings(dealer.protocol.roles)
        # Whoever has seen an instance from one seat knows what is hidden from the other.
        seats_in_turn = bool(in_turn) and not role and order.split == "test" and sum(map(bool, every_seating)) > 1
        contest = Contest(
            protocol=dealer.protocol.id,
            players=tuple(dict.fromkeys(players)),
            partners=tuple(sorted(set(partners))),
            role=role,
            seatings=every_seating if seats_in_turn else dealer.seatings,
            seats_in_turn=seats_in_turn,
            panel=bool(in_turn) and not order.panel and is_panel(game, partners),
            in_turn=in_turn,
        )
        self.plan.contests.append(contest)
        return contest, list(dict.fromkeys(teams))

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
        team = self.add_seats(dealer.game, order)
        if any(team.count(person) > 1 for person in self.plan.people(team)):
            raise UsageError("a person can hold one seat only; tell people apart with human/LABEL")
        problem = self._panel_problem(dealer, team)
        if problem:
            log.warning("the anchors of %s cannot play these settings: %s", dealer.game.name, problem)
        return team

    def add_seats(self, game: Game, order: Order) -> tuple[str, ...]:
        team = self._none_of_the_panel(self.add_players(order.seats, game, order))
        return self._with_habits_to_tell(game, tuple(team))

    def _add_told(self, dealer: Dealer, order: Order, instances: range) -> None:
        if order.seats or set(order.partners or [PANEL]) - {SELF} != {PANEL}:
            raise UsageError("Told is about the panel, so it goes without --seat and other partners")
        if self.plan.people(self.plan.contests[-1].players):
            raise UsageError("Told plays each instance again, so it is not for people")
        if not dealer.can_be_told(is_prompted=bool(prompted_panel(dealer.game, order))):
            log.warning("%s has no Told: its partners do not describe themselves", dealer.game.name)
            return
        briefed = self.add_dealer(dealer.under("told"))
        contest, teams = self.add_contest(briefed, order.model_copy(update={"partners": (PANEL,)}))
        self._add_episodes(contest, teams, instances)
        briefed.briefing_for(0, self.plan.identities(teams[0][1]))  # so that it fails before anything is paid

    def _add_episodes(self, contest: Contest, teams: Sequence[Paired], instances: range) -> None:
        """A person who has seen an instance knows its secrets, so people's teams share the instances out.

        They take them in rounds, each of which has one instance for every team with the panel.
        """
        round_size = contest.lanes * len(contest.in_turn) or 1
        lanes = {
            (partner, team): (PANEL, *self.plan.people(team)) if partner in contest.in_turn else team
            for partner, team in teams
            if self.plan.people(team)
        }
        sharing, with_panel = list(dict.fromkeys(lanes.values())), contest.instances(len(instances))
        for partner, team in teams:
            turn = contest.turn_of(partner, team)
            own = [index for index in with_panel if is_in_turn(index, turn)] if turn.step else list(instances)
            if (partner, team) in lanes:
                lane, rounds = sharing.index(lanes[partner, team]), (divmod(index, round_size) for index in own)
                own = [(number * len(sharing) + lane) * round_size + place for number, place in rounds]
            if own:
                self.plan.add_team(contest.protocol, team, len(own) if own[-1] == len(own) - 1 else tuple(own))

    def _none_of_the_panel(self, names: list[str]) -> list[str]:
        for name in names:
            if is_of_panel(self.plan.players[name].identity):
                raise UsageError(f"{name} is a kind of partner, so it goes with --with")
        return names

    def _with_habits_to_tell(self, game: Game, team: tuple[str, ...]) -> tuple[str, ...]:
        if self._is_told(game, team) and not any(map(is_drawn, self.plan.identities(team))):
            raise UsageError(f"{INFORMED} is told the habits of a drawn partner, so it plays only --with panel")
        return team

    def _is_told(self, game: Game, names: Sequence[str]) -> bool:
        return "informed" not in game.bots and any(player.model == INFORMED for player in self.plan.identities(names))

    def _panel_problem(self, dealer: Dealer, names: Sequence[str]) -> str | None:
        """Why the anchors and drawn partners among these players cannot play, if there are any and they cannot."""
        game, models = dealer.game, {self.plan.players[name].identity.model for name in names if name != SELF}
        has_anchors = not models.isdisjoint([*game.panel, *(f"bot/{name}" for name in game.anchors)])
        return game.panel_problem(dealer.settings) if game.panel_problem and has_anchors else None

    def _add_partners(self, players: list[str], game: Game, order: Order) -> list[str]:
        partners: list[str] = []
        is_wanted = any(who == PANEL or who.startswith(DRAWN) for who in order.partners or [PANEL])
        prompted = prompted_panel(game, order) if is_wanted else {}
        for who in order.partners or [PANEL]:
            if who == SELF:
                partners.append(SELF)
            elif who == EACH_OTHER:
                partners += players
            elif who in prompted or (who == PANEL and prompted):
                for name in prompted if who == PANEL else [who]:
                    partners.append(self._add_player(self._connector.partner(name, prompted[name], order.folder), game))
            elif who == PANEL:
                partners += self.add_players(_of_bots(game, game.panel), game, order)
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
        if new.kind == "bot" and new.model not in bots_of(game):
            raise unknown(f"{game.name} bot", new.model, bots_of(game))
        old = self.plan.players.setdefault(new.name, player)
        old_code, new_code = (each.agent and each.agent.function for each in (old, player))
        if (old.identity, old.options, old_code) != (new, player.options, new_code):
            how = differences(old.identity.facts, new.facts) or "their options or their code differ"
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
    """Whether a contest's partners are the game's own bots, besides any self-play. Models differ from run to run."""
    return bool(game.panel) and not game.partners and set(partners) - {SELF} == set(game.panel)


def bots_of(game: Game) -> list[str]:
    """Every player that is part of a game's code."""
    drawn = () if game.partners else game.panel
    return list(dict.fromkeys([*(f"bot/{name}" for name in [*game.bots, *game.all_references]), *drawn]))


def _of_bots(game: Game, specs: Sequence[str]) -> Sequence[str]:
    if not specs:
        partners = "" if game.panel else " and partners with --with"
        raise UsageError(f"{game.name} has no bots; name players with -p{partners}")
    return specs


def prompted_panel(game: Game, order: Order) -> dict[str, Prompted]:
    """By their names as players. There are none where the panel is the game's bots."""
    for name in order.panel.keys() - game.partners.keys():
        if get_close_matches(name, game.partners, cutoff=0.8):
            raise unknown(f"partner of {game.name}", name, game.partners)
    chosen = {**game.partners, **order.panel}
    if order.panel_model and not chosen:
        raise UsageError(f"the panel of {game.name} is bots, so it takes no --panel-model; name a model with --with")
    panel = {}
    for name, partner in chosen.items():
        own = game.partners.get(name, Prompted())
        model = order.panel_model or partner.model or own.model
        if model is None:
            raise UsageError(f"no model plays {DRAWN}{name} of {game.name}; name one with --panel-model")
        panel[DRAWN + name] = Prompted(model=model, system=own.system if partner.system is None else partner.system)
    return panel


def add_recorded(manifest: Manifest, records: Iterable[Record], planner: Planner, order: Order) -> None:
    """Plan the players in place of `order.role`, by default the last, in the episodes of another folder."""
    if order.partners not in ((), (SELF,)) or order.seats or order.settings or order.seed:
        raise UsageError("--recorded fixes the settings and the seed, and --with can only be self; leave those out")
    with_people: defaultdict[tuple[str, str | None], list[Record]] = defaultdict(list)
    anew: defaultdict[tuple[str, str | None], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.index, record.id)):
        if order.games and not any(names_game(name, record.terms) for name in order.games):
            continue
        role = order.role or record.terms.roles[-1]
        require_known(f"{record.game} role", role, set(record.terms.roles))
        if not order.partners and _people_move_first(record, role):
            with_people[record.protocol, role].append(record)
        if not order.role and all(player.kind == "human" for player in record.team):
            anew[record.protocol, None].append(record)
    if not (with_people or anew):
        raise UsageError(
            "the --recorded folder has no episode in which people make all their moves before the --role does, "
            "as a spymaster does before the guesser; and none of people alone, whose deals could be played anew"
        )
    for (protocol, taken), own in (with_people or anew).items():
        dealer = planner.add_dealer(Dealer.stored(manifest.protocols[protocol], planner.plan.registry))
        _take_over(planner.plan, planner.add_ranked(dealer.game, order), taken, own[: order.episodes])


def _take_over(plan: Plan, players: list[str], role: str | None, records: list[Record]) -> None:
    """Each player takes one role, or else every seat. The recorded teams are planned too, to be on the same board."""
    protocol, roles = records[0].protocol, records[0].terms.roles
    indices: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for record in records:
        for identity in record.team:
            plan.players.setdefault(identity.name, PlannedPlayer(identity))
        seats = list(zip(roles, record.players, strict=True))
        new_teams = (tuple(player if role in (None, held) else name for held, name in seats) for player in players)
        for team in record.players, *new_teams:
            plan.recorded.setdefault(((protocol, team), record.index), record)
            indices[team].add(record.index)

    ranked: set[str] = set()
    others: set[str] = set()
    for team, own in indices.items():
        plan.add_team(protocol, team, tuple(sorted(own)))
        for held, name in zip(roles, team, strict=True):
            (ranked if role in (None, held) else others).add(name)
    partners = tuple(sorted(others)) or (SELF,)
    plan.contests.append(Contest(protocol=protocol, players=tuple(sorted(ranked)), partners=partners, role=role))


def _people_move_first(record: Record, role: str) -> bool:
    """Whether the other seats are people who said nothing after the role began, so a new player changes nothing."""
    roles = record.terms.roles
    others = [player for held, player in zip(roles, record.team, strict=True) if held != role]
    if not others or any(player.kind != "human" for player in others):
        return False
    by_role = [roles[move.seat] == role for move in record.moves]
    return any(by_role) and all(by_role[by_role.index(True) :])
