from coopbench_oneclue import GAME

import coopbench
from coopbench.testing import check


def test_the_game_keeps_its_contract() -> None:
    check(GAME)


def test_the_guesser_sees_only_the_clues_that_did_not_cancel() -> None:
    (episode,) = coopbench.deal(GAME)
    for seat, clue in enumerate(["Lamp", "lamp", "ocean"]):
        episode.submit(seat, clue)
    (request,) = episode.pending
    assert "The clues are: ocean." in request.messages[-1]["content"]
