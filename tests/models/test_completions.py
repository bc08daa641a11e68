import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench import ProviderError, read_completion
from servers import completion
from stock import ROOT, one_move

CASES = [json.loads(line) for line in (ROOT / "tests/data/server-replies.jsonl").read_text("utf-8").splitlines()]


def receivers(case):
    """The case's own player, and every other that speaks the same format."""
    own, _, options = case["player"].partition(",")
    others = ["ollama_chat/m"] if own == "ollama/m" else ["local/m", "openai/m", "openrouter/a/m", "groq/m"]
    return [f"{player},{options}" for player in dict.fromkeys([own, *others])]


def served(case):
    body = case["body"]
    if isinstance(body, str):
        return body.encode("latin-1")
    if "response" in body:
        return body | {"message": {"role": "assistant", "content": body["response"], "thinking": body.get("thinking")}}
    return body


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "player"),
    [pytest.param(case, each, id=f"{case['what']} {each}") for case in CASES for each in receivers(case)],
)
def test_each_labelled_response_has_its_result(server, case, player):
    expected = case["expected"]
    server.respond = lambda request: (
        completion("28") if "calls" in expected and len(server.requests) > 1 else (case["status"], served(case))
    )
    move, record = one_move(f"{player},base_url={server.url}/v1,attempts=2")
    found = {"finished": move is not None, "calls": len(server.requests)}
    if move:
        numbers = record.outcome["games"][0]["numbers"]
        found |= {"move": numbers[0][0] if numbers else None, "reasoning_kept": bool(move.reasoning)}
        found |= {"status": move.status, "output_tokens": move.usage.output_tokens}
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("content", "reasoning", "text"),
    [
        ("<|start|>assistant<|channel|>analysis<|message|>Answer: 1<|end|><|start|>assistant<|channel|>final<|message|>2<|return|>", "Answer: 1", "2"),
        ("<|channel|>final <|constrain|>json<|message|>2", "", "2"),
        ("hm<channel|>2<turn|>", "hm", "2"),
        ("<|START_THINKING|>hm<|END_THINKING|><|START_RESPONSE|>2<|END_RESPONSE|>", "hm", "2"),
        ("◁think▷hm◁/think▷2", "hm", "2"),
        ("2<|im_end|>\n<|im_start|>user\n3", "", "2"),
        ("2<｜end▁of▁sentence｜>", "", "2"),
        ("analysis", "", "analysis"),
        ("1 < 2 | 3 > 2", "", "1 < 2 | 3 > 2"),
    ],
)  # fmt: skip
def test_mark_up_is_removed_and_the_reasoning_kept(content, reasoning, text):
    reply = read_completion(completion(content)[1])
    assert (reply.reasoning, reply.text) == (reasoning, text)


def test_a_draft_in_the_reasoning_is_never_the_answer():
    with pytest.raises(ProviderError, match="came as reasoning"):
        read_completion(completion("<|channel|>analysis<|message|>Answer: 1")[1])


def test_a_refusal_is_the_players_own_reply():
    assert read_completion(completion(None, refusal="I will not play.")[1]).text == "I will not play."


def with_usage(usage, finish="stop"):
    return completion("2", finish)[1] | {"usage": usage}


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        ({"prompt_tokens": 1000.0, "completion_tokens": 5.0}, (1000, 5, None, None)),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, (None, None, None, None)),
        ({"prompt_tokens": "many", "completion_tokens": -1}, (None, None, None, None)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "completion_tokens_details": {"reasoning_tokens": 50}}, (9, 52, None, None)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 8, "cost": 0.5}, (9, 2, 8, 0.5)),
    ],
)  # fmt: skip
def test_usage_is_read_as_servers_write_it(usage, counts):
    used = read_completion(with_usage(usage)).usage
    assert (used.input_tokens, used.output_tokens, used.cached_tokens, used.cost) == counts


@pytest.mark.parametrize(
    ("written", "max_tokens", "is_short"), [(96, None, False), (96, 96, False), (995, 1000, False), (1000, 1024, True)]
)
def test_a_cut_short_of_the_limit_that_was_sent_is_a_fault(written, max_tokens, is_short):
    body = with_usage({"prompt_tokens": 4000, "completion_tokens": written}, "length")
    if is_short:
        with pytest.raises(ProviderError, match="cut a reply off") as raised:
            read_completion(body, max_tokens)
        assert (raised.value.remedy, raised.value.usage.output_tokens) == ("stop_episode", written)
    else:
        assert read_completion(body, max_tokens).cut_off


NAMES = st.sampled_from(
    ["choices", "message", "content", "finish_reason", "usage", "error", "code", "type", "text", "prompt_tokens"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.just("stop"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(JSON, JSON, JSON)
def test_any_json_is_a_reply_or_a_providers_fault(whole, content, usage):
    for body in whole, {"choices": [{"finish_reason": "stop", "message": {"content": content}}], "usage": usage}:
        try:
            assert isinstance(read_completion(json.dumps(body).encode()), coopbench.Reply)
        except ProviderError as error:
            assert str(error)


@pytest.mark.parametrize(
    ("status", "body", "remedy"),
    [
        (400, "Content Exists Risk", "stop_episode"),
        (400, "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens)", "stop_episode"),
        (429, "Request too large for gpt-4o on tokens per min (TPM)", "stop_episode"),
        (400, "The input token count (2000000) exceeds the maximum number of tokens allowed", "stop_episode"),
        (500, "Context size has been exceeded.", "slow_down"),
        (503, "Loading model", "wait"),
        (400, "API key not valid. Please pass a valid API key.", "stop_player"),
        (400, "Unsupported parameter: 'top_p'", "stop_player"),
        (400, "temperature: range: 0..1", "drop_temperature"),
        (
            400,
            '{"type": "invalid_request_error", "input": {"temperature": 1.2, "top_k": "must be a number"}}',
            "refused",
        ),
        (400, "Something new went wrong", "refused"),
    ],
)
def test_faults_of_a_conversation_of_the_moment_and_of_the_player_are_told_apart(status, body, remedy):
    assert ProviderError.from_http(status, body).remedy == remedy


def test_inline_reasoning_may_quote_an_end_token_but_is_no_reply_by_itself():
    assert read_completion(completion("<think>not </s></think>25</s>")[1]).text.endswith("</think>25")
    with pytest.raises(ProviderError, match="came as reasoning"):
        read_completion(completion("<think>I pick 25</think>")[1])
