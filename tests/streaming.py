"""Each API's stream of the response that it would otherwise give whole."""

import json


def events_of(body):
    """The content type and the chunks of a stream; or None for a body that is none of these APIs'."""
    if not isinstance(body, dict):
        return None
    if "done" in body:
        return "application/x-ndjson", [f"{json.dumps(each)}\n" for each in ollama(body)]
    for key, events in ("choices", chat), ("output", responses), ("stop_reason", anthropic), ("candidates", gemini):
        if key in body:
            end = ["data: [DONE]\n\n"] if key == "choices" else []
            chunks = [f"data: {json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in events(body)]
            return "text/event-stream", [": connected\n\n", *chunks, *end]
    return None


def pieces(text):
    return [text[start : start + 4] for start in range(0, len(text or ""), 4)]


def chat(body):
    (choice,) = body["choices"]
    head = {key: value for key, value in body.items() if key not in ("choices", "usage")}
    for field, text in choice["message"].items():
        if field == "tool_calls":
            parts = [{"name": "answer"}, *({"arguments": each} for each in pieces(text[0]["function"]["arguments"]))]
            text = [[{"index": 0, "function": part}] for part in parts]
        for piece in {"role": [text], "tool_calls": text}.get(field) or pieces(text):
            yield head | {"choices": [{"index": 0, "delta": {field: piece}, "finish_reason": None}]}
    yield head | {"choices": [{key: value for key, value in choice.items() if key != "message"} | {"delta": {}}]}
    if "usage" in body:
        yield head | {"choices": [], "usage": body["usage"]}


def responses(body):
    yield {"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}}
    yield {"type": "response.output_text.delta", "delta": "An"}
    yield {"type": f"response.{body['status']}", "response": body}


def anthropic(body):
    start = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        is_call = kind == "tool_use"
        yield {
            "type": "content_block_start",
            "index": index,
            "content_block": block | ({"input": {}} if is_call else {kind: ""}),
        }
        yield {"type": "ping"}
        for piece in pieces(json.dumps(block["input"]) if is_call else block[kind]):
            delta = (
                {"type": "input_json_delta", "partial_json": piece}
                if is_call
                else {"type": f"{kind}_delta", kind: piece}
            )
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": body["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def gemini(body):
    (candidate,) = body["candidates"]
    for part in candidate["content"]["parts"]:
        for piece in [part | {"text": each} for each in pieces(part.get("text"))] or [part]:
            yield {"candidates": [{"content": {"role": "model", "parts": [piece]}}]}
    yield body | {"candidates": [candidate | {"content": {"role": "model", "parts": [{"text": ""}]}}]}


def ollama(body):
    for piece in pieces(body["message"]["content"]):
        yield {"model": body["model"], "message": {"role": "assistant", "content": piece}, "done": False}
    yield body | {"message": body["message"] | {"content": ""}}
