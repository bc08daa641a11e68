"""Which folder a plan goes into, and whether it fits there: the same settings, rules, players and models."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

from pydantic import JsonValue

from ..engine.replay import mismatch
from ..errors import UsageError, log
from ..files import Location
from ..format.identity import PlayerIdentity, differences, without_transport
from ..format.manifest import Manifest, Origin
from ..frozen import digest
from ..models.completions import reaches
from ..plan.plan import Plan
from ..plan.players import PlannedPlayer
from ..store.folder import Folder
from ..store.manifest_changes import joined_teams
from ..store.progress import Progress
from ..store.writer import Writer, writing
from ..threads import run_blocking

RUNS = Path("runs")

LIMIT = "max_tokens"

PATIENCE = 5
"""Seconds. A server that is down is reported when it is called."""


def destination(plan: Plan, out: Location | None) -> Path:
    """`out`, or else the default folder. Raises `UsageError` for one that holds a retired game."""
    path = default_folder(plan) if out is None else Path(out)
    for protocol in Folder(path).manifest_or_empty().protocols.values():
        release = plan.registry.games.release_for(protocol.game, protocol.version)
        if release:
            raise UsageError(
                f"{path} holds {protocol.versioned}, which is retired; {release} can go on with it. It can still be "
                "read; for new episodes, choose another --out"
            )
    return path


def destination_of_run(plan: Plan, out: Location | None) -> Path:
    """The same; but never one in which an agent without a `version` has finished, since it may have changed since."""
    first = destination(plan, out)
    path, number = first, 1
    while True:
        held = Folder(path).manifest_or_empty()
        agents = [name for name, player in plan.players.items() if player.is_unversioned and name in held.players]
        finished = {record.id for record in Folder(path).records()} if agents else set()
        stale = [name for name in agents if not _has_stopped(name, plan, held, finished)]
        if not stale:
            for name in agents:
                log.warning("%s goes on where it stopped, since its source file is unchanged", name)
            return path
        models = (name for name, player in plan.players.items() if player.makes_calls and not player.agent)
        if out is not None or not held.players.keys().isdisjoint(models):  # whose episodes would be paid for again
            raise UsageError(
                f"{path} holds another {stale[0]}, or episodes that it finished earlier, and nothing can tell whether "
                "it has changed. Choose another --out or name=. To use an agent's episodes again, give it a version="
            )
        number += 1
        path = first.with_name(f"{first.name}-{number}")


def _has_stopped(agent: str, plan: Plan, held: Manifest, finished: set[str]) -> bool:
    """Whether the folder has this agent, from the same source, with unfinished episodes that the plan goes on with."""
    teams = (team for team in held.teams if agent in team.players and team.key in plan.teams)
    is_unfinished = any(held.episode_id(team, *each) not in finished for team in teams for each in team.episodes())
    return is_unfinished and held.players[agent].identity.revision == plan.players[agent].identity.revision


def default_folder(plan: Plan) -> Path:
    """Named for the protocols, so that the same command resumes and other settings start afresh."""
    games = {dealer.game.name for dealer in plan.dealers.values()}
    protocols = sorted(key for key, dealer in plan.dealers.items() if not dealer.protocol.control)
    return RUNS / f"{'-'.join(sorted(games))[:60]}-{digest(protocols)[:6]}"


@contextmanager
def opened(plan: Plan, path: Path) -> Iterator[tuple[Plan, Writer]]:
    """Become the folder's only writer, and get the plan as it fits there. Nothing is written yet."""
    with writing(path) as writer:
        yield fitted(plan, writer.before), writer


def fitted(plan: Plan, before: Progress) -> Plan:
    """The plan with the folder's own players. Raises `UsageError` if it would change a game or a player there."""
    plan = replace(plan, players={name: _as_stored(player, before) for name, player in plan.players.items()})
    _require_same_settings(before.manifest, plan)
    _require_same_turns(plan, before.manifest)
    _require_same_players(before.manifest, plan)
    _require_same_rules(plan, before)
    return plan


def _require_same_settings(manifest: Manifest, plan: Plan) -> None:
    # A suite may hold several protocols of one game, so only one that takes another's place is a change.
    added = [dealer.protocol for key, dealer in plan.dealers.items() if key not in manifest.protocols]
    passed_over = [protocol for key, protocol in manifest.protocols.items() if key not in plan.dealers]
    for new in added:
        for old in passed_over:
            if (old.game, old.source) == (new.game, new.source) and not (old.control or new.control):
                back = "Go back to those" if old.version == new.version else f"Name the game as {old.versioned}"
                raise UsageError(
                    f"the folder holds {old.game} with other settings: now {differences(old.facts, new.facts)}. "
                    f"{back}, or choose another --out"
                )


def _require_same_players(manifest: Manifest, plan: Plan) -> None:
    teams = joined_teams(manifest, plan)
    for name, player in plan.players.items():
        held = manifest.players[name].identity if name in manifest.players else player.identity
        if held.id != player.identity.id:
            how = f"now {differences(held.facts, player.identity.facts)}"
            if player.agent and held.options == player.identity.options:
                how = "its source file or its version has changed"
            raise UsageError(
                f"the folder holds another {name}: {how}. "
                "Go back to that, give this player another name=, or choose another --out"
            )
        if player.identity.kind == "human" and player.connection:
            seen = [(team.protocol, index) for team in teams if name in team.players for index in team.indices]
            if len(set(seen)) < len(seen):
                raise UsageError(f"{name} would see an instance twice; use `coopbench play`, or another human/LABEL")


def _require_same_rules(plan: Plan, before: Progress) -> None:
    """A game that is being written changes without a new version, and its old scores must not join its new ones."""
    for key, dealer in plan.dealers.items():
        for record in before.samples[key]:
            fault = mismatch(dealer, record, bots=True)
            if fault:
                raise UsageError(
                    f"{dealer.game.name} has changed since episode {record.id} was played, or its record has: {fault}. "
                    "Choose another --out, or delete the folder"
                )


def _as_stored(player: PlannedPlayer, before: Progress) -> PlannedPlayer:
    """A player whose options have changed in a way that no reply shows keeps its stored identity, and so its episodes.

    Raises `UsageError` for a new `max_tokens` under which a stored reply would have been another.
    """
    new, stored = player.identity, before.manifest.players.get(player.identity.name)
    if stored is None or _but_for_the_limit(stored.identity) != _but_for_the_limit(new):
        return player
    if stored.current.options.get(LIMIT) != new.options.get(LIMIT):
        _require_same_replies(new.name, player.options.chosen_limit(), before)
    return player if stored.identity.id == new.id else replace(player, identity=stored.identity, given_identity=new)


def _require_same_turns(plan: Plan, manifest: Manifest) -> None:
    """Earlier releases gave a player an instance with every anchor, or in every seat."""
    for new, old in product(plan.contests, manifest.contests):
        is_same_board = (old.protocol, old.role) == (new.protocol, new.role) and set(old.partners) >= set(new.in_turn)
        is_from_then = old.panel is None or (old.in_turn and old.seats_in_turn != new.seats_in_turn)
        if new.in_turn and is_same_board and is_from_then:
            raise UsageError(
                f"in the folder's {manifest.protocols[old.protocol].game}, a player met each instance more than once, "
                "and could remember it. Choose another --out; coopbench at commit b64309d can go on in this one"
            )


def _but_for_the_limit(identity: PlayerIdentity) -> dict[str, JsonValue]:
    return {key: value for key, value in without_transport(identity.facts).items() if key != LIMIT}


def _require_same_replies(name: str, limit: int | None, before: Progress) -> None:
    remedy = "give this player another name=, or choose another --out"
    cuts, longest = before.cut_at[name], before.longest[name]
    if cuts and not (limit and reaches(min(cuts), limit)):
        raise UsageError(
            f"the folder holds replies of {name} that were cut off at {min(cuts):,} tokens, and scored so. "
            f"Go back to that max_tokens, {remedy}"
        )
    if limit and limit < longest:
        raise UsageError(
            f"the folder holds a reply of {name} with {longest:,} tokens, which max_tokens={limit} would have cut "
            f"off. Set it to at least that, {remedy}"
        )


def checked_origins(plan: Plan, manifest: Manifest) -> dict[str, Origin]:
    """Where each model is served from now. Raises `UsageError` for one whose weights are not the folder's."""
    models = {
        name: player for name, player in plan.players.items() if player.backend and player.backend.kind == "model"
    }

    async def ask_all() -> list[Origin]:
        return await asyncio.gather(*map(_origin, models.values()))

    origins = dict(zip(models, run_blocking(ask_all()), strict=True)) if models else {}
    for name, new in origins.items():
        old = manifest.players[name].origin if name in manifest.players else Origin()
        if models[name].is_unversioned:  # so that merged folders never take it for one player
            new = Origin(weights=old.weights or secrets.token_hex(6))
        if old.weights and new.weights and old.weights != new.weights:
            if not models[name].options.any_model:
                raise UsageError(
                    f"{name} is now another model than the one that played in this folder. Give it another name= or "
                    "--out; or add any_model=true to count both as one player"
                )
            log.warning("%s has other weights than when it played in this folder; both count as one player", name)
        if name in manifest.players and new.weights and not old.weights and not models[name].agent:
            log.warning("%s: the folder does not say which weights played, so today's are taken to be those", name)
        if old.address and old.address != new.address:
            log.warning(
                "%s has another base_url than when it played in this folder. If it is another model too, these are "
                "not its scores: give it another name= or --out",
                name,
            )
        origins[name] = Origin(weights=old.weights or new.weights, address=old.address or new.address)
    return origins


async def _origin(player: PlannedPlayer) -> Origin:
    try:
        async with asyncio.timeout(PATIENCE):
            weights = await player.connection.identify() if player.connection else None
    except Exception:  # many servers cannot say, and nothing that they answer here may stop a run
        weights = None
    address = getattr(player.options, "base_url", None)
    # Hashes, since a folder may be published and these can hold paths and hosts.
    return Origin(weights=weights and digest(weights), address=address and digest(address))
