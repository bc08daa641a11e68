"""The boards, as `leaderboard` returns them and `--format json` writes them."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from ..contracts.metrics import Plot, Table
from ..format.identity import PlayerKind, Protocol
from ..format.record import MARKS, Mark
from ..frozen import Frozen

Interval = tuple[float, float]
GateVerdict = Literal["no worse", "worse", "undecided"]


class WithPartner(Frozen):
    """One player's score with one partner, over its roles."""

    score: float
    interval: Interval


class Row(Frozen):
    """One player, on a board or in Overall. Null is unknown or not played, which is not zero."""

    name: str
    kind: PlayerKind
    model: str = Field(description="What was asked for, whatever name it was given.")
    rank: int | None = Field(description="One more than the number of players shown to be better.")
    worst_rank: int | None = Field(description="The number of ranked players, less those shown to be worse.")
    score: float | None
    interval: Interval | None
    adaptation: float | None = Field(
        default=None,
        description="In a game where only adapting earns anything, the score on a scale from bot/routine (0) to "
        "bot/adaptive (1), which it can leave. Null on too few instances to tell those two apart.",
    )
    adaptation_interval: Interval | None = None
    self_play: float | None = Field(default=None, description="The score with a copy of itself.")
    self_play_interval: Interval | None = None
    told: float | None = Field(
        default=None,
        description="The score, plus what it gained on the instances where it was told its partner's habits.",
    )
    told_interval: Interval | None = None
    told_gain_interval: Interval | None = Field(default=None, description="That of Told less the score.")
    cost: float | None = Field(description="US dollars, for the episodes of its score.")
    partner_cost: float | None = Field(description="US dollars for the replies of partners that have no row here.")


class OverBaseline(Frozen):
    """The paired difference from `bot/routine`, with the same partners. Null where that is no reference."""

    over_baseline: float | None = Field(default=None, description="On the player's own instances, up to 500.")
    over_baseline_interval: Interval | None = None


class Standing(OverBaseline, Row):
    """One player on one board."""

    reference_scores: dict[str, float] = Field(description="Each reference's score on this player's own instances.")
    roles: dict[str, float | None] = Field(description="The score in each role.")
    partners: dict[str, WithPartner] = Field(description="The score with each partner, or each kind of the panel's.")
    cross_play: float | None
    gap: float | None = Field(description="Self-play less cross-play.")
    gap_interval: Interval | None = Field(description="Null unless both were played on the same instances.")
    metrics: dict[str, float | None]
    marks: dict[Mark, float] = Field(description="The share of its replies with each, in the episodes of its score.")
    baseline_marks: dict[Mark, float] = Field(
        description="The same for bot/routine on the player's first 24 instances, if the game is installed."
    )
    planned: int
    finished: int
    refused: tuple[str, ...] = Field(
        description="The episodes that a provider refused. The score counts them as lost, and the interval as won too."
    )
    forfeit_rate: float | None = Field(description="The share of its score's episodes in which it forfeited.")
    unreadable_rate: float | None = Field(description="The share of its replies that held no legal move.")
    cut_off_rate: float | None = Field(description="The share of its replies that hit the token limit.")
    episodes: int = Field(description="The episodes behind its score, and behind the figures below.")
    replies: int
    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None = Field(description="The part of the output spent on reasoning.")
    cached_tokens: int | None = Field(description="The part of the input read from a cache.")
    models: tuple[str, ...] = Field(description="The models that answered, by their provider's names.")
    other_cost: float | None = Field(description="For the rest: Self, Told, and episodes that its score leaves out.")
    latency: float | None = Field(description="Mean seconds a reply.")
    partner_forfeit_rate: float | None = Field(description="The share of its episodes in which a partner forfeited.")


class TeamScore(Frozen):
    """One team on one board."""

    players: tuple[str, ...] = Field(description="Names, in seat order.")
    planned: int
    finished: int
    score: float | None
    metrics: dict[str, float | None]


class Change(Frozen):
    """One player's score less another's, on the instances that they share."""

    difference: float
    interval: Interval = Field(description="Of this one difference, with no allowance for the number of pairs.")
    instances: int = Field(description="Over several games, those of the game in which they share the fewest.")


class Difference(Change):
    """The first player's score less the second's."""

    players: tuple[str, str]
    separated: bool | None = Field(description="Whether one is shown to be better; null if either has no rank.")
    more_episodes: int | None = Field(
        description="If they are not separated, how much higher --episodes would do it four times in five, were the "
        "difference what it seems. Null if that is over 100,000."
    )


class Reference(Frozen):
    """What a bot scores with the panel. It is no ranked player: it shows what the players' scores are worth."""

    name: str
    summary: str
    score: float
    instances: int = Field(description="How many of the board's instances it played, from the first on.")


class Ranks(Frozen):
    """What a board and Overall both have."""

    partners: tuple[str, ...] = Field(description='Names; or in Overall, "panel" for each game\'s own.')
    panel: bool = Field(description="Whether the partners are the game's panel, or each game's.")
    suite: str | None = Field(description="The suite and its edition, if it has just that suite's instances.")
    partial: bool = Field(description="Whether a score is on only the first instances, since its run has stopped.")
    differences: tuple[Difference, ...]
    floor: float | None = Field(description="The score of bot/random, if it is known.")
    best_reference: float | None = Field(description="The score of the best reference bot, or the mean of each game's.")
    notes: tuple[str, ...]


class Board(Ranks):
    """One protocol and one set of partners."""

    game: str
    summary: str = Field(description="What the game is, if that is known.")
    category: str = Field(description='What sort of game it is, such as "adapting" or "word".')
    out_of: int = Field(description="The points that a score of 1 stands for, such as Hanabi's 25 cards.")
    protocol: str
    terms: Protocol
    kinds: dict[str, str] = Field(description="How each kind of drawn partner plays, by its name.")
    role: str | None = Field(description="The one role that the players took; null is all.")
    seated: bool = Field(description="Whether the teams were seated by hand, and not paired off.")
    players: tuple[Standing, ...]
    teams: tuple[TeamScore, ...]
    references: tuple[Reference, ...] = ()

    @property
    def is_cross_play(self) -> bool:
        """Whether its players are each other's partners."""
        names = {each.name for each in self.players}
        return not (self.seated or self.panel) and len(self.partners) > 1 and set(self.partners) == names


class Part(OverBaseline):
    """One player's mean over the games of one category."""

    score: float
    interval: Interval


class OverallStanding(Row):
    """One player's mean over games. It has a rank if it has one in each, and an Adaptation if just one gives one."""

    score: float
    interval: Interval
    games: dict[str, float]
    parts: dict[str, Part] = Field(description="By category. A word game's baseline knows what no model can know.")


class OverallReference(Frozen):
    """One reference's mean over games, and its score in each."""

    name: str
    score: float
    games: dict[str, float]


class Overall(Ranks):
    """The mean over games, for the players that have a score in all of them."""

    protocols: dict[str, str] = Field(description="By game.")
    parts: dict[str, tuple[str, ...]] = Field(description="The games of each category.")
    players: tuple[OverallStanding, ...]
    references: tuple[OverallReference, ...] = Field(description="Those that every game has.")


class Comparison(Frozen):
    """Whether a new player is worse than an old one by more than a margin."""

    new: str
    old: str
    margin: float
    games: dict[str, Change] = Field(description="The new player's score less the old one's.")
    overall: Change | None = Field(description="The mean over the games; null if one of them has nothing to compare.")
    verdict: GateVerdict
    more_episodes: int | None = Field(
        description="If undecided, how much higher --episodes would decide it four times in five, were the difference "
        "what it seems. Null if that is over 100,000, or if a note gives another reason."
    )
    notes: tuple[str, ...]


class Findings(Frozen):
    """What one analysis found."""

    game: str
    name: str
    protocols: tuple[str, ...]
    tables: tuple[Table, ...]
    plots: tuple[Plot, ...]
    notes: tuple[str, ...]


class Leaderboard(Frozen):
    """The boards of any number of run folders."""

    schema_version: Literal[4] = 4
    boards: tuple[Board, ...]
    overall: tuple[Overall, ...]
    analyses: tuple[Findings, ...]
    notes: tuple[str, ...]

    def rows(self) -> list[dict[str, Any]]:
        """Flat rows, as `pandas.DataFrame` takes them: the players and references of each board, and then of Overall.

        Overall's `game` is "overall", and a reference's `kind` is "reference".
        """
        rows = []
        for board in self.boards:
            where = {"game": board.game, "protocol": board.protocol, "partners": ", ".join(board.partners)}
            shared = where | {"role": board.role, "partial": board.partial}
            rows += [_board_row(shared, player) for player in board.players]
            rows += [shared | _reference_row(each) for each in board.references]
        for overall in self.overall:
            where = {"game": "overall", "protocol": ", ".join(overall.protocols.values())}
            shared = where | {"partners": ", ".join(overall.partners), "role": None, "partial": overall.partial}
            rows += [shared | _overall_row(player) for player in overall.players]
            rows += [shared | _reference_row(each) for each in overall.references]
        return rows


def _board_row(shared: Mapping[str, Any], player: Standing) -> dict[str, Any]:
    nested = {"roles", "partners", "metrics", "marks", "baseline_marks", "reference_scores"}
    row = {**shared, "player": player.name, **_flat(player.model_dump(exclude={"name", *nested}))}
    row |= {f"{mark}_rate": player.marks.get(mark) for mark in MARKS}
    row["models"], row["refused"] = ", ".join(player.models), len(player.refused)
    by_role = {f"score_as_{role}": score for role, score in player.roles.items()}
    for name, value in (by_role | player.metrics).items():
        row[f"metric_{name}" if name in row else name] = value
    return row


def _overall_row(player: OverallStanding) -> dict[str, Any]:
    row = {"player": player.name, **_flat(player.model_dump(exclude={"name", "games", "parts"}))}
    for category, part in player.parts.items():
        row |= {f"{category}_{name}": value for name, value in _flat(part.model_dump()).items()}
    return row


def _reference_row(reference: Reference | OverallReference) -> dict[str, Any]:
    return {"player": reference.name, "kind": "reference", "rank": None, "score": reference.score}


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With each interval as its two ends."""
    flat = {}
    for name, value in fields.items():
        if name.endswith("interval"):
            flat[name.replace("interval", "low")], flat[name.replace("interval", "high")] = value or (None, None)
        else:
            flat[name] = value
    return flat
