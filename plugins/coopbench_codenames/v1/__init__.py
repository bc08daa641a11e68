"""Version 1, kept for its stored runs. It has a lax rule for clues, the first readers, and two anchors."""

from dataclasses import replace

from coopbench import Game

from . import bots, rules


def version_1(newest: Game) -> Game:
    """The game as it was first released."""
    return replace(
        newest,
        version=1,
        settings=rules.Settings,
        instance=rules.Deal,
        deal=rules.deal,
        play=rules.play,
        bots=bots.BOTS,
        references={},
        panel_problem=None,
    )
