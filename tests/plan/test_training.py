import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import UsageError
from stock import GAMES, LONG_GAMES, ROOT, standing, toy

REGISTRY = coopbench.Registry()


def finished(game, episodes=2, bot="random", **arguments):
    dealt = list(coopbench.deal(game, episodes, registry=REGISTRY, **arguments))
    for episode in dealt:
        while not episode.done:
            request = episode.pending[0]
            assert not episode.players[request.seat].startswith("bot/")
            episode.submit(request.seat, REGISTRY.games[game].bots[bot](request.view, Random(request.seed)))
    return dealt


def test_no_seed_of_a_run_deals_a_training_instance():
    def boards(**arguments):
        dealt = [coopbench.deal("codenames", 20, seed=seed, registry=REGISTRY, **arguments) for seed in range(-5, 20)]
        return {episode.pending[0].view.board for episodes in dealt for episode in episodes}

    train = boards(split="train")
    assert len(train) == 500 and train == boards() and not train & boards(split="test")
    with pytest.raises(UsageError, match="did you mean 'train'"):
        coopbench.deal("codenames", split="training")


@pytest.mark.parametrize("game", GAMES + LONG_GAMES)
def test_episodes_stepped_with_the_panel_verify_and_score_as_in_a_run(game):
    saved = coopbench.save(finished(game, partners="panel", split="test"), "saved")
    assert saved.complete and coopbench.verify(saved).ok
    run = coopbench.run(game, players="bot/random", episodes=2, out="run")
    (board,) = coopbench.leaderboard(saved, run).boards
    policy, bot = standing(board, "policy"), standing(board, "bot/random")
    assert (policy.rank, policy.score, policy.planned) == (1, bot.score, bot.planned)


def test_training_episodes_verify_but_never_share_a_board_with_a_run():
    arguments = {"partners": "bot/anchor-a", "role": "guesser"}
    saved = coopbench.save(finished("codenames", [3, 7], split="train", **arguments), "saved")
    assert coopbench.verify(saved).ok and [record.index for record in coopbench.load(saved)] == [3, 7]
    run = coopbench.run("codenames", players="bot/random", episodes=2, out="run", **arguments)
    train, test = coopbench.leaderboard(saved, run).boards
    assert (len(train.players), len(test.players)) == (1, 1)
    assert "codenames (split train)" in coopbench.render(saved) and "no evaluation" in " ".join(train.notes)
    with pytest.raises(UsageError, match="split is train"):
        coopbench.save(finished("codenames", split="train"), "run")


def test_saving_adds_to_a_folder_keeps_what_is_unfinished_and_refuses_one_try_played_twice():
    done, (begun,) = finished("codenames"), coopbench.deal("codenames", [2])
    assert not coopbench.save([*done, begun], "out").complete
    assert coopbench.leaderboard("out").boards[0].partial
    assert coopbench.save(finished("codenames", 3), "out").complete and coopbench.verify("out").ok
    before = list(coopbench.load("out"))
    with pytest.raises(UsageError, match="played try 0 of instance 0 twice"):
        coopbench.save(finished("codenames", 4, bot="expert"), "out")
    assert list(coopbench.load("out")) == before and coopbench.verify("out").ok


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"partners": "openai/gpt-4o"}, "cannot be a partner"),
        ({"partners": "panel", "role": "spy"}, "spymaster"),
        ({"partners": "panel", "player": "panel/minilm"}, "is a kind of partner"),
    ],
)
def test_bad_partners_are_refused(arguments, message):
    with pytest.raises(UsageError, match=message):
        coopbench.deal("codenames", **arguments)


def test_numpy_indices_and_edited_messages_leave_the_records_sound():
    episodes = list(coopbench.deal("gbs", np.arange(2), settings={"games": 1}))
    for episode in episodes:
        while not episode.done:
            request = episode.pending[0]
            request.messages[-1]["content"] += " Think."
            episode.submit(request.seat, "25")
    assert coopbench.verify(coopbench.save(episodes, "out")).ok


def sampled(episode, game, most=10_000):
    """Play on as a sampler does that obeys the seed. One reply in eight has no move in it."""
    for _ in range(most):
        if episode.done:
            break
        request = episode.pending[0]
        rng = Random(request.seed)
        move = "no idea, sorry" if rng.random() < 1 / 8 else REGISTRY.games[game].bots["random"](request.view, rng)
        episode.submit(request.seat, f"<think>{request.seed}</think>\n{move}")
    return episode


@pytest.mark.parametrize("game", ["gbs", "hanabi", "codenames"])
def test_eight_tries_at_one_instance_differ_are_saved_and_verify(game):
    role = "guesser" if game == "codenames" else None
    dealt = list(coopbench.deal(game, [7] * 8, partners="panel", role=role, registry=REGISTRY))
    tries = [episode for episode in dealt if episode.players == dealt[0].players]
    assert [episode.rollout for episode in tries] == list(range(8))
    assert len({episode.pending[0].messages[0]["content"] for episode in tries}) == 1
    records = [sampled(episode, game).record() for episode in tries]
    assert len({record.id for record in records}) == len({record.checksum for record in records}) == 8
    coopbench.save(tries[5:], "out")
    assert coopbench.verify("out").ok
    saved = coopbench.save(tries[:6], "out")
    found = coopbench.verify(saved)
    assert saved.complete and (found.problems, found.replayed) == ([], 8)
    (player,) = coopbench.leaderboard(saved).boards[0].players
    assert (player.finished, player.planned) == (8, 8)
    assert player.score == pytest.approx(np.mean([record.score for record in records]))
    assert records[3].id in "\n".join(coopbench.show(saved, records[3].id))


def test_a_try_that_is_not_finished_shows_as_such():
    first, second = coopbench.deal("gbs", [0, 0], partners="panel", registry=REGISTRY)
    saved = coopbench.save([sampled(first, "gbs"), second], "out")
    assert not saved.complete and coopbench.verify(saved).unfinished == 1


@settings(max_examples=40, deadline=None)
@given(
    game=st.sampled_from([*GAMES, *LONG_GAMES, "assign", "concierge"]),
    partners=st.sampled_from(["self", "panel"]),
    index=st.integers(0, 50),
    moves=st.integers(0, 12),
    copier=st.sampled_from([copy.copy, copy.deepcopy, lambda episode: pickle.loads(pickle.dumps(episode))]),
)
def test_a_copy_made_at_any_turn_ends_as_the_original_does(game, partners, index, moves, copier):
    original = sampled(next(coopbench.deal(game, [index], partners=partners, registry=REGISTRY)), game, moves)
    twin, calls = copier(original), original.calls()
    assert twin.calls() == calls
    ended = sampled(twin, game).record()
    assert original.calls() == calls
    assert sampled(original, game).record() == ended


def test_a_branch_has_its_own_id_and_seeds_and_is_saved_beside_its_trunk():
    trunk = sampled(next(coopbench.deal("gbs", partners="panel", registry=REGISTRY)), "gbs", 3)
    branch = trunk.copy(rollout=5)
    assert branch.calls() == trunk.calls() and branch.pending[0].seed != trunk.pending[0].seed
    saved = coopbench.save([sampled(trunk, "gbs"), sampled(branch, "gbs")], "out")
    assert coopbench.verify(saved).replayed == 2 and coopbench.verify(saved).ok


def test_a_pickle_of_a_strangers_game_with_a_class_as_partner_goes_on_in_another_process():
    class Counter:
        said = 10

        def __call__(self, request):
            self.said += 1
            return str(self.said)

    (episode,) = coopbench.deal("gbs", partners=Counter, settings={"targets": [100]})
    episode.submit(0, "1")
    Path("episodes.pickle").write_bytes(pickle.dumps([episode, next(coopbench.deal(toy()))]))
    code = f"""if True:
        import pickle, sys
        sys.path.append({str(ROOT / "tests")!r})
        for episode in pickle.load(open("episodes.pickle", "rb")):
            while not episode.done:
                episode.submit(episode.pending[0].seat, "40")
            print(episode.record().model_dump_json())"""
    there = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout.splitlines()
    while not episode.done:
        episode.submit(0, "40")
    assert json.loads(there[0]) == episode.record().model_dump(mode="json")
    assert [call.reply for call in episode.calls(1)][:3] == ["11", "12", "13"] and json.loads(there[1])["score"] == 0.4


@pytest.mark.parametrize("game", ["gbs", "hanabi"])
def test_calls_are_what_was_sent_and_written_with_each_moves_mark(game):
    episode, sent = next(coopbench.deal(game, partners="panel", registry=REGISTRY)), []
    seat = episode.players.index("policy")
    while not episode.done:
        sent.append(episode.pending[0].messages)
        assert episode.messages(seat) == sent[-1]
        sampled(episode, game, 1)
    calls = episode.calls(seat)
    assert [call.messages for call in calls] == sent and episode.messages(seat)[:-1] == sent[-1]
    assert all(call.reply.startswith("<think>") for call in calls)
    moves = [move for move in episode.record().moves if move.seat == seat]
    assert [(call.mark, call.line, call.status) for call in calls] == [(m.mark, m.line, m.status) for m in moves]
    assert any(call.mark for call in calls)


def test_a_function_is_a_partner_as_in_a_run_and_is_asked_again_after_it_has_raised():
    faults = [KeyError("once")]

    async def partner(request):
        if request.move == 1 and faults:
            raise faults.pop()
        return "20"

    (episode,) = coopbench.deal("gbs", partners=coopbench.Agent(partner, version="1"), settings={"targets": [100]})
    with pytest.raises(KeyError):
        episode.submit(0, "1")
    while not episode.done:
        assert [request.seat for request in episode.pending] == [0]
        episode.submit(0, "50")
    assert episode.players == ("policy", "python/partner", "python/partner")
    assert coopbench.verify(coopbench.save([episode], "out")).ok


def test_trajectories_are_the_bots_own_chats_on_the_train_split(cli):
    cli("trajectories", "gbs", "--episodes", "6", "-o", "chats.jsonl")
    chats = [json.loads(line) for line in Path("chats.jsonl").read_text().splitlines()]
    played = finished("gbs", 6, bot="adaptive", partners="panel", split="train")
    assert [(chat["player"], chat["messages"]) for chat in chats] == [("bot/adaptive", e.messages(0)) for e in played]
    with pytest.raises(UsageError, match="knows what no prompt holds"):
        coopbench.trajectories("gbs", player="bot/informed")


def test_a_functions_seeds_are_the_same_in_every_try():
    tries = list(coopbench.deal("gbs", [7] * 3, partners=lambda request: str(request.seed % 50)))
    assert len({episode.calls(1)[0].reply for episode in tries}) == 1
    assert len({episode.pending[0].seed for episode in tries}) == 3
