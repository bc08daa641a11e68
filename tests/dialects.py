"""Each provider's own wire format: how it is sent a conversation, how it answers, and how it fails."""

from servers import DROP, completion, error


def text_of(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class OpenAI:
    player = "openai/gpt-4o-mini"

    def messages(self, request):
        return [{"role": each["role"], "content": text_of(each["content"])} for each in request["messages"]]

    def answer(self, text, finish="stop"):
        return completion(text, finish)

    def faults(self):
        return [
            error(429, "Rate limit reached for requests", "rate_limit_exceeded", **{"Retry-After": 0}),
            error(500, "The server had an error while processing your request."),
            (502, "<html>Bad gateway</html>"),
            completion("Answer: 2", "insufficient_system_resource"),
            completion("Answer: 2", "abort"),
            completion(None, None),
            (200, '{"choices": [{"mess'),
            DROP,
        ]


class Local(OpenAI):
    player = "local/m"

    def faults(self):
        return [
            *super().faults(),
            error(503, "Loading model"),
            error(500, "Context size has been exceeded."),
            error(400, "Failed to call a function.", "tool_use_failed"),
            completion(None, reasoning_content="Answer: 2"),
        ]


class OpenRouter(OpenAI):
    player = "openrouter/some/model"

    def faults(self):
        broken_off, hidden, cold = completion("Answer: 2", "error"), completion("Answer: 2"), completion("")
        broken_off[1]["choices"][0]["error"] = {"code": 502, "message": "Provider disconnected"}
        hidden[1]["choices"][0]["native_finish_reason"] = "network_error"
        cold[1]["usage"] = {"prompt_tokens": 100, "completion_tokens": 0, "total_tokens": 100}
        return [
            broken_off,
            hidden,
            cold,
            (200, {"error": {"code": 429, "message": "Provider returned error"}}),
            (408, {"error": {"code": 408, "message": "Timed out"}}),
            (503, {"error": {"code": 503, "message": "No provider is available"}}),
        ]


class Anthropic(OpenAI):
    player = "anthropic/claude-sonnet-4-5"

    def answer(self, text, finish="end_turn", **usage):
        content = [{"type": "text", "text": text}] if text else []
        used = {"input_tokens": 100, "output_tokens": 10 if text else 0, **usage}
        head = {"id": "1", "type": "message", "role": "assistant", "model": "m"}
        return 200, {**head, "content": content, "stop_reason": finish, "usage": used}

    def faults(self):
        def failure(status, kind):
            return status, {"type": "error", "error": {"type": kind, "message": kind}}, {"retry-after": 0}

        return [
            failure(529, "overloaded_error"),
            failure(429, "rate_limit_error"),
            failure(500, "api_error"),
            self.answer("Answer: 2", None),
            self.answer("Answer: 2", "pause_turn"),
            self.answer(""),
        ]


class Gemini:
    player = "gemini/gemini-2.5-flash"

    def messages(self, request):
        roles = {"user": "user", "model": "assistant"}
        return [{"role": roles[each["role"]], "content": text_of(each["parts"])} for each in request["contents"]]

    def answer(self, text, finish="STOP"):
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}
        used = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        return 200, {"candidates": [candidate], "usageMetadata": used, "modelVersion": "m"}

    def faults(self):
        def failure(code, status):
            return code, {"error": {"code": code, "message": "You exceeded your current quota", "status": status}}

        return [
            failure(429, "RESOURCE_EXHAUSTED"),
            failure(503, "UNAVAILABLE"),
            failure(500, "INTERNAL"),
            self.answer("Answer: 2", "MALFORMED_RESPONSE"),
            self.answer("Answer: 2", "FINISH_REASON_UNSPECIFIED"),
            self.answer("Answer: 2", "OTHER"),
            self.answer("Answer: 2", None),
        ]


class Ollama(OpenAI):
    player = "ollama/m"

    def answer(self, text, finish="stop", **more):
        counts = {"prompt_eval_count": 100, "eval_count": 10}
        message = {"role": "assistant", "content": text}
        return 200, {"model": "m", "message": message, "done": True, "done_reason": finish, **counts, **more}

    def faults(self):
        return [
            (500, {"error": "llama runner process has terminated"}),
            (503, {"error": "server busy, please try again"}),
            (200, {"error": "an error was encountered while running the model"}),
            self.answer("Answer: 2", None, done=False),
            self.answer("", "load", eval_count=0),
            DROP,
        ]


DIALECTS = [OpenAI(), Local(), OpenRouter(), Anthropic(), Gemini(), Ollama()]
