"""Each player's name on the boards, where folders may hold different players under one name."""

from collections import defaultdict
from collections.abc import Sequence

from ..format.identity import PEOPLE, differences, without_transport
from ..format.manifest import Manifest, StoredPlayer
from ..frozen import digest
from ..models.agents import PYTHON
from ..models.faults import is_another_model


def labels(manifests: Sequence[Manifest]) -> tuple[list[dict[str, str]], list[str]]:
    """For each folder, the label of each of its players' names; and a note on each name that needed a suffix."""
    groups: defaultdict[str, list[list[StoredPlayer]]] = defaultdict(list)

    def first_alike(name: str, player: StoredPlayer) -> StoredPlayer:
        for group in groups[name]:
            # Against every member, since one of which little is known would match two that differ.
            if not any(_difference(member, player) for member in group):
                group.append(player)
                return group[0]
        groups[name].append([player])
        return player

    matches = [{name: first_alike(name, player) for name, player in each.players.items()} for each in manifests]
    distinct = {name: [group[0] for group in own] for name, own in groups.items()}

    def label(name: str, player: StoredPlayer) -> str:
        if player.identity.kind == "human":
            return PEOPLE
        if len(distinct[name]) == 1:
            return name
        shares_id = sum(each.identity.id == player.identity.id for each in distinct[name]) > 1
        particulars = [player.current.id, player.origin.weights, player.models]
        suffix = digest(particulars) if shares_id else player.identity.id
        return f"{name}#{suffix[:6]}"

    notes = [
        f"Two players are named {name}. For {label(name, other)}, "
        f"{_difference(first, other) or 'the model is not the same'} as for {label(name, first)}."
        for name, (first, *others) in distinct.items()
        for other in others
        if other.identity.kind != "human"
    ]
    return [{name: label(name, player) for name, player in own.items()} for own in matches], notes


def _difference(one: StoredPlayer, other: StoredPlayer) -> str:
    """How two players of one name are known to differ, or nothing."""
    changed = differences(without_transport(one.current.facts), without_transport(other.current.facts))
    if changed:
        return changed
    if other.models and all(is_another_model(model, one.models) for model in other.models):
        return f"the model that answered is {', '.join(other.models)}, not {', '.join(one.models)}"
    if one.origin.weights and other.origin.weights and one.origin.weights != other.origin.weights:
        is_agent = one.identity.model.startswith(f"{PYTHON}/")
        return (
            "an agent without a version= may not be the same" if is_agent else "the server's weights are not the same"
        )
    return ""
