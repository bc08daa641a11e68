"""Each player's name on the boards, where folders may hold different players under one name."""

from collections import defaultdict
from collections.abc import Sequence

from ..format.identity import PEOPLE, differences
from ..format.manifest import Manifest, StoredPlayer
from ..frozen import digest
from ..play.symptoms import is_another_model


def labels(manifests: Sequence[Manifest]) -> tuple[list[dict[str, str]], list[str]]:
    """For each folder, the label of each of its players' names; and a note on each name that needed a suffix."""
    distinct: defaultdict[str, list[StoredPlayer]] = defaultdict(list)
    matches: list[dict[str, StoredPlayer]] = []
    for manifest in manifests:
        matches.append({})
        for name, player in manifest.players.items():
            same = [each for each in distinct[name] if not _difference(each, player)]
            if not same:
                distinct[name].append(player)
            matches[-1][name] = same[0] if same else player

    def label(name: str, player: StoredPlayer) -> str:
        if player.identity.kind == "human":
            return PEOPLE
        if len(distinct[name]) == 1:
            return name
        shares_id = sum(each.identity.id == player.identity.id for each in distinct[name]) > 1
        suffix = digest([player.identity.id, player.origin.weights, player.models]) if shares_id else player.identity.id
        return f"{name}#{suffix[:6]}"

    notes = [
        f"Two players are named {name}. "
        f"For {label(name, other)}, {_difference(first, other)} as for {label(name, first)}."
        for name, (first, *others) in distinct.items()
        for other in others
        if other.identity.kind != "human"
    ]
    return [{name: label(name, player) for name, player in own.items()} for own in matches], notes


def _difference(one: StoredPlayer, other: StoredPlayer) -> str:
    """How two players of one name are known to differ, or nothing."""
    if one.identity.id != other.identity.id:
        return differences(one.identity.facts, other.identity.facts)
    if other.models and all(is_another_model(model, one.models) for model in other.models):
        return f"the model that answered is {', '.join(other.models)}, not {', '.join(one.models)}"
    if one.origin.weights and other.origin.weights and one.origin.weights != other.origin.weights:
        return "the server's weights are not the same"
    return ""
