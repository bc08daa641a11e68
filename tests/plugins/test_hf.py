import asyncio
import time
from pathlib import Path

import pytest
import torch
import transformers

import coopbench
from coopbench import ProviderError, Request
from coopbench_hf import ModelOptions, connect
from stock import GAMES

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPE = {"vocab_size": 49152, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "eos_token_id": 2}
ATTENTION = SHAPE | {
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 400,
    "initializer_range": 0.3,
}
LONG_ROPE = {"rope_type": "longrope", "rope_theta": 10000.0, "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
RULES = "These rules are long enough to be worth sharing between all of the conversations. " * 3


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Makes a folder with a real architecture, the small model's tokenizer and random weights."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)

    def make(config=None, seed=0):
        torch.manual_seed(seed)
        folder = tmp_path_factory.mktemp("model")
        model = transformers.AutoModelForCausalLM.from_config(config or transformers.LlamaConfig(**ATTENTION))
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder), model.eval(), tokenizer

    return make


def conversations(count=6):
    return [[{"role": "user", "content": RULES + f"Case {number}. " * (1 + 3 * number)}] for number in range(count)]


def replies(player, chats, temperature=0):
    async def all_at_once():
        requests = (Request(f"e{n}", 0, "", 0, chat, None, str, n, temperature) for n, chat in enumerate(chats))
        return [reply.text for reply in await asyncio.gather(*map(player.reply, requests))]

    return asyncio.run(all_at_once())


def generated(model, tokenizer, chat):
    inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    output = model.generate(**inputs, max_new_tokens=12, do_sample=False)
    return tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


def watch(player):
    """The shape of every later forward pass."""
    replies(player, [[{"role": "user", "content": "Load."}]])
    shapes = []
    player._engine._model.model.embed_tokens.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    return shapes


@pytest.mark.parametrize(
    "config",
    [
        transformers.LlamaConfig(**ATTENTION),
        transformers.MistralConfig(**ATTENTION, sliding_window=20),
        transformers.MambaConfig(**SHAPE),
        transformers.Phi3Config(
            **ATTENTION, pad_token_id=0, original_max_position_embeddings=100, rope_parameters=LONG_ROPE
        ),
    ],
    ids=["full attention", "sliding window", "recurrent", "long rope"],
)
def test_greedy_replies_are_those_of_generate_over_several_turns(tiny, config):
    folder, model, tokenizer = tiny(config)
    player, chats = connect(folder, ModelOptions(max_tokens=12, batch=4)), conversations()
    for _ in range(2):
        said = replies(player, chats)
        assert said == [generated(model, tokenizer, chat) for chat in chats]
        for chat, text in zip(chats, said, strict=True):
            chat += [{"role": "assistant", "content": text}, {"role": "user", "content": "Go on."}]


def test_moves_are_batched_and_shared_rules_and_earlier_turns_are_read_once(tiny):
    folder, _, tokenizer = tiny(seed=1)
    player, chats = connect(folder, ModelOptions(max_tokens=12)), conversations()
    shapes = watch(player)
    whole = sum(len(tokenizer.encode(chat[0]["content"])) for chat in chats)
    replies(player, chats)
    assert max(rows for rows, _ in shapes) == 6
    assert sum(rows * tokens for rows, tokens in shapes if tokens > 1) < 0.8 * whole
    shapes.clear()
    replies(
        player,
        [[*chat, {"role": "assistant", "content": "Yes."}, {"role": "user", "content": "Go on."}] for chat in chats],
    )
    assert max(tokens for _, tokens in shapes) < 20


def test_sampling_is_seeded_by_the_move_and_not_by_the_batch(tiny):
    folder = tiny(seed=2)[0]
    same = conversations(1) * 4
    together = replies(connect(folder, ModelOptions(max_tokens=12, top_p=0.9)), same, temperature=1)
    assert together == replies(
        connect(folder, ModelOptions(max_tokens=12, top_p=0.9, batch=1, cache_mb=0)), same, temperature=1
    )
    assert len(set(together)) == 4


def test_the_cache_stays_within_its_bound(tiny):
    player = connect(tiny(seed=3)[0], ModelOptions(max_tokens=1, cache_mb=1))
    replies(player, conversations(12) * 4)
    assert 2**19 < player._engine.prefixes.bytes <= 2**20


def test_the_batch_halves_when_memory_runs_out(tiny, caplog):
    folder, model, tokenizer = tiny(seed=4)
    player = connect(folder, ModelOptions(max_tokens=12))
    watch(player)

    def small_memory(_, inputs):
        if len(inputs[0]) > 2:
            raise torch.OutOfMemoryError

    player._engine._model.model.layers[1].register_forward_pre_hook(small_memory)
    assert replies(player, conversations()) == [generated(model, tokenizer, chat) for chat in conversations()]
    assert "out of memory" in caplog.text


def test_weights_load_once_and_identify_the_player(tiny):
    one, other = tiny(seed=5)[0], tiny(seed=6)[0]
    cold, warm, different = (
        connect(one, ModelOptions()),
        connect(one, ModelOptions(temperature=1)),
        connect(other, ModelOptions()),
    )
    assert cold._engine is warm._engine is not different._engine
    assert cold.revision == warm.revision != different.revision
    with pytest.raises(ProviderError, match="overflows the context of 400") as raised:
        replies(cold, [[{"role": "user", "content": RULES * 20}]])
    assert raised.value.remedy == "stop_episode"


def test_two_models_never_load_at_once(tiny, monkeypatch):
    players = [f"hf/{tiny(seed=seed)[0]},max_tokens=2" for seed in (11, 12)]
    load, loading, most = transformers.AutoModelForCausalLM.from_pretrained, [], []

    def watched(*arguments, **options):
        loading.append(None)
        time.sleep(0.3)
        most.append(len(loading))
        model = load(*arguments, **options)
        loading.pop()
        return model

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", watched)
    assert coopbench.run("codenames", players=players, role="guesser", episodes=1).complete
    assert most == [1, 1]


def test_a_system_prompt_goes_through_the_chat_template_or_stops_the_player(tiny):
    folder, _, _ = tiny(seed=13)

    def run(out, system=""):
        player = f"hf/{folder},max_tokens=2,name=m,system={system}"
        return coopbench.run("codenames", players=player, partners="bot/anchor-a", role="guesser", episodes=1, out=out)

    read = [next(coopbench.load(run(*each))).moves[1].usage.input_tokens for each in (("a", "Hi"), ("b", "Hi " * 21))]
    assert read[1] - read[0] == 20
    Path(folder, "chat_template.jinja").write_text("{{ messages[-1].content }}")
    assert "leaves out the system prompt" in next(iter(run("c", "Be kind").unfinished))


def test_a_real_small_model_plays_all_three_games():
    settings = {"games": 1, "max_rounds": 2}
    run = coopbench.run(
        GAMES, players=f"hf/{SMALL},max_tokens=12", partners="bot/anchor-a", episodes=1, settings=settings
    )
    assert run.complete
    assert coopbench.verify(run).ok
    for board in coopbench.leaderboard(run).boards:
        assert (board.players[0].finished, board.players[0].cost) == (2 if board.game == "codenames" else 1, 0)
        assert board.players[0].output_tokens > 0


def test_a_models_own_sampling_settings_reach_no_reply(tiny):
    folder, model, tokenizer = tiny(transformers.MambaConfig(**SHAPE), seed=7)
    expected = [generated(model, tokenizer, chat) for chat in conversations(2)]
    transformers.GenerationConfig(repetition_penalty=50.0, eos_token_id=2).save_pretrained(folder)
    assert replies(connect(folder, ModelOptions(max_tokens=12)), conversations(2)) == expected


def test_a_folders_other_files_identify_it_without_changing_its_stored_id(tiny):
    folder = tiny(seed=8)[0]
    before = connect(folder, ModelOptions())
    identity = asyncio.run(before.identify())
    transformers.GenerationConfig(eos_token_id=[2, 3]).save_pretrained(folder)
    after = connect(folder, ModelOptions())
    assert (after.revision == before.revision, asyncio.run(after.identify()) == identity) == (True, False)


def test_a_second_player_on_the_same_weights_has_its_limits_kept(tiny):
    folder = tiny(seed=9)[0]
    first, second = connect(folder, ModelOptions(max_tokens=4)), connect(folder, ModelOptions(batch=2, cache_mb=0))
    shapes = watch(first)
    replies(first, conversations())
    assert (max(rows for rows, _ in shapes), second._engine.prefixes.bytes) == (2, 0)


def test_template_arguments_go_in_and_mark_up_is_parted_as_for_servers(tiny, monkeypatch):
    folder, _, tokenizer = tiny(seed=10)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"]})
    tokenizer.chat_template = "{{ messages[0].content }}{{ ' quickly' if enable_thinking is false }}"
    tokenizer.save_pretrained(folder)
    player, prompts = connect(folder, ModelOptions(template={"enable_thinking": False})), []

    def write(row):
        prompts.append(tokenizer.decode(row.tokens))
        said = "<|channel|>analysis<|message|>Or 9.<|end|><|start|>assistant<|channel|>final<|message|>28<|im_end|>"
        row.tokens += tokenizer.encode(said)
        row.cut_off.set_result(False)
        return row.cut_off

    monkeypatch.setattr(player._engine, "submit", write)
    reply = asyncio.run(player.reply(Request("e", 0, "", 0, [{"role": "user", "content": "Go"}], None, str, 0, 0)))
    assert (prompts, reply.reasoning, reply.text) == (["Go quickly"], "Or 9.", "28")


def test_a_lora_folder_plays_as_its_base_with_the_adapter(tiny, tmp_path):
    import peft

    base, _, tokenizer = tiny(seed=11)
    model = transformers.AutoModelForCausalLM.from_pretrained(base)
    plain = generated(model, tokenizer, conversations(1)[0])
    adapted = peft.get_peft_model(
        model, peft.LoraConfig(target_modules=["v_proj"], init_lora_weights=False, lora_alpha=64)
    )
    adapted.save_pretrained(tmp_path / "lora")
    tokenizer.save_pretrained(tmp_path / "lora")
    (said,) = replies(connect(str(tmp_path / "lora"), ModelOptions(max_tokens=12)), conversations(1))
    assert said == generated(adapted.eval(), tokenizer, conversations(1)[0]) != plain
