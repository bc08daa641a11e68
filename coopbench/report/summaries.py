"""The results in plain words: the page's first screen, and each player's profile. Every sentence follows by a rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..scoring.boards import Board, Interval, Leaderboard, Overall, OverallStanding, Standing
from .tables import MARK_NAMES
from .wording import board_headings, compared, dollars, overall_heading, real_model, scale, span, what_would_separate

EXACTLY = 1e-9
MOST_NAMED = 3

SLIGHT = 0.02
"""A player is level with a reference that is no further ahead."""


@dataclass(frozen=True)
class Verdict:
    """One of the four: a question, its answer in a few words, and a sentence more."""

    question: str
    short: str
    more: str


def headline(results: Leaderboard) -> tuple[str, Board | Overall] | None:
    """The table that ranks the most models and people, and its heading. Among equals, an overall one."""
    candidates: list[tuple[str, Board | Overall]] = [(overall_heading(each), each) for each in results.overall]
    candidates += zip(board_headings(results.boards), results.boards, strict=True)

    def worth(candidate: tuple[str, Board | Overall]) -> tuple[int, bool]:
        ranked = [player for player in candidate[1].players if player.rank]
        return sum(player.kind != "bot" for player in ranked), bool(ranked)

    return max(candidates, key=worth, default=None)


def answers(table: Board | Overall) -> Iterator[Verdict]:
    """There are none if nobody has a rank."""
    ranked = [player for player in table.players if player.rank]
    rivals = [player for player in ranked if player.kind != "bot"] or ranked
    if not rivals:
        return
    best = rivals[0]
    question = "Who is best?" if best is ranked[0] else "Who is best, bots aside?"
    really = f"That is a name for {best.model}. " if real_model(best) else ""
    tied = [player.name for player in rivals if abs((player.score or 0) - (best.score or 0)) < EXACTLY]
    if len(tied) > 1 and table.differences:
        names = ", ".join(tied[:MOST_NAMED]) + " and others" * (len(tied) > MOST_NAMED)
        yield Verdict(
            question, f"{len(tied)} are tied", f"They score exactly the same, {best.score:.2f} of 1: {names}."
        )
        yield Verdict(
            "How sure is that?", "No leader", "The top score is shared, so nobody is ahead of all the others."
        )
    else:
        scores = f"It scores {best.score:.2f} of 1 (95% interval {span(best.interval)})."
        yield Verdict(question, best.name, really + scores)
        yield _certainty(table, best.name, [player.name for player in ranked if player is not best])
    yield _floor(table)
    yield _cost(table, best)


def _certainty(table: Board | Overall, best: str, others: list[str]) -> Verdict:
    question = "How sure is that?"
    if not others:
        return Verdict(question, "No rival", "Nobody else has a rank here.")
    own = [each for each in table.differences if best in each.players and each.separated is not None]
    if not own:
        return Verdict(question, "Not tested", "These players were not compared on the same tasks.")
    beaten = sum(bool(each.separated) and (each.difference > 0) == (each.players[0] == best) for each in own)
    short = f"Ahead of {beaten} of {len(others)}"
    unsettled = [each for each in own if each.separated is False]
    closest = min(unsettled or own, key=lambda each: abs(each.difference))
    rival = next(name for name in closest.players if name != best)
    if unsettled:
        doubt = f"It is not separated from {rival}: they differ by {abs(closest.difference):.2f}."
        return Verdict(question, short, f"{doubt} {what_would_separate(table, closest)}")
    return Verdict(question, short, f"Its closest rival is {rival}. {compared(table, closest)}")


def _floor(table: Board | Overall) -> Verdict:
    question = "What is the floor?"
    if table.floor is None:
        return Verdict(question, "Not known", "Rank bot/random with the same partners to find it.")
    more = f"That is what random legal moves score with the same partners. {scale(table)}"
    return Verdict(question, f"{table.floor:.2f}", more.strip())


def _cost(table: Board | Overall, best: Standing | OverallStanding) -> Verdict:
    question = "What did it cost?"
    costs = [player.cost for player in table.players if player.kind == "model"]
    known = [cost for cost in costs if cost is not None]
    partners = sum(player.partner_cost or 0 for player in table.players)
    if partners and not known:
        return Verdict(question, dollars(partners), "That is for the partners.")
    if not costs:
        return Verdict(question, "Nothing", "No language model played.")
    if not known:
        return Verdict(question, "Not known", "The models had no prices.")
    more = f"That is for {len(known)} model{'s' * (len(known) > 1)}."
    if partners:
        more += f" It includes {dollars(partners)} for the partners."
    if len(known) < len(costs):
        more += f" Another {len(costs) - len(known)} had no price."
    if len(known) > 1 and best.kind == "model" and best.cost is not None:
        more += f" The best cost {dollars(best.cost)}."
    return Verdict(question, dollars(sum(known) + partners), more)


@dataclass(frozen=True)
class GameProfile:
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
    parts: Sequence[GameProfile]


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
            parts = [GameProfile(each.board.game, each.number, _text(each.board, each.player)) for each in entries]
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
