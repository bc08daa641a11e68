"""Running the games' own analyses."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..contracts.measures import Analysis, Plot, Table
from ..format.identity import names_game
from ..format.record import Record
from ..frozen import digest
from .boards import Findings
from .tally import Tally, TeamTally
from .vectors import Vectors

MOST_EPISODES = 5_000


@dataclass(frozen=True)
class Sample:
    """The first instances of each team, up to `most` episodes. They are read again at each iteration."""

    tally: Tally
    teams: Sequence[TeamTally]
    most: int

    def __iter__(self) -> Iterator[Record]:
        # Each team's first episode, then each team's second, and so on.
        rounds = zip_longest(*(_places(team) for team in self.teams))
        places = (place for one_round in rounds for place in one_round if place is not None)
        return self.tally.records(islice(places, self.most))

    @property
    def total(self) -> int:
        """How many episodes the teams have, sampled or not."""
        return sum(len(team.indices) for team in self.teams)


def _places(team: TeamTally) -> Iterator[tuple[int, int]]:
    for episode in sorted(range(len(team.indices)), key=team.indices.__getitem__):
        yield team.place(episode)


def _require_sound(found: Sequence[object]) -> None:
    for each in found:
        if not isinstance(each, Table | Plot):
            raise TypeError(f"it gave a {type(each).__name__}, not a Table or a Plot")
        if isinstance(each, Table) and (not each.columns or any(len(row) != len(each.columns) for row in each.rows)):
            raise ValueError(f"each row of the table {each.title!r} must have one cell for each column")


def findings(tally: Tally, analysis: Analysis, vectors: Vectors) -> Iterator[Findings]:
    """What an analysis finds in each protocol of its game. If it fails, that is a note and not an error."""
    groups: defaultdict[str, list[TeamTally]] = defaultdict(list)
    for team in tally.teams.values():
        terms = tally.protocols[team.protocol]
        if names_game(analysis.game, terms) and team.indices and not terms.control:
            shared = {key: fact for key, fact in terms.facts.items() if key not in analysis.across}
            groups[digest(shared)].append(team)
    for teams in groups.values():
        sample, notes = Sample(tally, teams, MOST_EPISODES), []
        vectors.asked.clear()
        try:
            found = list(analysis.analyse(sample, vectors))
            _require_sound(found)
            json.dumps([each.model_dump() for each in found], allow_nan=False)  # or the whole report would fail later
        except Exception as error:
            found, notes = [], [f"The analysis {analysis.name} failed: {type(error).__name__}: {error}"[:600]]
        if found and vectors.asked:
            notes.append(vectors.coverage())
        if sample.total > sample.most:
            notes.append(f"From a sample: {sample.most:,} of {sample.total:,} episodes, each team's first instances.")
        if found or notes:
            yield Findings(
                game=tally.protocols[teams[0].protocol].game,
                name=analysis.name,
                protocols=tuple(dict.fromkeys(team.protocol for team in teams)),
                tables=tuple(each for each in found if isinstance(each, Table)),
                plots=tuple(each for each in found if isinstance(each, Plot)),
                notes=tuple(notes),
            )
