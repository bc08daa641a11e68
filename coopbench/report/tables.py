"""The tables of a board, which every format shares, and what each of their columns means."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..contracts.metrics import Table
from ..format.identity import SELF, Protocol
from ..format.record import MARKS, Mark
from ..scoring.boards import Board, Difference, Interval, Overall, OverBaseline, Row, Standing
from ..text import dollars
from .wording import ADAPTATION, Cell, company, kinds_in_words, places, span

MARK_MEANINGS: dict[Mark, str] = {
    "format": "no move could be read",
    "rule": "the rules forbid the move",
    "blunder": "bad by what the player could see, whoever the partner is",
    "misread": "the player took its partner to mean something else",
    "unclear": "the partner took the player to mean something else",
}
MEANINGS = {
    **{mark.capitalize(): meaning for mark, meaning in MARK_MEANINGS.items()},
    "Rank": "the places that the data allows, behind all who are shown to be better and ahead of all who are shown "
    "to be worse; ref. is an unranked reference bot",
    "Score": "what its team got, from 0 (nothing) to 1 (the most that the game allows), as a mean over partners and "
    "roles",
    "95% interval": "where the true value is likely to be",
    "Over baseline": "the score less that of bot/routine, a bot that does not adapt, on the same instances, "
    "with its 95% interval",
    "Adaptation": f"the score in a game where only adapting earns anything, with its 95% interval. {ADAPTATION[:-1]}",
    "Self": "the score with a copy of itself",
    "Gap": "Self less Score: what it loses by playing with strangers",
    "Told": "the score when its prompts describe its partner's habits. Told less Score is the cost of not knowing them",
    "Episodes": "finished, of those planned",
    "Forfeits": "episodes in which it ran out of tries at a legal move",
    "Cost": "US dollars for its replies in the episodes of its score",
    "Other cost": "US dollars for its other episodes, such as those of Self and Told",
    "Partners' forfeits": "episodes that a partner forfeited, which cost the player its score too",
    "Partners' cost": "US dollars for the replies of its partners that have no row here",
    "Cut off": "replies that hit the token limit",
    "Replies": "all that it gave, second tries included",
    "Tokens in": "all that it was sent",
    "Tokens out": "all that it wrote, reasoning included",
    "Cached": "the input tokens that were read from a cache",
    "Reasoning": "the output tokens that were spent on hidden reasoning",
    "Latency (s)": "the mean time of a reply",
    "Answered by": "the model's name, as its provider gave it",
    "Part": "one of the cases into which the game splits its metrics",
    "Difference": "the first player's score less the second's, on the same instances",
    "Separated": "whether the difference holds, allowing for the number of pairs compared",
    "More episodes": "how many more instances should separate the two, if the difference is what it seems",
}


def standings(board: Board) -> Table:
    players = board.players
    forfeits = [player.forfeit_rate for player in players]
    partners_forfeits = [player.partner_forfeit_rate for player in players]
    columns: dict[str, list[Cell]] = {
        **_ranks(players),
        "Over baseline": list(map(_over_baseline, players)),
        "Self": [player.self_play for player in players],
        "Gap": [player.gap for player in players],
        "Episodes": [f"{player.finished}/{player.planned}" for player in players],
        "Forfeits": [_percent(rate) if any(forfeits) else None for rate in forfeits],
        "Cost": [_cost(player) for player in players],
        "Partners' forfeits": [_percent(rate) if any(partners_forfeits) else None for rate in partners_forfeits],
        "Partners' cost": _partners_cost(players),
    }
    return _table("", _with_references(columns, {each.name: {"Score": each.score} for each in board.references}))


def overall_standings(overall: Overall) -> Table:
    players = overall.players
    columns = _ranks(players)
    columns |= {"Cost": [_cost(player) for player in players], "Partners' cost": _partners_cost(players)}
    return _table("", _with_references(columns, {each.name: {"Score": each.score} for each in overall.references}))


def by_game(overall: Overall) -> Table:
    columns: dict[str, list[Cell]] = {"Player": [player.name for player in overall.players]}
    columns |= {game: [player.games[game] for player in overall.players] for game in overall.protocols}
    references = {each.name: each.games for each in overall.references}
    return _table("Score in each game", _with_references(columns, references))


def parts(overall: Overall) -> Table:
    """The score in each category of game, if there are several, and how far it is over the baseline."""
    columns: dict[str, list[Cell]] = {}
    for category in overall.parts:
        own, title = [player.parts[category] for player in overall.players], category.capitalize()
        columns[f"{title} games"] = [part.score if len(overall.parts) > 1 else None for part in own]
        columns[f"{title}: over baseline"] = list(map(_over_baseline, own))
    games = " ".join(f"{category.capitalize()} games: {', '.join(own)}." for category, own in overall.parts.items())
    caption = f"{games} Over baseline is {MEANINGS['Over baseline']}."
    return _by_player("By category of game", overall, columns, caption)


def _over_baseline(of: OverBaseline) -> str | None:
    return None if of.over_baseline is None else f"{of.over_baseline:+z.3f} ({span(of.over_baseline_interval)})"


def _with_references(columns: dict[str, list[Cell]], scores: Mapping[str, Mapping[str, Cell]]) -> dict[str, list[Cell]]:
    rows = [{"Player": name, "Rank": "ref.", **own} for name, own in scores.items()]
    return {column: [*cells, *(row.get(column) for row in rows)] for column, cells in columns.items()}


def _partners_cost(players: Sequence[Row]) -> list[Cell]:
    costs = [player.partner_cost for player in players]
    return [dollars(cost) if any(each != 0 for each in costs) else None for cost in costs]


def _ranks(players: Sequence[Row]) -> dict[str, list[Cell]]:
    return {
        "Player": [player.name for player in players],
        "Rank": [places(player) for player in players],
        "Score": [player.score for player in players],
        "95% interval": [span(player.interval) for player in players],
        "Adaptation": [_with_interval(player.adaptation, player.adaptation_interval, 2) for player in players],
    }


def controls(table: Board | Overall) -> Table:
    told = [_with_interval(player.told, player.told_interval) for player in table.players]
    alone = [_with_interval(player.self_play, player.self_play_interval) for player in table.players]
    title = "Score when briefed on the partner (Told) or with itself (Self), and 95% interval"
    return _by_player(title, table, {"Told": told, "Self": alone})


def has_controls(table: Board | Overall) -> bool:
    """Whether anyone has more than Self, which the standings show."""
    return any(player.told is not None for player in table.players)


def details(board: Board) -> list[Table]:
    """Those with a row for each player, which a brief report leaves out."""
    return [_marks(board), _whole_metrics(board), _metric_parts(board), _effort(board)]


def _marks(board: Board) -> Table:
    rates = {mark.capitalize(): [_percent(player.marks.get(mark)) for player in board.players] for mark in MARKS}
    return _by_player("Replies with each error label", board, rates)


def by_partner(board: Board) -> Table:
    """Each player's score with each partner, if there are several."""
    columns: dict[str, list[Cell]] = {}
    for partner in in_order(board, board.partners) if len(board.partners) > 1 else ():
        scores = [player.partners.get(partner) for player in board.players]
        columns[partner] = [each.score if each else None for each in scores]
    return _by_player(f"Score with each partner{' type' * board.panel}", board, columns, kinds_in_words(board))


def pair_scores(board: Board) -> list[list[float | None]]:
    """On a board of cross-play, each player's score with each, itself included, in the order of the rows."""

    def score(player: Standing, partner: str) -> float | None:
        together = player.partners.get(partner)
        return together.score if together else player.self_play if partner == player.name else None

    return [[score(player, partner.name) for partner in board.players] for player in board.players]


def cross_play(board: Board) -> Table:
    """That matrix, and each player's gap. The columns are numbered, since names would not fit."""
    players = board.players if board.is_cross_play else ()
    matrix = pair_scores(board) if players else []
    columns: dict[str, list[Cell]] = {"Player": [f"{number}. {each.name}" for number, each in enumerate(players, 1)]}
    for number, scores in enumerate(zip(*matrix, strict=True), 1):
        columns[str(number)] = [None if score is None else f"{score:.2f}" for score in scores]
    columns["Gap"] = [_with_interval(each.gap, each.gap_interval, 2) for each in players]
    caption = (
        "Each pair's score, from 0 to 1, over both orders of seats. On the diagonal, a player is with a copy of itself."
    )
    if any(columns["Gap"]):
        caption += " Gap is that score less its mean with the others, and its 95% interval."
    return _table("Cross-play", columns, caption)


def by_setting(boards: Sequence[Board]) -> Iterator[Table]:
    """A table for each set of boards that differ in just one setting, such as the number of players."""
    alike: defaultdict[object, list[Board]] = defaultdict(list)
    for board in boards:
        others = {key: value for key, value in board.terms.facts.items() if key not in board.terms.settings}
        alike[board.game, board.partners, board.role, board.seated, str(others)].append(board)
    for first, *rest in alike.values():
        varied = [
            key
            for key, value in first.terms.settings.items()
            if any(each.terms.settings[key] != value for each in rest)
        ]
        if len(varied) == 1:
            yield _across(varied[0], [first, *rest])


def _across(setting: str, boards: Sequence[Board]) -> Table:
    names, out_of = list(dict.fromkeys(player.name for board in boards for player in board.players)), boards[0].out_of
    columns: dict[str, list[Cell]] = {"Player": list(names)}
    for board in boards:
        ranked = {each.name: (each.score, *each.interval) for each in board.players if each.rank and each.interval}
        points = ([out_of * (value or 0) for value in ranked.get(name, ())] for name in names)
        form = "{:.2f} ({:.2f} to {:.2f})" if out_of == 1 else "{:.1f} ({:.1f} to {:.1f})"
        title = f"{setting}={board.terms.brief.settings[setting]}{' (partial)' * board.partial}"
        columns[title] = [form.format(*own) if own else None for own in points]
    caption = f"The mean score out of {out_of}, and its 95% interval. A player that has no rank there has a dash."
    return _table(f"{boards[0].game}{company(boards[0])}, by {setting}", columns, caption)


def in_order(board: Board, partners: Iterable[str]) -> list[str]:
    """Those that are players too come first, the best first."""
    order = [player.name for player in board.players] + list(board.partners)
    return sorted(partners, key=order.index)


def _whole_metrics(board: Board) -> Table:
    """The score in each role, and the game's own figures."""
    roles = dict.fromkeys(board.terms.roles) if len(set(board.terms.roles)) > 1 else {}
    by_role = {f"as {role}": [player.roles.get(role) for player in board.players] for role in roles}
    whole = {name: values for name, values in _metrics(board).items() if "." not in name}
    title = "Scores by role, and the teams' metrics" if roles else "The teams' metrics"
    return _by_player(title, board, by_role | whole)


def _metric_parts(board: Board) -> Table:
    """The metrics that have parts, with a row for each player and part."""
    split = [name.split(".", 1) for name in _metrics(board) if "." in name]
    parts = dict.fromkeys(part for _, part in split)
    rows = [(player, part) for player in board.players for part in parts]
    columns: dict[str, list[Cell]] = {"Player": [player.name for player, _ in rows], "Part": [part for _, part in rows]}
    for metric in dict.fromkeys(metric for metric, _ in split):
        columns[metric] = [player.metrics.get(f"{metric}.{part}") for player, part in rows]
    return _table("Metrics in parts", columns)


def _metrics(board: Board) -> dict[str, list[float | None]]:
    names = dict.fromkeys(name for player in board.players for name in player.metrics)
    return {name: [player.metrics.get(name) for player in board.players] for name in names}


def _effort(board: Board) -> Table:
    """What the players' replies were like, and what they used."""
    players = board.players
    columns: dict[str, Sequence[Cell]] = {
        "Forfeits": [_percent(player.forfeit_rate) for player in players],
        "Cut off": [_percent(player.cut_off_rate) for player in players],
        "Replies": [player.replies for player in players],
        "Tokens in": [player.input_tokens for player in players],
        "Tokens out": [player.output_tokens for player in players],
        "Cached": [player.cached_tokens for player in players],
        "Reasoning": [player.reasoning_tokens for player in players],
        "Cost": [_cost(player) for player in players],
        "Other cost": [dollars(player.other_cost) if player.other_cost else None for player in players],
        "Latency (s)": [player.latency for player in players],
        "Answered by": [", ".join(player.models) or None for player in players],
    }
    return _by_player("Replies and cost", board, columns)


def teams(board: Board) -> Table:
    """Each team's score, where that says more than the players' own: by role and partner, or else as a list."""
    roles = board.terms.roles
    if board.seated or len(roles) > len(set(roles)) > 1 or len(set(roles)) > 2:
        rows = tuple((", ".join(team.players), team.score, f"{team.finished}/{team.planned}") for team in board.teams)
        return Table(title="Teams", columns=("Seats", "Score", "Episodes"), rows=rows)
    if len(set(roles)) == 1 or board.partners == (SELF,):
        return _table("", {})
    scores = {team.players: team.score for team in board.teams}
    if board.is_cross_play:
        names = [player.name for player in board.players]
        matrix = {partner: [scores.get((name, partner)) for name in names] for partner in names}
        return _by_player(f"Team scores: {roles[0]} down, {roles[1]} across", board, matrix)
    held = [(player.name, seat) for player in board.players for seat in (0, 1) if roles[seat] in player.roles]
    columns: dict[str, list[Cell]] = {"Player": [name for name, _ in held], "Role": [roles[seat] for _, seat in held]}
    for partner in in_order(board, board.partners):
        columns[partner] = [scores.get((partner, name) if seat else (name, partner)) for name, seat in held]
    return _table("Team scores", columns)


def differences(pairs: Sequence[Difference]) -> Table:
    verdicts = {True: "yes", False: "no", None: None}
    columns: dict[str, Sequence[Cell]] = {
        "Player": [each.players[0] for each in pairs],
        "Compared with": [each.players[1] for each in pairs],
        "Difference": [f"{each.difference:+z.3f}" for each in pairs],
        "95% interval": [span(each.interval) for each in pairs],
        "Separated": [verdicts[each.separated] for each in pairs],
        "More episodes": [(each.more_episodes or "too many") if each.separated is False else None for each in pairs],
    }
    return _table("Paired differences", columns)


def _by_player(title: str, table: Board | Overall, columns: Mapping[str, Sequence[Cell]], caption: str = "") -> Table:
    return _table(title, {"Player": [player.name for player in table.players], **columns}, caption)


def _table(title: str, columns: Mapping[str, Sequence[Cell]], caption: str = "") -> Table:
    """A table without the columns that have nothing in them. If that leaves only the names, it has no rows."""
    filled = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    rows = tuple(zip(*filled.values(), strict=True)) if len(filled) > 1 else ()
    return Table(title=title, caption=caption, columns=tuple(filled), rows=rows)


def _cost(player: Row) -> str | None:
    return dollars(player.cost) if player.kind == "model" else None


def _with_interval(value: float | None, interval: Interval | None, digits: int = 3) -> str | None:
    return None if value is None else f"{value:z.{digits}f}" + (f" ({span(interval)})" if interval else "")


def _percent(rate: float | None) -> str | None:
    return None if rate is None else f"{rate:.1%}"


def meanings(terms: Protocol, metrics: Mapping[str, str]) -> dict[str, str]:
    """By column, those of every board and those of one game's roles. `metrics` are its metrics' summaries."""
    roles = {f"as {role}": "the score in that role" for role in terms.roles}
    return {name: summary for name, summary in metrics.items() if summary} | roles | MEANINGS
