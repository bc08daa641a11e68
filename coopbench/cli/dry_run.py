"""What `--dry-run` prints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..contracts.metrics import Table
from ..plan.estimate import REASONING, Estimate, total
from ..report.text import Section, plain
from ..report.wording import Cell
from ..running.playing import Run, TeamProgress
from ..text import dollars


def dry_run(run: Run, max_cost: float | None) -> str:
    by_game: defaultdict[str, list[TeamProgress]] = defaultdict(list)
    parts: defaultdict[str, list[Estimate | None]] = defaultdict(list)
    for team in run.teams:
        by_game[team.game].append(team)
        for name, estimate in team.estimates.items():
            parts[name].append(estimate)
    by_player = {name: total(own) for name, own in parts.items()}
    tables = [_games(by_game, has_models=bool(by_player)), *_players(by_player)]
    return plain([Section("Dry run", f"Into {run.folder}.", tables, list(_notes(run, by_player, max_cost)))])


def _games(by_game: Mapping[str, Sequence[TeamProgress]], has_models: bool) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for game, teams in by_game.items():
        counts = len(teams), sum(team.planned for team in teams), sum(team.finished for team in teams)
        calls, given, _, cost = _cells(total(team.estimate for team in teams))
        rows.append((game, *counts, calls, given, cost) if has_models else (game, *counts))
    more = ("Calls", "Tokens in", "Cost") if has_models else ()
    return Table(title="", columns=("Game", "Teams", "Episodes", "Finished", *more), rows=tuple(rows))


def _players(by_player: Mapping[str, Estimate | None]) -> Iterator[Table]:
    if not by_player:
        return
    rows = tuple((name, *_cells(estimate)) for name, estimate in by_player.items())
    yield Table(title="", columns=("Player", "Calls", "Tokens in", "Tokens out", "Cost"), rows=rows)
    unheard = {name: each for name, each in by_player.items() if each and any(each.with_reasoning.values())}
    whole = total(by_player.values())
    if whole and len(unheard) > 1:
        unheard["All players"] = whole
    if unheard:
        yield Table(
            title="The cost if each reply also has so many tokens of reasoning",
            columns=("Player", *(f"{length:,}" for length in REASONING)),
            rows=tuple((name, *map(dollars, each.with_reasoning.values())) for name, each in unheard.items()),
        )


def _cells(estimate: Estimate | None) -> tuple[Cell, Cell, Cell, Cell]:
    if estimate is None:
        return ("unknown",) * 4
    return round(estimate.calls), round(estimate.input_tokens), round(estimate.output_tokens), dollars(estimate.cost)


def _notes(run: Run, by_player: Mapping[str, Estimate | None], max_cost: float | None) -> Iterator[str]:
    known = [team.most_calls for team in run.teams if team.most_calls is not None]
    calls = f"at most {sum(known):,} model calls" + (" besides those unknown" if len(known) < len(run.teams) else "")
    yield f"{len(run.teams)} teams, {sum(team.planned for team in run.teams):,} episodes, {calls}."
    estimate = total(by_player.values())
    if estimate and estimate.calls:
        yield f"Expect about {estimate}."
        if run.spent:
            yield f"That is besides the {dollars(run.spent)} that the folder has cost, which --max-cost counts too."
        if max_cost is not None and estimate.cost and estimate.cost > max_cost - run.spent:
            share = max(0, max_cost - run.spent) / estimate.cost
            yield f"Your --max-cost would pay for about {share:.0%} of it. Raise that, or play less."
        if estimate.with_reasoning:
            yield (
                "A player that has no calls in the folder is taken to answer without reasoning. To price it from its "
                "own replies, run a few episodes first, with --suite quick or a low --episodes."
            )
        else:
            yield "That is priced from the players' own calls in the folder."
