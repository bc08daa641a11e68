"""What `show` prints: an episode as lines of text, and a folder's episodes, one to a line."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..contracts.game import Outcome, seat_name
from ..engine.dealer import is_drawn
from ..errors import UsageError, unknown
from ..format.identity import PEOPLE, PlayerIdentity, names_game, require_game, team_of
from ..format.journal import JournalEntry
from ..format.manifest import Manifest
from ..format.record import Event, Move, Record
from ..format.study import Abandoned
from ..plan.players import PANEL
from ..store.folder import Folder
from ..text import printable
from .wording import protocol_in_words

LONGEST_MOVE = 80

HEADER = f"{'No.':>5}  {'Episode':<17}  {'Game':<10}  Score  {'Ending':<19}  Players"


def transcript(record: Record, systems: Mapping[str, str]) -> Iterator[str]:
    """All that each seat saw, thought and said, what that was read as, and the result. `systems` are by player's id."""
    origin = ", imported" if record.imported else ""
    yield f"Episode {record.id}: {record.game}, instance {record.index}{origin}"
    yield protocol_in_words(record.protocol, record.terms)
    if record.partner:
        yield f"Partner: {record.partner.kind}, {json.dumps(record.partner.habits, ensure_ascii=False)}"
    for player in {player.id: player for player in record.team if player.id in systems}.values():
        yield f"\nThe system prompt of {player.name}:\n{_quoted(systems[player.id])}"
    yield from _events(record.events, record.terms.roles, record.players)
    yield f"\nInstance: {json.dumps(record.instance, ensure_ascii=False)}"
    yield _ending(record)


def moves_only(record: Record) -> Iterator[str]:
    """Who sat where, a line for each reply with its turn and mark, and the result."""
    for seat, (role, player) in enumerate(zip(record.terms.roles, record.players, strict=True)):
        as_role = f", as {role}" if len(set(record.terms.roles)) > 1 else ""
        yield f"{seat_name(seat)} is {player}{as_role}."
    for move in record.moves:
        turn = f"{move.turn:>3}. " if move.turn else ""
        yield f"{turn}{seat_name(move.seat)} {what_happened(move)}{_marked(move)}"
    yield _ending(record)


def what_happened(move: Move) -> str:
    """The game's line for a reply, or the nearest to one that the record has. It follows the seat's name."""
    if move.line:
        return move.line
    if move.status == "ok":
        return f"said: {move.read or textwrap.shorten(move.reply, LONGEST_MOVE)}"
    said = f"“{textwrap.shorten(move.reply, LONGEST_MOVE)}”" if move.reply.strip() else "nothing"
    forfeit = ", and so forfeited" if move.forfeit else ""
    if move.status == "cut_off":
        return f"replied {said}, which was cut off{forfeit}"
    return f"replied {said}, which {'is not allowed' if move.mark == 'rule' else 'is no move'}{forfeit}"


def _marked(move: Move) -> str:
    remarks = ", ".join(filter(None, [move.mark, "lost the game" if move.lost else None]))
    return f"  [{remarks}]" if remarks else ""


def _ending(record: Record) -> str:
    says_no_more = record.result == Outcome(ending=record.ending, score=record.score).describe()
    return f"\nEnding: {record.ending}. Score: {record.score:.3f}. {'' if says_no_more else record.result}".rstrip()


def abandoned_transcript(abandoned: Abandoned, roles: Sequence[str]) -> Iterator[str]:
    yield f"Episode {abandoned.id} was abandoned, and has no score: {abandoned.reason}"
    yield from _events(abandoned.events, roles, abandoned.players)
    yield f"\nHad the rest been forfeited: {json.dumps(abandoned.so_far, ensure_ascii=False)}"


def _events(events: Sequence[Event], roles: Sequence[str], players: Sequence[str]) -> Iterator[str]:
    for event in events:
        if event.kind == "lookup":
            yield f"\nLooked up: {', '.join(event.words)}. Rejected: {', '.join(event.rejected) or 'none'}."
            continue
        turn = f"Turn {event.turn}: " if event.turn else ""
        yield f"\n{turn}{seat_name(event.seat)}, {roles[event.seat]} ({players[event.seat]})"
        prompts = (
            {"was given": event.prompt, "called its model": calls_of(event)} if event.calls else {"saw": event.prompt}
        )
        for label, text in (prompts | {"thought": event.reasoning, "noted": notes_of(event)}).items():
            if text:
                yield f"  {label}:\n{_quoted(text)}"
        fault = event.status.replace("_", " ") + ", forfeit" * event.forfeit
        remark = "" if event.status == "ok" else f" ({fault})"
        yield f"  said{remark}:\n{_quoted(event.reply)}"
        for label, words in ("read as", event.read), ("refused", event.problem):
            if words is not None:
                yield f"  {label}: {words}"
        if event.line or event.mark:
            yield f"  so: {seat_name(event.seat)} {what_happened(event)}{_marked(event)}"


def unfinished_transcript(entries: Sequence[JournalEntry]) -> Iterator[str]:
    yield f"Episode {entries[0].episode} is unfinished: {why_unfinished(entries)}"
    for entry in entries:
        if entry.kind == "reply":
            yield f"{seat_name(entry.seat)} said:\n{_quoted(entry.reply.text)}"


def notes_of(move: Move) -> str:
    if move.notes is None or isinstance(move.notes, str):
        return move.notes or ""
    return json.dumps(move.notes, ensure_ascii=False, indent=1)


def calls_of(move: Move) -> str:
    """All that an agent sent to its model for a move, and what came back."""
    lines, sent = [], None
    for number, call in enumerate(move.calls, 1):
        messages = [f"[{each['role']}] {each['content']}" for each in call.messages]
        lines += [f"Call {number}, with the same messages"] if messages == sent else [f"Call {number}", *messages]
        lines += [f"[its reasoning] {call.reasoning}"] if call.reasoning else []
        lines.append(f"[its reply{', cut off' * call.cut_off}] {call.reply}")
        sent = messages
    return "\n".join(lines)


def why_unfinished(entries: Sequence[JournalEntry]) -> str:
    last = entries[-1]
    return last.reason if last.kind == "stop" else "interrupted"


def _quoted(text: str) -> str:
    return textwrap.indent(printable(text), "    | ", lambda line: True)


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
