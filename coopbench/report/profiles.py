"""Where each player loses its points, in plain words. Every sentence follows from the boards by a rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.boards import Board, Interval, Leaderboard, Overall, Standing
from .columns import MARK_NAMES
from .wording import span

SLIGHT = 0.02
"""A player is level with a reference that is no further ahead."""
LITTLE = 0.15
"""A mark explains little if the episodes without it make up only this share of what a player loses."""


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
        if player.name == name and player.score is not None
    ]
    found.sort(key=lambda each: (each.board.panel, each.player.finished))
    last_of_each_game = {each.board.game: each for each in found}
    return list(last_of_each_game.values())


def _shortfall(board: Board, player: Standing) -> float:
    """Some points are out of anyone's reach, so it counts from the best reference, if there is one."""
    return (board.best_reference or 1) - (player.score or 0)


def _summary(board: Board, player: Standing, games: int) -> str:
    if board.best_reference and _shortfall(board, player) <= SLIGHT:
        where = f"It is at least level with the best reference in {'every game' if games > 1 else board.game}."
    elif games > 1:
        where = f"It loses most in {board.game}, where it {_scores(board, player)}."
    else:
        where = f"In {board.game}, it {_scores(board, player)}."
    if player.weakness:
        name, without = MARK_NAMES[player.weakness.mark], player.weakness.score_without
        if without is not None and without - (player.score or 0) < _shortfall(board, player) * LITTLE:
            return f"{where} What stands out is {name}, but its episodes without any are hardly better, if at all."
        return f"{where} Its main weakness{' there' * (games > 1)} is {name}."
    return f"{where} No kind of mistake stands out." if player.marks else where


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
        weakness = furthest.player.weakness
        cause = f", where its main weakness is {MARK_NAMES[weakness.mark]}" if weakness else ""
        yield f"It trails {leader} most in {furthest.board.game} (by {gap:.2f}){cause}."


def _scores(board: Board, player: Standing) -> str:
    best = next((each for each in board.references if each.score == board.best_reference), None)
    return f"scores {player.score:.2f}" + (f" and {best.name} {best.score:.2f}" if best else "")


def _text(board: Board, player: Standing) -> str:
    remarks = [*_on_marks(player), *_on_partners(player), *_on_controls(board, player)]
    return " ".join([f"It {_scores(board, player)}.", *remarks])


def _on_marks(player: Standing) -> Iterator[str]:
    weakness = player.weakness
    if weakness:
        usual = f", against {weakness.routine_rate:.1%} for bot/routine" if weakness.routine_rate else ""
        name = MARK_NAMES[weakness.mark].capitalize()
        yield f"{name}: {player.marks[weakness.mark]:.1%} of its replies{usual}."
        if weakness.score_without is not None:
            episodes = f"the {weakness.episodes:,} episodes" if weakness.episodes > 1 else "the one episode"
            rest = f"{weakness.score_without:.2f} in the rest"
            yield f"It scores {weakness.score_with:.2f} in {episodes} with any, and {rest}."
    if player.forfeit_rate:
        yield f"It forfeits in {player.forfeit_rate:.0%} of its episodes."


def _on_partners(player: Standing) -> Iterator[str]:
    """Only a difference that the intervals bear out."""
    by_score = sorted(player.partners.items(), key=lambda pair: pair[1].score)
    if by_score:
        (worst, low), (best, high) = by_score[0], by_score[-1]
        if low.interval[1] < high.interval[0]:
            yield f"It does worst with {worst} ({low.score:.2f}), and best with {best} ({high.score:.2f})."


def _on_controls(board: Board, player: Standing) -> Iterator[str]:
    score = player.score or 0
    if player.told == score and player.learns == 0:
        yield "Its score is just the same when it is told its partner's habits, or shown a game of its partner's."
    else:
        yield from _on_briefings(board, player, score)
    alone, interval = player.self_play_interval, player.interval
    if alone and interval and alone[0] > interval[1]:
        yield f"With itself it scores {player.self_play:.2f}, so it has conventions that these partners do not share."


def _on_briefings(board: Board, player: Standing, score: float) -> Iterator[str]:
    if player.told is not None and player.told_gain_interval:
        yield f"Being told its partner's habits {_effect(player.told - score, player.told_gain_interval)}."
        if board.best_reference and player.told_interval and player.told_interval[1] < board.best_reference:
            yield f"Even then it is {board.best_reference - player.told:.2f} below the best reference, which is skill."
    if player.learns is not None and player.learns_interval:
        yield f"Watching this partner play, and not another, {_effect(player.learns, player.learns_interval)}."


def _effect(gain: float, interval: Interval) -> str:
    if gain == 0:
        return "changes nothing"
    if interval[0] <= 0 <= interval[1]:
        return f"makes no clear difference ({gain:+z.2f}; 95% interval {span(interval)})"
    return f"{'gains' if gain > 0 else 'costs'} it {abs(gain):.2f} (95% interval {span(interval)})"
