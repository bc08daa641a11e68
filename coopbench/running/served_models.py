"""Asking servers which model they hold, so that a folder's scores are never shown for another."""

import asyncio
import secrets

from ..errors import UsageError, log
from ..format.manifest import Manifest, Origin
from ..frozen import digest
from ..plan.plan import Plan
from ..plan.players import PlannedPlayer
from ..threads import run_blocking

PATIENCE = 5
"""Seconds. A server that is down is reported when it is called."""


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
        if old.weights and new.weights and old.weights != new.weights and not models[name].options.any_model:
            raise UsageError(
                f"{name} is now another model than the one that played in this folder. Give it another name= or "
                "--out; or add any_model=true to count both as one player"
            )
        if old.weights and new.weights and old.weights != new.weights:
            log.warning("%s has other weights than when it played in this folder; both count as one player", name)
        if name in manifest.players and new.weights and not old.weights and not models[name].is_agent:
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
