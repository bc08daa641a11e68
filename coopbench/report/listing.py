"""A folder's episodes, one to a line."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import UsageError, unknown
from ..format.identity import PEOPLE, PlayerIdentity, names_game, require_game, team_of
from ..format.manifest import Manifest
from ..format.record import Record
from ..plan.partners import is_drawn
from ..plan.players import PANEL
from ..records.folder import Folder
from .transcripts import why_unfinished

HEADER = f"{'No.':>5}  {'Episode':<17}  {'Game':<10}  Score  {'Ending':<19}  Players"


@dataclass(frozen=True)
class Filters:
    """Which episodes to list. None is any. `people` stands for any person, and `panel` for any drawn partner."""

    game: str | None = None
    player: str | None = None
    partner: str | None = None
    role: str | None = None
    ending: str | None = None

    def require_known(self, manifest: Manifest) -> None:
        """Raise `UsageError` for a name that the folder does not have, since an empty list would not say why."""
        protocols = manifest.protocols.values()
        if self.game:
            require_game(self.game, protocols)
        references = [each.name for about in manifest.about.values() for each in about.references]
        for name in self.player, self.partner:
            if name and name not in (*manifest.players, *references, PEOPLE, PANEL):
                raise unknown("player", name, manifest.players)
        roles = {role for each in protocols for role in each.roles}
        if self.role and self.role not in roles:
            raise unknown("role", self.role, roles)
        if self.role and not (self.player or self.partner):
            raise UsageError("--role is the role of a player; name one with --player")

    def fit(self, record: Record) -> bool:
        """Whether some seat has the player in the role, and another seat has the partner."""
        if not names_game(self.game, record.terms) or self.ending not in (None, record.ending):
            return False
        for seat, role in enumerate(record.terms.roles):
            others = record.team[:seat] + record.team[seat + 1 :]
            has_partner = self.partner is None or any(_is(self.partner, other) for other in others)
            if _is(self.player, record.team[seat]) and self.role in (None, role) and has_partner:
                return True
        return False


def _is(name: str | None, player: PlayerIdentity) -> bool:
    group = PEOPLE if player.kind == "human" else PANEL if is_drawn(player) else None
    return name in (None, player.name, group)


def listing(folder: Folder, manifest: Manifest, filters: Filters) -> Iterator[str]:
    """With filters, the episodes that fit them, the worst first. Without, all of them in the folder's order."""
    filters.require_known(manifest)
    return _everything(folder, manifest) if filters == Filters() else iter(_worst_first(folder, filters))


def _everything(folder: Folder, manifest: Manifest) -> Iterator[str]:
    teams = manifest.teams_by_id()
    begun = {episode: own for episode, own in folder.journal().episodes.items() if team_of(episode) in teams}
    yield HEADER
    for number, record in enumerate(folder.records(), 1):
        begun.pop(record.id, None)
        yield _line(number, record)
    for abandoned in folder.abandoned():
        yield f"{'-':>5}  {abandoned.id:<17}  abandoned: {abandoned.reason}"
    for episode, entries in begun.items():
        yield f"{'-':>5}  {episode:<17}  unfinished: {why_unfinished(entries)}"


def _worst_first(folder: Folder, filters: Filters) -> list[str]:
    found, endings = [], set()
    for number, record in enumerate(folder.records(), 1):
        endings.add(record.ending)
        if filters.fit(record):
            found.append((record.score, number, _line(number, record)))
    if not found and filters.ending and filters.ending not in endings:
        return [f"No episode ended with {filters.ending}. The endings here are: {', '.join(sorted(endings))}."]
    return [HEADER, *(line for _, _, line in sorted(found))] if found else ["No finished episode fits."]


def _line(number: int, record: Record) -> str:
    was_lost = record.score == 0 and any(move.lost for move in record.moves)
    ending = f"{record.ending} (lost)" if was_lost else record.ending
    players = ", ".join(record.players)
    if record.terms.control:
        players += f" ({record.terms.control})"
    return f"{number:>5}  {record.id:<17}  {record.game:<10}  {record.score:.3f}  {ending:<19}  {players}"
