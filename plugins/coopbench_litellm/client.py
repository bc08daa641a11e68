"""litellm, with its own retries off and its errors turned into remedies."""

import os

# Otherwise the import downloads a price list and loads .env.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import litellm
import numpy as np
import openai
from litellm.exceptions import ContentPolicyViolationError, ContextWindowExceededError

from coopbench import Embed, Player, ProviderError, Reply, Request, UsageError, read_completion

from . import HostedOptions
from .responses import Wire, as_completion

litellm.suppress_debug_info = True
# litellm's complaints about responses that we read ourselves, and about its own types.
logging.getLogger("LiteLLM").addFilter(lambda record: "Unmapped finish_reason" not in str(record.msg))
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings", module="pydantic")
PROVIDERS = [str(getattr(provider, "value", provider)) for provider in litellm.provider_list]
_OWN_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai")
"""Their libraries find credentials in profiles and roles too, which only a call can test."""
_ASKS_FOR_CACHING = ("anthropic", "bedrock", "vertex_ai", "openrouter")
_SELF_HOSTED = ("hosted_vllm", "lm_studio", "llamafile")


class HostedPlayer(Player):
    """A model of one of litellm's providers, at its listed price."""

    def __init__(self, model: str, options: HostedOptions) -> None:
        self._model, self._options = model, options
        provider = model.partition("/")[0]
        self._arguments: dict[str, Any] = {"model": model, "max_retries": 0, **options.sampling()}
        given = {"api_base": options.base_url, "timeout": options.timeout}
        self._arguments |= {name: value for name, value in given.items() if value}
        if provider == "openrouter":
            self._arguments["transforms"] = []  # or it cuts the middle out of a conversation that is too long
        self._arguments |= options.extra

        listed = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
        self.price, self.cache_rates = _price(listed), _cache_rates(listed)
        self.reports_cost = provider == "openrouter"
        is_redirected = options.base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
        self.may_truncate = provider in _SELF_HOSTED or (provider == "openai" and bool(is_redirected))
        # Not every Claude on Bedrock can cache, and those refuse a request that asks for it.
        can_cache = provider != "bedrock" or listed.get("supports_prompt_caching")
        self._asks_to_cache = options.cache and provider in _ASKS_FOR_CACHING and "claude" in model and can_cache

    def require_key(self) -> None:
        """The variable that `api_key_env` names must be set, or else the provider's usual one."""
        if not self._options.key():
            _require_keys(self._model, self._options.base_url)

    async def reply(self, request: Request) -> Reply:
        """One call."""
        wire = Wire()
        arguments = self._arguments | {"temperature": request.temperature, "api_key": self._options.key()}
        try:
            response = await litellm.acompletion(messages=self._messages(request), logger_fn=wire, **arguments)
        except openai.APIError as error:
            wire.rescue(error)
            if not wire.body().get("choices"):
                raise _fault(error) from None
            response = None  # a reply came, and may have been billed, though litellm could make nothing of it
        body = wire.body()
        completion = body if "choices" in body else as_completion(response, body)
        return read_completion(completion, self._options.max_tokens)

    def _messages(self, request: Request) -> list[Any]:
        # In a game without history no later call starts with this one, and writing to the cache costs extra.
        is_sent_alone = len(request.messages) <= 2 * request.move
        if not self._asks_to_cache or is_sent_alone:
            return request.messages
        # The mark caches all before it, and the seat's next call starts with just that.
        *earlier, last = request.messages
        marked = {"type": "text", "text": last["content"], "cache_control": {"type": "ephemeral"}}
        return [*earlier, {"role": last["role"], "content": [marked]}]


def embedder(model: str) -> Embed:
    """A function that embeds a batch of words in one call."""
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


def _price(listed: dict[str, Any]) -> tuple[float, float] | None:
    given, written = listed.get("input_cost_per_token"), listed.get("output_cost_per_token")
    return None if given is None or written is None else (given * 1e6, written * 1e6)


def _cache_rates(listed: dict[str, Any]) -> tuple[float, float]:
    price = listed.get("input_cost_per_token")
    if not price:
        return 1, 1
    read, write = listed.get("cache_read_input_token_cost"), listed.get("cache_creation_input_token_cost")
    return (read or price) / price, (write or price) / price


def _fault(error: openai.APIError) -> ProviderError:
    status = getattr(error, "status_code", None) or 500
    headers = getattr(error, "litellm_response_headers", None)
    fault = ProviderError.from_http(status if status >= 300 else 500, f"{error} {_code(error)}", headers)
    # litellm knows more providers' words for these two than we do.
    if fault.remedy == "refused" and isinstance(error, ContextWindowExceededError):
        return ProviderError(f"the conversation overflows the model's context: {error}", "stop_episode")
    if fault.remedy == "refused" and isinstance(error, ContentPolicyViolationError):
        return ProviderError(f"a content filter blocked the request: {error}", "stop_episode")
    return fault


def _code(error: BaseException | None) -> str:
    """The provider's own code, which litellm's message leaves out. It tells a spent quota from a rate limit."""
    if error is None:
        return ""
    body = getattr(error, "body", None)
    return f"({body['code']})" if isinstance(body, dict) and body.get("code") else _code(error.__context__)
