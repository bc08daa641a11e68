"""A leaderboard as headings, tables and notes, which the terminal, Markdown and HTML each lay out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..analysis.boards import Board, Findings, Interval, Leaderboard, Overall, Standing
from ..contracts.measures import Table
from ..format.identity import SELF, Protocol
from ..plan.players import PANEL

Cell = str | int | float | None


@dataclass(frozen=True)
class Section:
    """A heading with its text, tables and notes."""

    heading: str
    text: str
    tables: Sequence[Table]
    notes: Sequence[str] = ()


def sections(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, only the ranks and the headline metrics."""
    yield from (board_section(board, brief) for board in results.boards)
    yield from map(overall_section, results.overall)
    yield from (findings_section(found) for found in results.analyses if found.tables or found.notes)
    if results.notes:
        yield Section("Notes", "", (), results.notes)


def board_section(board: Board, brief: bool = False) -> Section:
    """One board. With `brief`, only its ranks, its headline metrics and what models cost."""
    players = board.players
    standings = _table(
        "",
        {
            "Player": [player.name for player in players],
            "Rank": [player.rank or "-" for player in players],
            "Score": [player.score for player in players],
            "95% interval": [span(player.interval) for player in players],
            "Self": [player.self_play for player in players],
            "Gap": [player.gap for player in players],
            "Episodes": [f"{player.finished}/{player.planned}" for player in players],
        },
    )
    roles = dict.fromkeys(board.terms.roles) if len(set(board.terms.roles)) > 1 else {}
    names = dict.fromkeys(name for player in players for name in player.metrics)
    metrics = _table(
        "Roles and metrics" if roles else "Metrics",
        {
            "Player": [player.name for player in players],
            **{f"as {role}": [player.roles.get(role) for player in players] for role in roles},
            **{name: [player.metrics.get(name) for player in players] for name in names if "." not in name},
        },
    )
    parts = _table(
        "Metrics in parts",
        {
            "Player": [player.name for player in players],
            **{name: [player.metrics.get(name) for player in players] for name in names if "." in name},
        },
    )
    tables = [standings, _references(board), metrics]
    if not brief:
        tables += [parts, _effort(board), team_matrix(board), _differences(board)]
    elif any(player.kind != "bot" for player in players):
        tables.append(_effort(board))
    tables = [table for table in tables if table.rows and len(table.columns) > 1]
    return Section(board_heading(board), in_words(board.terms), tables, board.notes)


def board_heading(board: Board) -> str:
    """The game, and with whom it was played."""
    if board.seated:
        return f"{board.game}: seated teams of {', '.join(board.partners)}"
    role = f" as {board.role}" if board.role else ""
    return f"{board.game}{role} with {_partners(board.partners)}"


def overall_section(overall: Overall) -> Section:
    """The mean over games."""
    players = overall.players
    columns: dict[str, Sequence[Cell]] = {
        "Player": [player.name for player in players],
        "Rank": [player.rank for player in players],
        "Score": [player.score for player in players],
        "95% interval": [span(player.interval) for player in players],
    }
    columns |= {game: [player.games[game] for player in players] for game in overall.protocols}
    protocols = ", ".join(f"{game} {protocol}" for game, protocol in overall.protocols.items())
    text = f"The mean over {protocols}, for the players ranked in all."
    return Section(f"Overall with {_partners(overall.partners)}", text, [_table("", columns)])


def findings_section(found: Findings) -> Section:
    """An analysis's tables. Its plots are for the HTML page alone."""
    return Section(f"{found.game}: {found.name}", f"Protocol {', '.join(found.protocols)}.", found.tables, found.notes)


def in_words(terms: Protocol) -> str:
    """A protocol's id and facts, as a sentence."""
    facts = ", ".join(f"{key} {value}" for key, value in terms.facts.items() if value is not None)
    return f"Protocol {terms.id}: {facts}."


def team_matrix(board: Board) -> Table:
    """Each team's score: as a matrix where two seats tell the teams apart, and else as a list."""
    roles = board.terms.roles
    # A matrix has two axes: the first seat, and the first seat of another role or else the second seat.
    second = next((seat for seat, role in enumerate(roles) if role != roles[0]), min(1, len(roles) - 1))
    scores = {(team.players[0], team.players[second]): team.score for team in board.teams}
    if board.seated or len(scores) < len(board.teams) or len(set(roles)) > 2:
        rows = tuple((", ".join(team.players), team.score, f"{team.finished}/{team.planned}") for team in board.teams)
        return Table(title="Teams", columns=("Seats", "Score", "Episodes"), rows=rows)
    order = [player.name for player in board.players] + list(board.partners)
    down, across = (sorted({pair[axis] for pair in scores}, key=order.index) for axis in (0, 1))
    axes = (roles[0], roles[second]) if roles[0] != roles[second] else ("first seat", "second seat")
    return Table(
        title=f"Team scores: {axes[0]} down, {axes[1]} across",
        columns=(axes[0].capitalize(), *across),
        rows=tuple((row, *(scores.get((row, column)) for column in across)) for row in down),
    )


def _references(board: Board) -> Table:
    return Table(
        title="For reference",
        columns=("Bot", "Score", "What it is"),
        rows=tuple((each.name, each.score, each.summary) for each in board.references),
    )


def _effort(board: Board) -> Table:
    players = board.players
    return _table(
        "Replies and cost",
        {
            "Player": [player.name for player in players],
            "Forfeits": [_percent(player.forfeit_rate) for player in players],
            "Unreadable": [_percent(player.unreadable_rate) for player in players],
            "Cut off": [_percent(player.cut_off_rate) for player in players],
            "Replies": [player.replies for player in players],
            "Tokens in": [player.input_tokens for player in players],
            "Tokens out": [player.output_tokens for player in players],
            "Cached": [player.cached_tokens for player in players],
            "Reasoning": [player.reasoning_tokens for player in players],
            "Answered by": [", ".join(player.models) or None for player in players],
            "Cost": [_cost(player) for player in players],
            "Latency (s)": [player.latency for player in players],
        },
    )


def _cost(player: Standing) -> str | None:
    if player.cost is not None:
        return f"${player.cost:.4f}"
    return "unknown" if player.kind == "model" else None


def _differences(board: Board) -> Table:
    return Table(
        title="Paired differences",
        columns=("Player", "Less", "Difference", "95% interval"),
        rows=tuple((*each.players, f"{each.difference:+.3f}", span(each.interval)) for each in board.differences),
    )


def _table(title: str, columns: Mapping[str, Sequence[Cell]]) -> Table:
    """A table without the columns that have nothing in them."""
    filled = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    return Table(title=title, columns=tuple(filled), rows=tuple(zip(*filled.values(), strict=True)))


def _partners(partners: Sequence[str]) -> str:
    words = {SELF: "itself", PANEL: "each game's panel"}
    return ", ".join(words.get(name, name) for name in partners)


def _percent(rate: float | None) -> str | None:
    return None if rate is None else f"{rate:.1%}"


def span(interval: Interval | None) -> str | None:
    """An interval as people read it."""
    return None if interval is None else f"{interval[0]:.2f} to {interval[1]:.2f}"


def shown(cell: Cell) -> str:
    """A cell as people read it."""
    if isinstance(cell, float):
        return f"{cell:z.3f}" if abs(cell) < 100 else f"{cell:,.1f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "-" if cell is None else cell
