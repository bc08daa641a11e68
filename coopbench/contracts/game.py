"""What a game is: its instances and outcomes, the lines of its story, its partners, and `Game` itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from random import Random
from typing import Any

from pydantic import JsonValue

from ..format.identity import DRAWN
from ..format.manifest import OTHER
from ..format.record import Mark
from ..frozen import Frozen
from .asking import Play, Step
from .metrics import Analysis, Metric
from .screens import Screen
from .settings import Settings

Bot = Callable[[Any, Random], str]
"""From a view and a seeded generator to a reply. It keeps no state: one function plays all seats and episodes."""


@dataclass(frozen=True)
class Line:
    """What came of one move. Nobody sees it while the game lasts, so it may tell secrets of the deal."""

    text: str
    """It follows the seat's name, which is P1 for seat 0: "misplayed the red 4"."""
    turn: int
    """From 1 on. A replay shows the moves of one turn together."""
    _: KW_ONLY
    mark: Mark | None = None
    """By a rule, and only where the game can ground it."""
    lost: bool = False
    """Whether this move lost the game. A replay opens there."""
    table: Callable[[], Screen] | None = None
    """Draws the whole table, when a replay is made. By default it shows the seat's own screen."""


Story = Callable[[Any, Sequence[Step], Any], Iterable[Line]]
"""From an instance, the moves that were played and the outcome to a line for each of those moves."""


def seat_name(seat: int) -> str:
    """What replays call a seat."""
    return f"P{seat + 1}"


class Habits(Frozen):
    """How one partner plays. A record holds them, and no view does."""

    def describe(self) -> str:
        """These habits in plain words, as the player is told them. With this, a game has Told."""
        return ""

    def defining(self) -> JsonValue:
        """What makes it the partner that it is. No two partners that share this are in different splits.

        By default that is every field. Leave out the small ones, or the train split has near copies of the test's.
        """
        return self.model_dump(mode="json")


@dataclass(frozen=True, kw_only=True)
class Population:
    """The partners that are a game's panel. None of its functions may keep state, or use randomness of its own."""

    kinds: Mapping[str, str]
    """Each kind's name, with a few words on how it plays. They take the instances in turn."""
    draw: Callable[[str, Any, Random], Habits]
    """From a kind, the settings and a seeded generator to one partner's habits."""
    partner: Callable[[Any, Any, Random], str]
    """From its habits, a view and a seeded generator to a partner's reply."""
    informed: Callable[[Any, Any, Random], str] | None = None
    """The same for `bot/informed`, which is given its partner's habits and makes the most of them."""


class Prompted(Frozen):
    """A model as one kind of partner."""

    model: str | None = None
    """As after `-p`. Users can name another, with `--panel-model`."""
    system: str | None = None
    """Its system prompt."""


class Instance(Frozen):
    """One deal: all that `play` needs, secrets included."""


class Outcome(Frozen):
    """How an episode ended. Extend it with what the game's metrics need."""

    ending: str
    score: float
    """From 0 to 1."""

    def describe(self) -> str:
        """What a person is told at the end."""
        return f"The game ended: {self.ending.replace('_', ' ')}."


@dataclass(frozen=True, kw_only=True)
class Game:
    """A cooperative game. Neither `deal` nor `play` may use I/O, the clock or randomness of its own."""

    name: str
    summary: str
    """The rules in a sentence or two, as people are told them before they play."""
    roles: Sequence[str] | Callable[[Any], Sequence[str]]
    """The role of each seat, or a function from the settings to them."""
    deal: Callable[[Any, Random], Instance]
    """From the settings and a seeded generator to an instance."""
    play: Callable[[Any], Play[Outcome]]
    """From an instance to its outcome, by way of `ask`, `ask_all` and `non_words`."""
    instance: type[Instance]
    settings: type[Settings] = Settings
    outcome: type[Outcome] = Outcome
    version: int = 1
    """Raise it with any change to what is frozen: rules, dealing, prompts, readers, partners and reference bots.

    Scores are not comparable across it. Summaries, stories, screens, metrics and analyses are free to change.

    Stored runs of an older version still open. To let them go on too, return its `Game` as well: users name it as
    `NAME@VERSION`.
    """
    retired: Mapping[int, str] = field(default_factory=dict)
    """For each older version that is no longer shipped, the last release that can play it, as users should be told."""
    bots: Mapping[str, Bot] = field(default_factory=dict)
    """Functions from a view and a seeded generator to a reply. A game that has any needs `random`."""
    population: Population | None = None
    """The partners of its panel. Without it, they are the anchors."""
    partners: Mapping[str, Prompted] = field(default_factory=dict)
    """Models as its panel, by name, for a game that no bot can play. They take the instances in turn."""
    secrets: Callable[[Any, int], object] | None = None
    """From an instance and a seat to what the seat's partner knows: as text, or as an object whose `str` says it.

    Under the control Told, the seat's `Briefing` has it. So has that of `bot/informed`.
    """
    story: Story | None = None
    """Says what came of each move, and marks the bad ones. Without it, a replay has the moves as they were read."""
    metrics: Sequence[Metric] = ()
    analyses: Sequence[Analysis] = ()
    """The figures on its boards, and its part of the report. They also get the records of its older versions."""
    category: str = OTHER
    """What sort of game it is, such as "adapting" or "word". Overall has a part for each category."""
    out_of: int = 1
    """The points that a score of 1 stands for, where the game has usual ones. Tables across settings give those."""
    has_adaptation: bool = False
    """Whether nothing but adapting beats `bot/routine`. Then boards place each player between it and `bot/adaptive`."""
    episodes: int = 20
    """The default for `--episodes`, which counts instances."""
    temperature: float | None = None
    """Suggested to models; a player's own option overrides it."""
    history: bool = True
    """Whether a seat's calls hold its earlier messages. If not, each view is sent by itself, and must say all."""
    max_moves: Callable[[Any], int | Sequence[int]] | None = None
    """From the settings to the most times that any seat is asked, retries aside; or to that of each seat."""
    stand_in: Bot | None = None
    """Plays about as long as a competent model does, so that costs can be estimated. By default, the first anchor.

    In a game without bots, `check` plays with it too.
    """
    seatings: Callable[[Any], Sequence[Sequence[int]]] | None = None
    """From the settings to the seats that the scored player holds, in each of its teams with a partner.

    `lambda settings: [[0]]` seats it once, among copies of the partner. By default it takes each role in turn.
    """
    references: Mapping[str, str] = field(default_factory=dict)
    """Bots that show what a score with the panel is worth, by name, each with a few words on what it is.

    `routine` should be the best that forms no idea of its partner, and `adaptive` one that does better by watching.
    `random` and `informed` need no entry. They are not among the default players.
    """
    panel_problem: Callable[[Any], str | None] | None = None
    """From the settings to why the panel cannot play them, such as another language; or to None, if it can."""
    instructions: Callable[[Any], str] | None = None
    """From the settings to the rules, in words for the public. Without it, a study shows the summary and a prompt."""
    doubt: Callable[[Any, Any], str | None] | None = None
    """From a view and a legal move to why a person may not mean it, or to None. A study then asks them first."""
    debrief: Callable[[Any, Any, int], Screen] | None = None
    """From a seat's last view, the outcome and the seat to the screen that shows a person how it ended, and why."""

    @property
    def anchors(self) -> tuple[str, ...]:
        """The bots named `anchor-…`, or else all the bots."""
        return tuple(name for name in self.bots if name.startswith("anchor-")) or tuple(self.bots)

    @property
    def panel(self) -> tuple[str, ...]:
        """The kinds of partner, as players, in the order in which they take the instances."""
        if self.partners:
            return tuple(DRAWN + name for name in self.partners)
        if self.population:
            return tuple(DRAWN + kind for kind in self.population.kinds)
        return tuple(f"bot/{name}" for name in self.anchors)

    @property
    def all_references(self) -> dict[str, str]:
        """`references`, between the two that need no entry."""
        floor = {"random": "makes legal moves at random"} if "random" in self.bots else {}
        is_informed = self.population and self.population.informed
        return floor | dict(self.references) | ({"informed": "is told its partner's habits"} if is_informed else {})
