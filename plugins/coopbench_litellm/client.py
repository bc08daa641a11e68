"""litellm, with its own retries off and its errors turned into remedies."""

import os

# Otherwise the import downloads a price list and loads .env.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")

import logging
import math
import warnings
from collections.abc import Sequence
from typing import Any

import litellm
import numpy as np
import openai
from litellm.exceptions import ContentPolicyViolationError, ContextWindowExceededError

from coopbench import Embed, Player, ProviderError, Reply, Request, Usage, UsageError, read_completion

from .listing import Listing
from .options import HostedOptions
from .wire import Json, Wire

litellm.suppress_debug_info = True
# litellm's complaints about responses that we read ourselves, and about its own types.
logging.getLogger("LiteLLM").addFilter(lambda record: "Unmapped finish_reason" not in str(record.msg))
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings", module="pydantic")
PROVIDERS = [str(getattr(provider, "value", provider)) for provider in litellm.provider_list]
_OWN_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai")
"""Their libraries find credentials in profiles and roles too, which only a call can test."""
_ASKS_FOR_CACHING = ("anthropic", "bedrock", "vertex_ai", "openrouter")
_SELF_HOSTED = ("hosted_vllm", "lm_studio", "llamafile")
_NEVER = 7 * 86_400
"""Seconds, as litellm's time-out. The runner keeps the real one."""


class HostedPlayer(Player):
    """A model of one of litellm's providers, at its listed price."""

    def __init__(self, model: str, options: HostedOptions) -> None:
        self._model, self._options = model, options
        provider = self._provider = model.partition("/")[0]
        self._streams = options.extra.get("stream", True) is not False
        tier = options.extra.get("service_tier")
        self._tier = tier if isinstance(tier, str) else None
        self._tiers = {self._tier}
        # The name of an Azure deployment is its owner's choice, so its first reply may show it to be another model.
        base_model = options.extra.get("base_model")
        self._awaits_its_model = provider == "azure" and not base_model
        self._take(Listing.of(str(base_model or model)))
        if self._awaits_its_model:
            self.highest_price = (math.inf, math.inf)
        self._arguments = self._fixed_arguments()
        self.reports_cost = provider == "openrouter" or self._awaits_its_model
        is_redirected = options.base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
        self.may_truncate = provider in _SELF_HOSTED or (provider == "openai" and bool(is_redirected))
        self._is_users_server = self.may_truncate or bool(options.base_url)
        # Not every Claude on Bedrock can cache, and those refuse a request that asks for it.
        can_cache = provider != "bedrock" or self._listing.entry.get("supports_prompt_caching")
        self._asks_to_cache = options.cache and provider in _ASKS_FOR_CACHING and "claude" in model and can_cache

    def require_key(self) -> None:
        """The variable that `api_key_env` names must be set, or else the provider's usual one."""
        if not self._options.key():
            _require_keys(self._model, self._options.base_url)

    async def reply(self, request: Request) -> Reply:
        """One call."""
        wire, response = Wire(self._streams), None
        arguments: dict[str, Any] = self._arguments | {
            "temperature": request.temperature,
            "api_key": self._options.key(),
        }
        if self._is_users_server:
            arguments["extra_headers"] = request.headers() | arguments.get("extra_headers", {})
        try:
            with wire.tapped():
                response = await litellm.acompletion(messages=self._messages(request), **arguments)
        except (openai.APIError, ProviderError) as error:
            if wire.fault or wire.body is None:
                raise _reworded(wire.fault or _fault(error), error) from None
        finally:
            self._streams &= wire.streams or self._options.extra.get("stream") is True
        completion = _completion(wire.body or {}, response)
        self._learn_from(completion)
        return read_completion(completion)

    def cost(self, used: Usage) -> float | None:
        """At the tier that answered, or else the one that was asked for."""
        return self._listing.cost(used, used.tier or self._tier)

    def _fixed_arguments(self) -> dict[str, Any]:
        options = self._options
        arguments: dict[str, Any] = {"model": self._model, "max_retries": 0, "timeout": _NEVER, **options.sampling()}
        if options.base_url:
            arguments["api_base"] = options.base_url
        if self._provider == "openrouter":
            arguments["transforms"] = []  # or it cuts the middle out of a conversation that is too long
        is_claude = self._provider == "anthropic" or ("claude" in self._model and self._provider != "openrouter")
        if is_claude and self.longest_reply and not options.chosen_limit():
            arguments["max_tokens"] = self.longest_reply  # its API needs one, and litellm would choose a low one
        if self._provider == "azure" and options.max_tokens:
            arguments["max_completion_tokens"] = arguments.pop("max_tokens")  # which every model there takes
        if self._provider == "azure" or not self._listing.entry:  # litellm cannot know what such a model takes
            arguments["allowed_openai_params"] = [name for name in ("reasoning_effort",) if name in arguments]
        return arguments | {name: value for name, value in options.extra.items() if not name.startswith("stream")}

    def _take(self, listing: Listing) -> None:
        self._listing = listing
        self.price, self.cache_rates = listing.price(self._tier), listing.cache_rates()
        self.highest_price, self.longest_reply = listing.highest_price(self._tiers), listing.longest_reply

    def _learn_from(self, completion: Json) -> None:
        """The model behind a deployment, and any tier that the account is served in without asking."""
        model, tier = completion.get("model"), completion.get("service_tier")
        if self._awaits_its_model and isinstance(model, str):
            answered = Listing.of(f"azure/{model}")
            self._awaits_its_model = False
            self._take(answered if answered.entry else self._listing)
        if isinstance(tier, str) and tier not in self._tiers:
            self._tiers.add(tier)
            self._take(self._listing)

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


def _completion(native: Json, response: Any) -> Json:
    """The provider's own body if it has one of OpenAI's forms; or else litellm's, with the true ending put back."""
    if response is None or native.get("error") or "choices" in native or isinstance(native.get("output"), list):
        return native
    completion: Json = response.model_dump(warnings=False)
    for choice in completion["choices"][:1]:
        kept = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
        choice["finish_reason"] = _native_ending(native) or kept or choice["finish_reason"]
    return completion


def _native_ending(native: Json) -> str | None:
    """These APIs always name an ending, so a reply without one was broken off."""
    if native.get("candidates"):
        return str(native["candidates"][0].get("finishReason") or "missing")
    if native.get("type") == "message":
        return str(native.get("stop_reason") or "missing")
    ending: str | None = native.get("stopReason")
    return ending


def _fault(error: Exception) -> ProviderError:
    """From litellm's error, where the response itself was not seen."""
    status = getattr(error, "status_code", None) or 500
    headers = getattr(error, "litellm_response_headers", None)
    return ProviderError.from_http(status if status >= 300 else 500, f"{error} {_code(error)}", headers)


def _reworded(fault: ProviderError, error: Exception) -> ProviderError:
    """litellm knows more providers' words for these two than we do."""
    if fault.remedy == "refused" and isinstance(error, ContextWindowExceededError):
        return ProviderError(f"the conversation overflows the model's context: {error}", "stop_episode")
    if fault.remedy == "refused" and isinstance(error, ContentPolicyViolationError):
        return ProviderError(f"a content filter blocked the request: {error}", "stop_episode", usage=Usage())
    return fault


def _code(error: BaseException | None) -> str:
    """The provider's own code, which litellm's message leaves out. It tells a spent quota from a rate limit."""
    if error is None:
        return ""
    body = getattr(error, "body", None)
    return f"({body['code']})" if isinstance(body, dict) and body.get("code") else _code(error.__context__)
