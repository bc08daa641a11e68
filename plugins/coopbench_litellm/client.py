"""Hosted models and embeddings. litellm knows each provider's requests and prices."""

import os

# Otherwise the import downloads a price list and loads .env.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")

import json
import logging
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import httpx
import litellm
import numpy as np
import openai
from yarl import URL

from coopbench import (
    Embed,
    ProviderError,
    Reply,
    Request,
    ServerPlayer,
    Usage,
    UsageError,
    in_thread,
    read_completion,
)

from .listing import Listing
from .options import HostedOptions
from .translation import Json, Translator, named_address

litellm.suppress_debug_info = True
# litellm's complaints about a reply that had no reasoning to send back, and about its own types.
logging.getLogger("LiteLLM").addFilter(lambda record: "`reasoning_content`" not in str(record.msg))
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings", module="pydantic")
PROVIDERS = [str(getattr(provider, "value", provider)) for provider in litellm.provider_list]
_OWN_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai")
"""Their libraries find credentials in profiles and roles too, which only a call can test."""
_SELF_HOSTED = ("hosted_vllm", "lm_studio", "llamafile")
_KEEP_TO_CAPS = ("openai", "azure", "gemini", "vertex_ai")
"""Their token limits cover the reasoning, as Claude's does."""
_CACHES_ON_REQUEST = re.compile("claude|^(dashscope|qwencloud|qwen_ai_platform|openrouter/qwen)/", re.I)
_READ_BY_US = ("/completions", "/responses", "/messages", "generateContent", "rawPredict")
_HEADERS_OF_THE_CONNECTION = ("host", "connection", "content-length", "accept-encoding")
_SHORTEST_ANSWER = 1024
"""Tokens to leave beyond a fixed budget for thinking."""


class HostedPlayer(ServerPlayer):
    """A model of one of litellm's providers, at its listed price."""

    def __init__(self, model: str, options: HostedOptions) -> None:
        provider = self._provider = model.partition("/")[0]
        address = options.base_url or named_address(provider)
        self._is_users_server = provider in _SELF_HOSTED or bool(address and ".azure." not in address)
        super().__init__(model, options, is_providers_own=not self._is_users_server)
        asked = (options.extra.get(field) for field in ("service_tier", "speed", "inference_geo"))
        self._tier = " ".join(each for each in asked if isinstance(each, str))
        self._tiers = {self._tier}
        # The name of an Azure deployment is its owner's choice, so its first reply may show it to be another model.
        base_model = options.extra.get("base_model")
        self._awaits_its_model = provider == "azure" and not base_model
        self._take(Listing.of(str(base_model or model)))
        if self._awaits_its_model:
            self.highest_price = (math.inf, math.inf)
        self._is_claude = provider == "anthropic" or ("claude" in model and provider != "openrouter")
        self._arguments = self._fixed_arguments()
        self.reports_cost = provider == "openrouter" or self._awaits_its_model

        self.may_truncate = provider in _SELF_HOSTED or (provider == "openai" and self._is_users_server)
        self._translator = Translator()
        self.keeps_to_cap = self._is_claude or (provider in _KEEP_TO_CAPS and not self._is_users_server)
        self.lowest_cap = 16 if self._listing.entry.get("mode") == "responses" else 1
        if provider == "openrouter" and (options.reasoning_effort or "reasoning" in options.extra):
            self.lowest_cap = None if re.search("claude|gemini|qwen", model) else 1  # they think for a share of it
        # Not every Claude on Bedrock can cache, and those refuse a request that asks for it.
        can_cache = provider != "bedrock" or self._listing.entry.get("supports_prompt_caching")
        self._caches = options.cache
        self._marks_for_cache = options.cache and can_cache and _CACHES_ON_REQUEST.search(model)

    def require_key(self) -> None:
        if not self.options.key():
            _require_keys(self.model, self.options.base_url)

    async def reply(self, request: Request) -> Reply:
        arguments = self._arguments_for(request)
        try:
            written = await in_thread(partial(self._translator.request, arguments))
        except openai.APIError as error:
            raise _fault(error) from None
        if not isinstance(written, httpx.Request):
            return self._learning_from(read_completion(written, answers=self.options.answers))
        body = json.loads(written.content)
        self._require_as_asked(arguments, body)
        if self._marks_for_cache and written.url.path.endswith("/chat/completions"):
            body["messages"] = _marked(body["messages"], request)  # litellm takes the mark out for some models
        headers = {name: value for name, value in written.headers.items() if name not in _HEADERS_OF_THE_CONNECTION}
        is_signed = headers.get("authorization", "").startswith("AWS4")
        url = URL(str(written.url), encoded=True)
        response = await self.post(request, url, written.content if is_signed else body, headers)
        if response.status == 200 and not url.path.endswith(_READ_BY_US):
            completion = await self._as_completion(arguments, response.text)
            return self._learning_from(read_completion(completion, answers=self.options.answers))
        try:
            return self._learning_from(self.read(request, response))
        except ProviderError as fault:
            self._learn(fault.usage)
            raise

    def cost(self, used: Usage) -> float | None:
        """At the tier that answered, or else the one that was asked for."""
        return self._listing.cost(used, used.tier or self._tier)

    def _fixed_arguments(self) -> Json:
        options = self.options
        arguments: Json = {"model": self.model, "max_retries": 0, **options.sampling(), **options.answer_form()}
        if self._is_claude and (options.reasoning_effort or "thinking" in options.extra):
            arguments.pop("tool_choice", None)  # it refuses to be made to call a tool while it thinks
        if options.base_url:
            arguments["api_base"] = options.base_url
        if self._provider == "openrouter":
            arguments["transforms"] = []  # or it cuts the middle out of a conversation that is too long
        if self._is_claude and self.longest_reply and not options.chosen_limit():
            arguments["max_tokens"] = self.longest_reply  # its API needs one, and litellm would choose a low one
        if self._provider == "azure" or not self._listing.entry:  # litellm cannot know what such a model takes
            arguments["allowed_openai_params"] = [name for name in ("reasoning_effort",) if name in arguments]
        return arguments | {name: value for name, value in options.extra.items() if not name.startswith("stream")}

    def _arguments_for(self, request: Request) -> Json:
        messages = self.messages(request)
        arguments: Json = self._arguments | {"temperature": request.temperature, "api_key": self.options.key()}
        arguments["messages"] = _marked(messages, request) if self._marks_for_cache else messages
        if request.cap:
            arguments["max_tokens"] = request.cap
        if self._provider == "azure" and "max_tokens" in arguments:
            arguments["max_completion_tokens"] = arguments.pop("max_tokens")  # which every model there takes
        headers = request.headers() if self._is_users_server else {}
        # These route a conversation's calls to the machine that has cached it.
        conversation = f"{request.alias}-{request.seat}"
        if self._caches and self._provider == "xai":
            headers["x-grok-conv-id"] = conversation
        if self._caches and self._listing.entry and self._provider in ("openai", "azure"):
            arguments.setdefault("prompt_cache_key", conversation)
        if headers:
            arguments["extra_headers"] = headers | arguments.get("extra_headers", {})
        return arguments

    def _require_as_asked(self, arguments: Json, body: Json) -> None:
        """litellm drops or clamps what it believes that a model would refuse, and a record must say what was sent."""
        sent = dict(_settings_in(body))
        for name, spellings in ("temperature", ["temperature"]), ("top_p", ["top_p", "topP"]):
            asked = arguments.get(name)
            if asked is not None and asked not in map(sent.get, spellings):
                remedy: Any = "drop_temperature" if name == "temperature" else "stop_player"
                raise ProviderError(f"this model takes no {name} of {asked:g}", remedy)
        budget = sent.get("budget_tokens") or sent.get("thinkingBudget")
        if self.lowest_cap and isinstance(budget, int):
            self.lowest_cap = max(self.lowest_cap, budget + _SHORTEST_ANSWER)

    async def _as_completion(self, arguments: Json, text: str) -> Json:
        """litellm's reading of a response, with the true ending put back."""
        try:
            native = json.loads(text)
            completion = await in_thread(partial(self._translator.completion, arguments, text.encode()))
            choice = completion["choices"][0]
            kept = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
            choice["finish_reason"] = native.get("stopReason") or kept or choice["finish_reason"]
        except Exception:
            raise ProviderError(f"malformed reply: {text}", usage=Usage()) from None
        return completion

    def _take(self, listing: Listing) -> None:
        self._listing = listing
        self.price, self.cache_rates = listing.price(self._tier), listing.cache_rates()
        self.highest_price, self.longest_reply = listing.highest_price(self._tiers), listing.longest_reply

    def _learning_from(self, reply: Reply) -> Reply:
        self._learn(reply.usage)
        return reply

    def _learn(self, used: Usage | None) -> None:
        """The model behind a deployment, and any tier that the account is served in without asking."""
        if used and used.model and self._awaits_its_model:
            answered = Listing.of(f"azure/{used.model}")
            self._awaits_its_model = False
            self._take(answered if answered.entry else self._listing)
        if used and used.tier and used.tier not in self._tiers:
            self._tiers.add(used.tier)
            self._take(self._listing)


def _settings_in(body: Json) -> Iterator[tuple[str, Any]]:
    """A request's fields, at whatever depth its API keeps them."""
    for name, value in body.items():
        yield from _settings_in(value) if isinstance(value, dict) else [(name, value)]


def _marked(messages: list[Any], request: Request) -> list[Any]:
    """The mark caches all before it, and the seat's next call starts with just that."""
    # In a game without history no later call starts with this one, and writing to the cache costs extra.
    if len(request.messages) <= 2 * request.move:
        return messages
    last = {"type": "text", "text": request.messages[-1]["content"], "cache_control": {"type": "ephemeral"}}
    return [*messages[:-1], {"role": "user", "content": [last]}]


def embedder(model: str) -> Embed:
    _require_keys(model, None)

    def embed(words: Sequence[str]) -> dict[str, Any]:
        try:
            response = litellm.embedding(model=model, input=list(words), max_retries=0, timeout=120)
        except openai.APIError as error:
            raise _fault(error) from None
        return {words[item["index"]]: np.array(item["embedding"], np.float32) for item in response.data}

    return embed


def _require_keys(model: str, base_url: str | None) -> None:
    provider = model.partition("/")[0]
    if provider in _OWN_CREDENTIALS:
        return
    if provider == "azure":
        _require_azure(model, base_url)
        return
    found = litellm.validate_environment(model, api_base=base_url)
    # An address has a default with most providers; a key never has.
    missing = [name for name in found["missing_keys"] if not name.endswith("_API_BASE")]
    if missing and not found["keys_in_environment"]:
        hint = "; for a server that needs no key, use local/NAME,base_url=URL" if base_url else ""
        raise UsageError(f"{model} needs {' or '.join(missing)} in the environment{hint}")


def _require_azure(model: str, base_url: str | None) -> None:
    if not base_url and not os.environ.get("AZURE_API_BASE"):
        raise UsageError(f"{model} needs your resource's address: give base_url=URL, or set AZURE_API_BASE")
    if not any(map(os.environ.get, ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"))):
        raise UsageError(f"{model} needs AZURE_API_KEY or AZURE_AD_TOKEN in the environment")


def _fault(error: Exception) -> ProviderError:
    """From litellm's error, where the response itself was not seen."""
    status = getattr(error, "status_code", None) or 500
    headers = getattr(error, "litellm_response_headers", None)
    return ProviderError.from_http(status if status >= 300 else 500, f"{error} {_code(error)}", headers)


def _code(error: BaseException | None) -> str:
    """The provider's own code, which litellm's message leaves out. It tells a spent quota from a rate limit."""
    if error is None:
        return ""
    body = getattr(error, "body", None)
    return f"({body['code']})" if isinstance(body, dict) and body.get("code") else _code(error.__context__)
