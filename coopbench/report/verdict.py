"""The report's first screen: who is best, how sure that is, what the floor is, and what it cost."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis.boards import Board, Leaderboard, Overall, OverallStanding, Standing
from .wording import board_headings, dollars, lead, overall_heading, real_model, scale, span, what_would_separate

EXACTLY = 1e-9
MOST_NAMED = 3


@dataclass(frozen=True)
class Answer:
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


def answers(table: Board | Overall) -> Iterator[Answer]:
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
        yield Answer(question, f"{len(tied)} are tied", f"They score exactly the same, {best.score:.2f} of 1: {names}.")
        yield Answer("How sure is that?", "No leader", "The top score is shared, so nobody is ahead of all the others.")
    else:
        scores = f"It scores {best.score:.2f} of 1 (95% interval {span(best.interval)})."
        yield Answer(question, best.name, really + scores)
        yield _certainty(table, best.name, [player.name for player in ranked if player is not best])
    yield _floor(table)
    yield _cost(table, best)


def _certainty(table: Board | Overall, best: str, others: list[str]) -> Answer:
    question = "How sure is that?"
    if not others:
        return Answer(question, "No rival", "Nobody else has a rank here.")
    own = [each for each in table.differences if best in each.players and each.separated is not None]
    if not own:
        return Answer(question, "Not tested", "These players were not compared on the same tasks.")
    beaten = sum(bool(each.separated) and (each.difference > 0) == (each.players[0] == best) for each in own)
    short = f"Ahead of {beaten} of {len(others)}"
    unsettled = [each for each in own if each.separated is False]
    closest = min(unsettled or own, key=lambda each: abs(each.difference))
    rival = next(name for name in closest.players if name != best)
    if unsettled:
        doubt = f"It is not separated from {rival}: they differ by {abs(closest.difference):.2f}."
        return Answer(question, short, f"{doubt} {what_would_separate(table, closest)}")
    detail = f"Its closest rival is {rival}. With the partners that both had, they differ by {lead(closest)}."
    return Answer(question, short, detail)


def _floor(table: Board | Overall) -> Answer:
    question = "What is the floor?"
    if table.floor is None:
        return Answer(question, "Not known", "Rank bot/random with the same partners to find it.")
    more = f"That is what random legal moves score with the same partners. {scale(table)}"
    return Answer(question, f"{table.floor:.2f}", more.strip())


def _cost(table: Board | Overall, best: Standing | OverallStanding) -> Answer:
    question = "What did it cost?"
    costs = [player.cost for player in table.players if player.kind == "model"]
    known = [cost for cost in costs if cost is not None]
    partners = sum(player.partner_cost or 0 for player in table.players)
    if partners and not known:
        return Answer(question, dollars(partners), "That is for the partners.")
    if not costs:
        return Answer(question, "Nothing", "No language model played.")
    if not known:
        return Answer(question, "Not known", "The models had no prices.")
    more = f"That is for {len(known)} model{'s' * (len(known) > 1)}."
    if partners:
        more += f" It includes {dollars(partners)} for the partners."
    if len(known) < len(costs):
        more += f" Another {len(costs) - len(known)} had no price."
    if len(known) > 1 and best.kind == "model" and best.cost is not None:
        more += f" The best cost {dollars(best.cost)}."
    return Answer(question, dollars(sum(known) + partners), more)
