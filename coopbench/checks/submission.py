"""Whether a folder is one complete run of a suite, and can stand on a public board beside strangers' folders."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from ..engine.bots import reference_scores
from ..engine.replay import mismatch
from ..errors import UsageError
from ..format.identity import DRAWN, SELF
from ..format.manifest import Contest, Manifest, StoredPlayer
from ..format.record import Record
from ..plan.order import Order
from ..plan.plan import Plan
from ..plan.planner import bots_of, make_plan
from ..plan.players import Connector, checked_name
from ..plan.suites import edition_of, shipped_suites
from ..registry import Registry
from ..scoring.publishing import public_text
from ..store.folder import Folder


def suite_problems(folder: Folder, orders: Sequence[Order], registry: Registry) -> Iterator[str]:
    """How a folder that verifies differs from what the suite asks of its ranked players."""
    manifest, connector = folder.manifest(), Connector(registry)
    ranked = ranked_names(manifest)
    if not ranked:
        yield "it ranks no player"
        return
    stored = {connector.spec_for(each): each for each in (manifest.players[name].identity for name in ranked)}

    def with_players(order: Order) -> Order:
        """The ranked ones, but for bots that the order's games do not have."""
        bots = {name for game in order.games for name in bots_of(registry.games[game.lower()])}
        specs = (spec for spec, each in stored.items() if each.kind != "bot" or each.model in bots or not bots)
        return order.model_copy(update={"players": tuple(specs)})

    try:
        plan = make_plan(map(with_players, orders), connector)
        for name in manifest.players:
            checked_name(name)
    except UsageError as error:
        yield str(error)
        return
    found = [*_player_problems(manifest, plan), *_episode_problems(manifest, plan)]
    if {wasted.player for wasted in folder.waste()} - set(ranked):
        found.append("waste.jsonl names a player that it does not rank")
    editions = [edition_of(name, orders[0].seed, connector) for name in shipped_suites()]
    found += [f"it is a run of {each.title}, or says so" for each in manifest.editions if each not in editions]
    if folder.study_path.exists():
        found.append("it holds a study")
    yield from found or [*_about_problems(manifest, plan), *_partner_problems(folder, plan)]


def ranked_names(manifest: Manifest) -> list[str]:
    return sorted({name for contest in manifest.contests for name in contest.players} & manifest.players.keys())


def name_clashes(folders: Sequence[Folder]) -> Iterator[str]:
    """Two folders' players of one name would share a row, or both be renamed."""
    owners: dict[str, Folder] = {}
    for folder in folders:
        for name in ranked_names(folder.manifest()):
            # A reader would take two names for one if their letters and digits were the same.
            look = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", public_text(name)).casefold()))
            owner = owners.setdefault(look, folder)
            if owner is not folder:
                yield f"{owner.path} and {folder.path} both rank a player named like {name}; give one another name="


def _player_problems(manifest: Manifest, plan: Plan) -> Iterator[str]:
    ranked = ranked_names(manifest)
    for name, player in manifest.players.items():
        identity = player.identity
        could_mislead = not name.isascii() or name.lower().startswith(("bot/", DRAWN))
        if name not in plan.players or identity != plan.players[name].identity or name != identity.name:
            yield f"{name} is not the suite's player of that name"
        elif identity.kind == "human":
            yield f"{name} is a person"
        elif identity.kind == "bot" and (identity.model != name or player != StoredPlayer(identity=identity)):
            yield f"{name} is a bot under another name, or with a model's details"
        elif identity.kind == "model" and name in ranked and could_mislead:
            yield f"{name} could be taken for another player; name it in ASCII, and not bot/… or panel/…"


def _episode_problems(manifest: Manifest, plan: Plan) -> Iterator[str]:
    held = {(team.key, episode) for team in manifest.teams for episode in team.episodes()}
    asked = {(team.key, episode) for team in plan.teams.values() for episode in team.episodes()}
    for key, dealer in plan.dealers.items():
        missing = sum(protocol == key for (protocol, _), _ in asked - held)
        if missing:
            yield f"it lacks {missing:,} episodes of {dealer.game.name}@{dealer.game.version}, protocol {key}"
    further = [team for team, _ in held - asked if not _only_explains(manifest, plan, *team)]
    boards = _boards(each for each in manifest.contests if not _is_control(manifest, plan, each.protocol))
    if further:
        yield f"it has {len(further):,} episodes that are not the suite's, and would change its scores"
    elif held >= asked and boards != _boards(plan.contests):
        yield "it asks for other boards than the suite does"


def _only_explains(manifest: Manifest, plan: Plan, protocol: str, players: Sequence[str]) -> bool:
    """Whether a team's episodes count in no score: it is a player with itself, or is under a control."""
    scored_with_itself = any(each.protocol == protocol and each.partners == (SELF,) for each in plan.contests)
    is_alone = len(set(players)) == 1 and protocol in plan.dealers and not scored_with_itself
    is_a_partner = any(players[0] in each.partners for each in plan.contests)
    return (is_alone and not is_a_partner) or _is_control(manifest, plan, protocol)


def _is_control(manifest: Manifest, plan: Plan, protocol: str) -> bool:
    """Whether a protocol is a control of one of the suite's, and no part of the suite itself."""
    return protocol not in plan.dealers and manifest.protocols[protocol].under(None).id in plan.dealers


def _boards(contests: Iterable[Contest]) -> set[object]:
    """Self-play beside other partners makes no other board."""
    boards: set[object] = set()
    for each in contests:
        partners = tuple(name for name in each.partners if name != SELF)
        board = each.model_copy(update={"players": (), "partners": partners, "panel": None})
        boards.update((name, board) for name in each.players)
    return boards


def _about_problems(manifest: Manifest, plan: Plan) -> Iterator[str]:
    """A board takes from its folders the references that no edition has, so none may bring its own."""
    for key, about in manifest.about.items():
        for stored in about.references:
            contest = next((each for each in plan.contests if each.protocol == key and stored.is_for(each)), None)
            true = reference_scores(plan.dealers[key], contest, stored.scores) if contest else []
            if stored not in (each.model_copy(update={"summary": stored.summary}) for each in true):
                yield f"what run.json says of protocol {key}, or of its references, is not so"
    for contest in manifest.contests:
        board = manifest.protocols[contest.protocol].under(None).id, {SELF, *contest.partners}
        alike = (each for each in plan.contests if (each.protocol, {SELF, *each.partners}) == board)
        if contest.panel not in (None, *(each.panel for each in alike)):
            yield "run.json is wrong about which partners are the panel"


def _partner_problems(folder: Folder, plan: Plan) -> Iterator[str]:
    """Replay alone would accept a partner that was made to play better than it does."""
    for record in folder.records():
        if record.protocol in plan.dealers and not _is_as_played(record, plan):
            yield f"in episode {record.id}, a bot's move or a word's verdict is not what it would have been"


def _is_as_played(record: Record, plan: Plan) -> bool:
    validator, reject = plan.validators[record.protocol] or (None, None)
    lookups = [event for event in record.events if event.kind == "lookup"]
    offline = reject if validator and not validator.remote else None
    if offline and any(set(offline(event.words)) != set(event.rejected) for event in lookups):
        return False
    # The suite's word on who is a bot, and not the record's.
    record = record.model_copy(update={"team": plan.identities(record.players)})
    return mismatch(plan.dealers[record.protocol], record, bots=True) is None
