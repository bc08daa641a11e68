"""Where each player loses its points, in plain words. Every sentence follows from the boards by a rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.boards import Board, Interval, Leaderboard, Overall, Standing
from .columns import MARK_NAMES
from .wording import span

SLIGHT = 0.02
"""A player is level with a reference that is no further ahead."""


@dataclass(frozen=True)
class Part:
    """What one board says of a player."""

    game: str
    board: int
    """Its place among the leaderboard's."""
    text: str


@dataclass(frozen=True)
class Profile:
    """The answer in a sentence or two, and then each game, from that in which the player loses most."""

    name: str
    is_bot: bool
    summary: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class _Entry:
    """A player on one board, and that board's place among the leaderboard's."""

    number: int
    board: Board
    player: Standing


def profiles(results: Leaderboard) -> Iterator[Profile]:
    """One for each player that has a score, in the order of the ranks."""
    tables: list[Overall | Board] = [*results.overall, *results.boards]
    for name in dict.fromkeys(player.name for table in tables for player in table.players):
        entries = sorted(_entries(name, results.boards), key=lambda each: -_shortfall(each.board, each.player))
        if entries:
            worst = entries[0]
            parts = [Part(each.board.game, each.number, _text(each.board, each.player)) for each in entries]
            summary = [_summary(worst.board, worst.player, len(entries)), *_on_the_floor(entries)]
            yield Profile(
                name, worst.player.kind == "bot", " ".join([*summary, *_on_the_leader(entries, results)]), parts
            )


def _entries(name: str, boards: Sequence[Board]) -> list[_Entry]:
    """In each game, its board with the panel, or else the one on which it has played the most."""
    found = [
        _Entry(number, board, player)
        for number, board in enumerate(boards)
        for player in board.players
        if player.name == name and player.score is not None and not board.terms.control
    ]
    found.sort(key=lambda each: (each.board.panel, each.player.finished))
    last_of_each_game = {each.board.game: each for each in found}
    return list(last_of_each_game.values())


def _shortfall(board: Board, player: Standing) -> float:
    """Some points are out of anyone's reach, so it counts from the best reference, if there is one."""
    return (board.best_reference or 1) - (player.score or 0)


def _summary(board: Board, player: Standing, games: int) -> str:
    if board.best_reference and _shortfall(board, player) <= SLIGHT:
        return f"It is at least level with the best reference in {'every game' if games > 1 else board.game}."
    if games > 1:
        return f"It loses most in {board.game}, where it {_scores(board, player)}."
    return f"In {board.game}, it {_scores(board, player)}."


def _on_the_floor(entries: Sequence[_Entry]) -> Iterator[str]:
    games = [
        each.board.game
        for each in entries
        if each.board.floor is not None and (each.player.score or 0) <= each.board.floor + SLIGHT
    ]
    if games and entries[0].player.name != "bot/random":
        yield f"It does no better than random play in {', '.join(sorted(games))}."


def _on_the_leader(entries: Sequence[_Entry], results: Leaderboard) -> Iterator[str]:
    """Where a player falls behind the best one, which need not be where both lose most."""
    leader = next((player.name for table in results.overall for player in table.players if player.rank), None)
    behind = [
        (theirs.score - (each.player.score or 0), each)
        for each in entries
        for theirs in each.board.players
        if theirs.name == leader and theirs.score is not None
    ]
    gap, furthest = max(behind, key=lambda pair: pair[0], default=(0, entries[0]))
    if gap > SLIGHT:
        yield f"It trails {leader} most in {furthest.board.game} (by {gap:.2f})."


def _scores(board: Board, player: Standing) -> str:
    best = next((each for each in board.references if each.score == board.best_reference), None)
    return f"scores {player.score:.2f}" + (f" and {best.name} {best.score:.2f}" if best else "")


def _text(board: Board, player: Standing) -> str:
    remarks = [*_on_marks(player), *_on_partners(player), *_on_controls(player)]
    return " ".join([f"It {_scores(board, player)}.", *remarks])


def _on_marks(player: Standing) -> Iterator[str]:
    rates = [f"{MARK_NAMES[mark]} {rate:.1%}" for mark, rate in player.marks.items() if rate]
    if rates:
        yield f"Of its replies: {', '.join(rates)}."
    if player.forfeit_rate:
        yield f"It forfeits in {player.forfeit_rate:.0%} of its episodes."


def _on_partners(player: Standing) -> Iterator[str]:
    """Only a difference that the intervals bear out."""
    by_score = sorted(player.partners.items(), key=lambda pair: pair[1].score)
    if by_score:
        (worst, low), (best, high) = by_score[0], by_score[-1]
        if low.interval[1] < high.interval[0]:
            yield f"It does worst with {worst} ({low.score:.2f}), and best with {best} ({high.score:.2f})."


def _on_controls(player: Standing) -> Iterator[str]:
    if player.told is not None and player.told_gain_interval:
        gain = player.told - (player.score or 0)
        yield f"Being told its partner's habits {_effect(gain, player.told_gain_interval)}."
    alone, interval = player.self_play_interval, player.interval
    if alone and interval and alone[0] > interval[1]:
        yield f"With itself it scores {player.self_play:.2f}, so it has conventions that these partners do not share."


def _effect(gain: float, interval: Interval) -> str:
    if gain == 0:
        return "changes nothing"
    if interval[0] <= 0 <= interval[1]:
        return f"makes no clear difference ({gain:+z.2f}; 95% interval {span(interval)})"
    return f"{'gains' if gain > 0 else 'costs'} it {abs(gain):.2f} (95% interval {span(interval)})"
