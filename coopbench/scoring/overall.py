"""The mean over games: of every player, for Overall; and of two, as a gate for a release."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from ..errors import UsageError
from ..plan.estimate import total_if_all_known
from ..plan.players import PANEL
from .boards import Board, Comparison, Interval, Overall, OverallReference, OverallStanding, Part, Standing
from .comparisons import UNDECIDED, Comparisons, Contrast, explained, over_baseline
from .intervals import ALPHA, overall_interval, raised
from .notes import on_partial_scores, on_refusals
from .ranking import Ranking


def overall(boards: Mapping[Ranking, Board]) -> Iterator[Overall]:
    """A table for each set of partners that several games share, where the games' panels count as one set.

    A game brings its fullest board. A whole suite keeps a table of its own, whatever other games there are.
    """
    by_partners: defaultdict[tuple[str, ...], dict[str, Ranking]] = defaultdict(dict)
    for ranking in sorted(boards, key=lambda each: (-len(each.ranks), -each.terms.version, each.layout.protocol)):
        board = boards[ranking]
        if _is_evaluation(ranking) and not board.role:
            by_partners[(PANEL,) if board.panel else board.partners].setdefault(board.game, ranking)
    for partners, by_game in by_partners.items():
        games = {by_game[game]: boards[by_game[game]] for game in sorted(by_game)}
        of_suite = {ranking: board for ranking, board in games.items() if board.suite}
        has_more = of_suite and len(of_suite) < len(games) and _suite(list(of_suite))
        for own in (of_suite, games) if has_more else (games,):
            if len(own) > 1 and set.intersection(*(set(ranking.scores) for ranking in own)):
                named = {board.partners for board in own.values()}
                yield _table(named.pop() if len(named) == 1 else partners, own)


def _table(partners: tuple[str, ...], games: Mapping[Ranking, Board]) -> Overall:
    rows: defaultdict[str, dict[str, Standing]] = defaultdict(dict)
    for board in games.values():
        for player in board.players:
            if player.score is not None:
                rows[player.name][board.game] = player
    scores = {name: [ranking.scores[name] for ranking in games] for name in rows if len(rows[name]) == len(games)}
    ranked = [name for name in scores if all(player.rank for player in rows[name].values())]
    order = sorted(scores, key=lambda name: (name not in ranked, -fmean(scores[name]), name))
    comparisons = Comparisons(order, ranked, [ranking.paired for ranking in games])
    order.sort(key=lambda name: name not in comparisons.ranks)
    undecided = [f"{name} has no rank: {UNDECIDED}." for name in sorted(comparisons.undecided)]
    parts: defaultdict[str, list[Ranking]] = defaultdict(list)
    for ranking, board in sorted(games.items(), key=lambda pair: pair[1].category):
        parts[board.category].append(ranking)

    def standing(name: str) -> OverallStanding:
        own = list(rows[name].values())
        score, interval = fmean(scores[name]), _interval(name, games)
        adapted = list(filter(None, (ranking.adaptation(name) for ranking in games)))
        alone = [ranking.alone(name) for ranking in games]
        return OverallStanding(
            **(adapted[0] if len(adapted) == 1 else {}),
            **explained(alone, [ranking.gain_when_told(name) for ranking in games], score, interval),
            name=name,
            kind=own[0].kind,
            model=own[0].model,
            rank=comparisons.ranks.get(name),
            worst_rank=comparisons.worst_ranks.get(name),
            score=score,
            interval=interval,
            games=dict(zip(rows[name], scores[name], strict=True)),
            parts={category: _part(name, rankings) for category, rankings in parts.items()},
            cost=total_if_all_known(player.cost for player in own),
            partner_cost=total_if_all_known(player.partner_cost for player in own),
        )

    boards = games.values()
    return Overall(
        partners=partners,
        panel=all(board.panel for board in boards),
        suite=_suite(list(games)),
        protocols={board.game: board.protocol for board in boards},
        parts={category: tuple(each.terms.game for each in own) for category, own in parts.items()},
        partial=any(board.partial for board in boards),
        players=tuple(map(standing, order)),
        differences=comparisons.differences(),
        references=tuple(_references(list(boards))),
        floor=_mean(board.floor for board in boards),
        best_reference=_mean(board.best_reference for board in boards),
        notes=(
            *on_partial_scores(dict.fromkeys(name for ranking in games for name in ranking.partial), games),
            *on_refusals(order, games),
            *undecided,
            *_notes(rows, [board.game for board in boards]),
        ),
    )


def _interval(name: str, games: Collection[Ranking]) -> Interval:
    slack = fmean(ranking.slack(name) for ranking in games)
    return raised(overall_interval([ranking.values[name] for ranking in games]), slack)


def _part(name: str, games: Sequence[Ranking]) -> Part:
    return Part(
        score=fmean(ranking.scores[name] for ranking in games),
        interval=_interval(name, games),
        **over_baseline([ranking.over_baseline(name) for ranking in games]),
    )


def _suite(games: Sequence[Ranking]) -> str | None:
    first, *others = (ranking.edition() for ranking in games)
    is_whole = first and len(first.instances) == len(games) and all(each == first for each in others)
    return first.title if first and is_whole else None


def _references(boards: Sequence[Board]) -> list[OverallReference]:
    scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for board in boards:
        for reference in board.references:
            scores[reference.name][board.game] = reference.score
    common = {name: games for name, games in scores.items() if len(games) == len(boards)}
    found = (OverallReference(name=name, score=fmean(games.values()), games=games) for name, games in common.items())
    return sorted(found, key=lambda each: -each.score)


def _notes(rows: Mapping[str, Mapping[str, Standing]], games: list[str]) -> Iterator[str]:
    for name, own in rows.items():
        unranked = [game for game, player in own.items() if player.rank is None]
        if len(own) == len(games) and unranked:
            yield f"{name} has no rank here, since it has none in {', '.join(unranked)}."
        elif len(own) < len(games) and any(player.kind != "bot" for player in own.values()):
            yield f"{name} is left out: it has no score in {', '.join(game for game in games if game not in own)}."


def _mean(values: Iterable[float | None]) -> float | None:
    """None if any is."""
    every = list(values)
    return None if None in every else fmean(value or 0 for value in every)


def comparison(rankings: Iterable[Ranking], new: str, old: str, margin: float) -> Comparison:
    """Over the games of the old player. There is no verdict unless both have a rank in each."""
    own = [each for each in rankings if _is_evaluation(each) and {new, old} & each.lacks.keys()]
    shared = [each for each in own if {new, old} <= each.lacks.keys()]
    if not shared:
        raise UsageError(f"{new} and {old} share no board: run both on the same games, settings, seed and partners")

    def worth(ranking: Ranking) -> tuple[bool, int, str, tuple[str, ...]]:
        layout, fewest = ranking.layout, min(len(ranking.values[name]) for name in (new, old))
        return layout.panel and not layout.role, fewest, layout.protocol, layout.partners

    best_of_each_game = {each.terms.game: each for each in sorted(shared, key=worth)}
    games = dict(sorted(best_of_each_game.items()))
    samples = {game: ranking.paired(new, old) for game, ranking in games.items()}
    whole = Contrast.if_all_known(list(samples.values()))
    obstacles = [
        f"{name} has no rank in {game}: {ranking.lacks[name]}."
        for game, ranking in games.items()
        for name in (new, old)
        if ranking.lacks[name]
    ]
    skipped = sorted({each.terms.game for each in own if old in each.lacks} - games.keys())
    obstacles += [f"{new} is on no board of {game} with {old}; run it there, or use --game." for game in skipped]
    testable = None if obstacles else whole
    more = None
    # More instances would bring more refusals.
    if testable and testable.verdict(margin) == "undecided" and not any(testable.slack):
        more = testable.shifted(margin).more_needed(ALPHA)
    left_out = sorted({each.terms.game for each in own} - {*games, *skipped})
    return Comparison(
        new=new,
        old=old,
        margin=margin,
        games={game: Contrast((sample,)).change() for game, sample in samples.items() if sample},
        overall=whole.change() if whole and not skipped else None,
        verdict=testable.verdict(margin) if testable else "undecided",
        more_episodes=more,
        notes=(
            *obstacles,
            *on_partial_scores((new, old), games.values()),
            *on_refusals((new, old), games.values()),
            *(f"{game} is left out, since {old} is on no board of it." for game in left_out),
        ),
    )


def _is_evaluation(ranking: Ranking) -> bool:
    return not ranking.layout.seated and ranking.terms.split == "test" and not ranking.terms.control
