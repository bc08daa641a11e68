"""litellm, with its own retries off and its errors turned into remedies."""

import os

# Otherwise the import downloads a price list and loads .env.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")

import warnings
from collections.abc import Sequence
from typing import Any

import litellm
import numpy as np
import openai
from litellm.exceptions import ContentPolicyViolationError, ContextWindowExceededError

from coopbench import Embed, Player, ProviderError, Reply, Request, ServerOptions, Usage, UsageError

litellm.suppress_debug_info = True
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier", module="pydantic")  # about litellm's own types
PROVIDERS = [str(getattr(provider, "value", provider)) for provider in litellm.provider_list]


class HostedPlayer(Player):
    """A model of one of litellm's providers, at its listed price."""

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._arguments: dict[str, Any] = {"model": model, "max_retries": 0, **options.sampling()}
        given = {"api_base": options.base_url, "api_key": options.key(), "timeout": options.timeout}
        self._arguments |= {name: value for name, value in given.items() if value} | options.extra
        if not options.api_key_env:
            _require_keys(model, options.base_url)
        self.price = _price(model)

    async def reply(self, request: Request) -> Reply:
        """One call."""
        try:
            response = await litellm.acompletion(
                messages=request.messages, temperature=request.temperature, **self._arguments
            )
        except openai.APIError as error:
            raise _fault(error) from None
        if not response.choices:
            raise ProviderError("malformed reply: it has no choices")
        choice, usage = response.choices[0], getattr(response, "usage", None)
        if choice.finish_reason == "content_filter":
            raise ProviderError("a content filter blocked the reply", "stop_episode")
        if usage and usage.prompt_tokens:  # litellm fills in zeros for usage that is missing, but unknown is not zero
            used = Usage(
                input_tokens=usage.prompt_tokens,
                output_tokens=usage.completion_tokens,
                reasoning_tokens=getattr(usage.completion_tokens_details, "reasoning_tokens", None),
                cost=response._hidden_params.get("response_cost") if self.price else None,  # noqa: SLF001
                model=response.model,
            )
        elif choice.message.content is None and choice.finish_reason != "length":
            raise ProviderError("malformed reply: it has no content")
        else:
            used = Usage(model=response.model)
        return Reply(
            text=choice.message.content or "",
            reasoning=getattr(choice.message, "reasoning_content", None) or "",
            cut_off=choice.finish_reason == "length",
            usage=used,
        )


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
    found = litellm.validate_environment(model, api_base=base_url)
    # An address has a default with most providers; a key never has.
    missing = [name for name in found["missing_keys"] if not name.endswith("_API_BASE")]
    if missing and not found["keys_in_environment"]:
        hint = "; for a server that needs no key, use local/NAME,base_url=URL" if base_url else ""
        raise UsageError(f"{model} needs {' or '.join(missing)} in the environment{hint}")


def _price(model: str) -> tuple[float, float] | None:
    listed = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
    prices = listed.get("input_cost_per_token"), listed.get("output_cost_per_token")
    return None if prices[0] is None or prices[1] is None else (prices[0] * 1e6, prices[1] * 1e6)


def _fault(error: openai.APIError) -> ProviderError:
    if isinstance(error, ContextWindowExceededError):
        return ProviderError(f"the conversation overflows the model's context: {error}", "stop_episode")
    if isinstance(error, ContentPolicyViolationError):
        return ProviderError(f"a content filter blocked the request: {error}", "stop_episode")
    status = getattr(error, "status_code", None) or 500
    headers = getattr(error, "litellm_response_headers", None)
    return ProviderError.from_http(status if status >= 300 else 500, f"{error} {_code(error)}", headers)


def _code(error: BaseException | None) -> str:
    """The provider's own code, which litellm's message leaves out. It tells a spent quota from a rate limit."""
    if error is None:
        return ""
    body = getattr(error, "body", None)
    return f"({body['code']})" if isinstance(body, dict) and body.get("code") else _code(error.__context__)
