"""Letting a player go on under its stored identity, where its options have changed in a way that no reply shows."""

from dataclasses import replace

from pydantic import JsonValue

from ..errors import UsageError
from ..format.identity import PlayerIdentity, without_transport
from ..plan.plan import Plan
from ..providers.completions import reaches
from .progress import Progress

LIMIT = "max_tokens"


def keep_identities(plan: Plan, before: Progress) -> None:
    """Give such players of the plan their stored identities, on which their episodes' ids depend.

    Raises `UsageError` for a new `max_tokens` under which a stored reply would have been another.
    """
    for name, player in plan.players.items():
        stored, new = before.manifest.players.get(name), player.identity
        if stored is None or player.given_identity or _but_for_the_limit(stored.identity) != _but_for_the_limit(new):
            continue
        if stored.current.options.get(LIMIT) != new.options.get(LIMIT):
            _require_same_replies(name, player.options.chosen_limit(), before)
        if stored.identity.id != new.id:
            plan.players[name] = replace(player, identity=stored.identity, given_identity=new)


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
