"""The figures on the board, and the report's analyses. Those load when they are used, since they need numpy."""

from collections.abc import Iterable
from functools import partial

from coopbench import Analysis, Embed, Metric, Plot, Record, Table
from coopbench_vectors import count_unknown

from .rules import Outcome


def ended(ending: str, record: Record) -> bool:
    return record.ending == ending


def rounds_to_win(record: Record) -> int | None:
    return Outcome.model_validate(record.outcome).rounds if record.ending == "matched" else None


def anchor_unknown_rate(record: Record) -> tuple[int, int]:
    """Words that an anchor or a drawn partner did not know, over words said to it. The last pair gets no answer."""
    answered, tables = Outcome.model_validate(record.outcome).words[:-1], {}
    for seat, player in enumerate(record.team):
        if record.partner and player.model.startswith("panel/"):
            tables[seat] = str(record.partner.habits["mind"])
        elif player.model.startswith("bot/anchor-"):
            tables[seat] = "joined" if player.model == "bot/anchor-c" else "minilm"  # mpnet has the words of minilm
    unknown = sum(count_unknown([pair[1 - seat] for pair in answered], table)[0] for seat, table in tables.items())
    return unknown, len(tables) * len(answered)


METRICS = [
    Metric("success_rate", partial(ended, "matched"), summary="games won"),
    Metric("rounds_to_win", rounds_to_win, summary="rounds, over won games only"),
    Metric("repeated_rate", partial(ended, "repeated"), summary="games lost to a repeated word"),
    Metric("not_a_word_rate", partial(ended, "not_a_word"), summary="games lost to a word that does not exist"),
    Metric("out_of_rounds_rate", partial(ended, "out_of_rounds"), summary="games that ran out of rounds"),
    Metric("team_forfeit_rate", partial(ended, "forfeit"), summary="games lost to a forfeit by either player"),
    Metric("anchor_unknown_rate", anchor_unknown_rate, summary="words said to a bot that it did not know"),
]


def words(records: Iterable[Record], embed: Embed) -> Iterable[Table | Plot]:
    from .figures import analyse

    return analyse(records, embed)


ANALYSES = [Analysis(name="words", analyse=words, summary="convergence, strategies and trajectories")]
