"""The report's analyses. They load when they are used, since they need numpy."""

from collections.abc import Iterable

from coopbench import Analysis, Embed, Plot, Record, Table


def words(records: Iterable[Record], embed: Embed) -> Iterable[Table | Plot]:
    """Results by pair. If `embed` knows any of the words, also convergence, strategies and single games."""
    from .figures import analyse

    return analyse(records, embed)


ANALYSES = [Analysis(name="words", analyse=words, summary="convergence, strategies and trajectories")]
