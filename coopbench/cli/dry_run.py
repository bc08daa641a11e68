"""What `--dry-run` prints."""

from collections.abc import Iterator

from ..commands.summary import Run
from ..play.estimate import total
from ..text import printable


def dry_run(run: Run) -> Iterator[str]:
    """The teams of a run that was only planned, with what they are likely to use and the most calls they can make."""
    yield f"{'Game':<10}  {'Protocol':<12}  Episodes  Finished    Calls   Tokens in  Most calls  Team\n"
    for team in run.teams:
        likely = (team.estimate.calls, team.estimate.input_tokens) if team.estimate else (None, None)
        counts = zip((team.planned, team.finished, *likely, team.most_calls), (8, 8, 7, 10, 10), strict=True)
        cells = "  ".join(("unknown" if count is None else f"{count:,.0f}").rjust(width) for count, width in counts)
        yield printable(f"{team.game:<10}  {team.protocol}  {cells}  {', '.join(team.players)}\n")
    known = [team.most_calls for team in run.teams if team.most_calls is not None]
    calls = f"at most {sum(known):,} model calls"
    if len(known) < len(run.teams):
        calls += " besides those unknown"
    episodes = sum(team.planned for team in run.teams)
    yield f"\n{len(run.teams)} teams, {episodes:,} episodes, {calls}, into {run.folder}.\n"
    yield "That counts second tries after illegal replies, but not retries after a provider's faults.\n"
    estimate = total(team.estimate for team in run.teams)
    if estimate and estimate.calls:
        yield from _by_game(run)
        yield f"\nExpect about {estimate}.\n"
        yield "That is for a competent model that only answers. Reasoning is extra, and can be many times that.\n"
        yield "A weak model plays longer games. --max-cost sets a limit.\n"


def _by_game(run: Run) -> Iterator[str]:
    """Where the money goes, if there are several games."""
    games = dict.fromkeys(team.game for team in run.teams)
    if len(games) > 1:
        yield "\n"
        for game in games:
            yield printable(f"{game:<10}  {total(team.estimate for team in run.teams if team.game == game)}\n")
