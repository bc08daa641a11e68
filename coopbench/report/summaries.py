"""The results in plain words: the page's first screen, and each player's profile. Every sentence follows by a rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..engine.bots import RANDOM
from ..format.record import Mark
from ..scoring.boards import Board, Leaderboard, Overall, Row, Standing
from ..scoring.intervals import NOISE
from ..text import dollars
from .wording import ADAPTATION, board_headings, compared, overall_heading, real_model, scale, span

MOST_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    """A question of the first screen, its answer in a few words, and a sentence more."""

    question: str
    short: str
    more: str


def headline(results: Leaderboard) -> tuple[str, Board | Overall] | None:
    """The table with ranks that scores the most models and people, and its heading. Among equals, an overall one."""
    candidates: list[tuple[str, Board | Overall]] = [(overall_heading(each), each) for each in results.overall]
    candidates += zip(board_headings(results.boards), results.boards, strict=True)

    def worth(candidate: tuple[str, Board | Overall]) -> tuple[bool, bool, int, bool]:
        table = candidate[1]
        rivals = [player for player in table.players if player.kind != "bot" and player.score is not None]
        has_ranks = any(player.rank for player in table.players)
        return any(player.rank for player in rivals), has_ranks, len(rivals), isinstance(table, Overall)

    return max(sorted(candidates, key=lambda candidate: candidate[0]), key=worth, default=None)


def answers(table: Board | Overall) -> Iterator[Verdict]:
    """There are none if nobody has a rank."""
    ranked = [player for player in table.players if player.rank]
    rivals = [player for player in ranked if player.kind != "bot"] or ranked
    if not rivals:
        return
    everyone = {player.name for player in rivals}
    leader = next((each for each in rivals if _beaten(table, each) | {each.name} >= everyone), None)
    best = leader or rivals[0]
    question = "Who is best?" if rivals == ranked else "Who is best, bots aside?"
    scores = f"{best.score:.2f} of 1 (95% interval {span(best.interval)})"
    tied = [player.name for player in rivals if abs((player.score or 0) - (best.score or 0)) < NOISE]
    if leader:
        really = f"That is a name for {best.model}. " if real_model(best) else ""
        yield Verdict(question, best.name, f"{really}It scores {scores}.")
    elif len(tied) > 1:
        names = ", ".join(tied[:MOST_NAMED]) + " and others" * (len(tied) > MOST_NAMED)
        yield Verdict(question, "No clear leader", f"{len(tied)} share the highest score, {best.score:.2f}: {names}.")
    else:
        yield Verdict(question, "No clear leader", f"{best.name} has the highest score, {scores}.")
    yield _certainty(table, best, [player for player in ranked if player is not best])
    if best.adaptation is not None:
        more = f"That is the top player's Adaptation (95% interval {span(best.adaptation_interval)}). {ADAPTATION}"
        yield Verdict("Does it adapt?", f"{best.adaptation:z.2f}", more)
    yield _floor(table)
    yield _cost(table)


def completeness(planned: int, finished: int) -> Verdict:
    question = "Is the run complete?"
    if finished >= planned:
        return Verdict(question, "Yes", f"All {planned:,} planned episodes are finished.")
    missing = f"{planned - finished:,} of {planned:,} planned episodes are unfinished."
    return Verdict(question, "No", f"{missing} The notes under each board say whose.")


def _beaten(table: Board | Overall, player: Row) -> set[str]:
    """The players that are shown to be worse."""
    shown = (each for each in table.differences if each.separated)
    better_first = (each.players if each.difference > 0 else each.players[::-1] for each in shown)
    return {worse for better, worse in better_first if better == player.name}


def _certainty(table: Board | Overall, best: Row, others: Sequence[Row]) -> Verdict:
    question = "How sure is that?"
    if not others:
        return Verdict(question, "No rival", "Nobody else has a rank here.")
    own = [each for each in table.differences if best.name in each.players and each.separated is not None]
    if not own:
        return Verdict(question, "Not tested", "These players were not compared on the same tasks.")
    closest = min(own, key=lambda each: (each.separated, abs(each.difference)))
    count = f"{len(_beaten(table, best))} of {len(others)}"
    more = f"The top player is shown to beat {count} others. {compared(table, closest)}"
    return Verdict(question, f"Ahead of {count}", more)


def _floor(table: Board | Overall) -> Verdict:
    question = "What is the floor?"
    if table.floor is None:
        return Verdict(question, "Not known", "Rank bot/random with the same partners to find it.")
    more = f"That is what random legal moves score with the same partners. {scale(table)}"
    return Verdict(question, f"{table.floor:.2f}", more.strip())


def _cost(table: Board | Overall) -> Verdict:
    question = "What did the scores cost?"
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
    return Verdict(question, dollars(sum(known) + partners), more)


@dataclass(frozen=True)
class GameProfile:
    """What one board says of a player. `number` is that board's place among the leaderboard's."""

    number: int
    board: Board
    player: Standing
    score: float

    @property
    def text(self) -> str:
        return " ".join(_sentences(self))

    @property
    def best_reference(self) -> str | None:
        """That which scores most on the player's own instances."""
        scores = self.player.reference_scores
        return max(sorted(scores.keys() - {RANDOM}), key=scores.__getitem__, default=None)

    @property
    def behind(self) -> float | None:
        """Some points are out of anyone's reach, so it counts from the best reference."""
        return self.player.reference_scores[self.best_reference] - self.score if self.best_reference else None


@dataclass(frozen=True)
class Profile:
    """The answer in a sentence or two, and then each game, from that in which the player is furthest behind."""

    name: str
    summary: str
    parts: Sequence[GameProfile]


def profiles(results: Leaderboard) -> Iterator[Profile]:
    """One for each player that has a score, in the order of the ranks. None rests on any other player's play."""
    tables: list[Overall | Board] = [*results.overall, *results.boards]
    for name in dict.fromkeys(player.name for table in tables for player in table.players):
        entries = sorted(_entries(name, results.boards), key=lambda each: (-(each.behind or 0), each.board.game))
        if entries:
            summary = " ".join([_summary(entries), *_on_the_floor(entries), *_on_lost_episodes(entries)])
            yield Profile(name, summary, entries)


def _entries(name: str, boards: Sequence[Board]) -> list[GameProfile]:
    """In each game, its board with the panel, or else the one on which it has played the most."""
    found = [
        GameProfile(number, board, player, player.score)
        for number, board in enumerate(boards)
        for player in board.players
        if player.name == name and player.score is not None and not board.terms.control
    ]
    found.sort(key=lambda each: (each.board.panel, each.player.finished, each.board.protocol, each.board.partners))
    last_of_each_game = {each.board.game: each for each in found}
    return list(last_of_each_game.values())


def _summary(entries: Sequence[GameProfile]) -> str:
    behind = [each for each in entries if (each.behind or 0) > NOISE]
    if behind and len(entries) > 1:
        return f"It is furthest behind the best reference in {behind[0].board.game}, where it {_scores(behind[0])}."
    return " ".join(f"In {each.board.game}, it {_scores(each)}." for each in entries)


def _on_the_floor(entries: Sequence[GameProfile]) -> Iterator[str]:
    games = [each.board.game for each in entries if each.score <= each.player.reference_scores.get(RANDOM, -1)]
    if games and entries[0].player.model != RANDOM:
        yield f"It scores no more than random play in {', '.join(sorted(games))}."


def _on_lost_episodes(entries: Sequence[GameProfile]) -> Iterator[str]:
    rates = {each.board.game: each.player.forfeit_rate for each in entries if each.player.forfeit_rate}
    if rates:
        yield f"Its episodes with a forfeit: {', '.join(f'{rates[game]:.1%} in {game}' for game in sorted(rates))}."
    if refused := sum(len(each.player.refused) for each in entries):
        yield f"These scores count as lost {refused} of its episodes that a provider refused."


def _scores(entry: GameProfile) -> str:
    best = entry.best_reference
    return f"scores {entry.score:.2f}" + (f" and {best} {entry.player.reference_scores[best]:.2f}" if best else "")


def _sentences(entry: GameProfile) -> Iterator[str]:
    player = entry.player
    yield f"It {_scores(entry)}."
    if player.adaptation is not None:
        yield f"Adaptation: {player.adaptation:z.2f} (95% interval {span(player.adaptation_interval)})."
    if player.over_baseline is not None:
        yield f"Over the baseline: {player.over_baseline:+z.3f} (95% interval {span(player.over_baseline_interval)})."
    if player.told is not None:
        yield f"Told less Score: {player.told - entry.score:+z.2f} (95% interval {span(player.told_gain_interval)})."
    if player.self_play is not None and player.gap:
        yield f"With a copy of itself it scores {player.self_play:.2f}."
    yield from _on_marks(player)
    yield from _on_partners(player)


def _on_marks(player: Standing) -> Iterator[str]:
    def beside(mark: Mark) -> str:
        return f" (baseline {player.baseline_marks[mark]:.1%})" if mark in player.baseline_marks else ""

    rates = [f"{mark} {rate:.1%}{beside(mark)}" for mark, rate in player.marks.items() if rate]
    if rates:
        yield f"Error labels on its replies: {', '.join(rates)}."


def _on_partners(player: Standing) -> Iterator[str]:
    """Only a difference that the intervals bear out."""
    by_score = sorted(player.partners.items(), key=lambda pair: (pair[1].score, pair[0]))
    if by_score:
        (worst, low), (best, high) = by_score[0], by_score[-1]
        if low.interval[1] < high.interval[0]:
            yield f"It scores least with {worst} ({low.score:.2f}), and most with {best} ({high.score:.2f})."
