import itertools
import json
from functools import partial

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench import Record, Reply, answer_number
from stock import Told, played, schema, toy

SCHEMA = schema("episode")
REGISTRY = coopbench.Registry()


def test_an_illegal_reply_is_asked_for_again_and_then_forfeits():
    episode = played(toy(), ["lots"])
    assert [message["role"] for message in episode.pending[0].messages] == ["user", "assistant", "user"]
    assert "whole number" in episode.pending[0].messages[-1]["content"]
    episode.submit(0, "101")
    assert (episode.outcome.ending, episode.outcome.score) == ("forfeit", 0)
    assert [(move.status, move.forfeit) for move in episode.record().moves] == [
        ("unreadable", False),
        ("unreadable", True),
    ]


def test_retries_sets_the_number_of_tries():
    assert played(toy(), ["x"], retries=0).done
    assert played(toy(), ["x"], ["x"], ["70"], retries=2).outcome.score == 0.7


def test_a_reply_that_was_cut_off_is_not_read():
    episode = played(toy())
    episode.submit(0, Reply(text="2", cut_off=True))
    episode.submit(0, "25")
    assert [move.status for move in episode.record().moves] == ["cut_off", "ok"]


def test_the_order_in_which_simultaneous_replies_arrive_leaves_no_trace():
    records = set()
    for order in itertools.permutations([(0, "10"), (1, "20"), (2, "30")]):
        (episode,) = coopbench.deal("gbs", settings={"targets": [60]}, registry=REGISTRY)
        for seat, reply in order:
            episode.submit(seat, reply)
        records.add(episode.record().model_dump_json())
    assert len(records) == 1


def test_a_seat_cannot_reply_out_of_turn_and_an_open_episode_has_no_record():
    episode = played("codenames")
    with pytest.raises(ValueError, match="seat 1 is not pending"):
        episode.submit(1, "APPLE")
    with pytest.raises(ValueError, match="not done"):
        episode.record()


def test_an_instance_depends_only_on_the_seed_and_its_number():
    def view(episodes, seed):
        return list(coopbench.deal("codenames", episodes, seed=seed))[-1].pending[0].view

    assert view(8, seed=0) == view([7], seed=0) != view([7], seed=1)


def test_no_two_moves_share_a_seed():
    episodes = coopbench.deal("gbs", 50)
    seeds = [request.seed for episode in episodes for request in episode.pending]
    assert len(set(seeds)) == len(seeds) == 150


@given(
    st.sampled_from(["codenames", "gbs", "wordsync"]),
    st.text(st.characters(exclude_categories=())),
    st.text(st.sampled_from("\ud800\u2028\x00\x1b[25")),
)
def test_any_text_makes_a_valid_record(game, text, reasoning):
    settings = {"gbs": {"games": 1, "max_rounds": 2}, "wordsync": {"validator": "none"}}.get(game)
    (episode,) = coopbench.deal(game, settings=settings, registry=REGISTRY)
    while not episode.done:
        episode.submit(episode.pending[0].seat, Reply(text=text + reasoning, reasoning=reasoning))
    line = episode.record().model_dump_json()
    assert Record.model_validate_json(line) == episode.record()
    jsonschema.Draft202012Validator(SCHEMA).validate(json.loads(line))


def taking_turns(draw):
    for turn in range(4):
        yield from coopbench.ask(
            turn % 2, Told(luck=turn), partial(answer_number, low=0, high=9), lambda seat: Told(luck=-1 - seat)
        )
    return coopbench.Outcome(ending="over", score=1)


def test_without_history_a_call_holds_only_its_own_turn_and_so_does_the_chat_export():
    registry = coopbench.Registry(toy(play=taking_turns, history=False))
    (episode,) = coopbench.deal("toy", registry=registry)
    sent = []
    for reply in "1", "2", "none", "3", "4":
        (request,) = episode.pending
        sent.append([message["content"][:4] for message in request.messages])
        episode.submit(request.seat, reply)
    assert sent == [["0.0"], ["1.0"], ["2.0"], ["2.0", "none", "Your"], ["3.0"]]
    assert (len(episode.messages(0)), len(episode.calls(0))) == (4, 3)

    registry = coopbench.Registry(toy(play=taking_turns, history=False, bots={"random": lambda view, rng: "1"}))
    run = coopbench.run("toy", episodes=1, registry=registry)
    chats = [json.loads(line) for line in coopbench.export(run, format="chat", registry=registry)]
    assert [[message["content"] for message in chat["messages"]] for chat in chats] == [
        [luck, "1"] for luck in ("0.0", "2.0", "1.0", "3.0") * 2
    ]
    assert coopbench.verify(run, registry=registry).ok


def test_a_waiting_seat_has_a_view_that_is_not_recorded():
    episode = played(toy(play=taking_turns), ["1"], ["none"])
    assert (episode.waiting_view(0), episode.waiting_view(1)) == (Told(luck=-1), None)
    for seat in 1, 0, 1:
        episode.submit(seat, "1")
    assert episode.waiting_view(0) is None
    assert not any("-" in move.prompt for move in episode.record().moves)
