"""litellm as a translator: it writes each provider's request, and we send it.

litellm's own calls turn unknown endings into "stop", fill in missing usage, try again unseen, and give a dropped
connection, a bad certificate and a 500 one error. So it is given a client that only hands the request to us.
"""

import os
from collections.abc import Callable
from typing import Any

import httpx
import litellm
import openai
from litellm.llms.custom_httpx.http_handler import HTTPHandler

Json = dict[str, Any]
Answer = Callable[[httpx.Request], httpx.Response]


class _Written(BaseException):
    """It carries the request out through litellm, which would catch an `Exception`."""

    def __init__(self, request: httpx.Request) -> None:
        self.request = request


def _hand_over(request: httpx.Request) -> httpx.Response:
    raise _Written(request)


class Translator:
    """For one model. Its methods block, since litellm may fetch a credential."""

    def __init__(self) -> None:
        self._client: Any = _handler(_hand_over)

    def request(self, arguments: Json) -> httpx.Request | Json:
        """The request for `litellm.completion(**arguments)`.

        With a few small providers litellm takes no client, and so makes the call. This then gives its completion.
        """
        client = self._client
        try:
            completion: Json = litellm.completion(**arguments, client=client).model_dump(warnings=False)
        except _Written as written:
            return written.request
        except openai.APIError as error:
            # litellm does not say beforehand which providers it reaches through OpenAI's library.
            wants_another = "'HTTPHandler' object" in str(error) or "not an instance of" in str(error)
            if not (wants_another and isinstance(client, HTTPHandler)):
                raise
            self._client = _openai_client(arguments)
            return self.request(arguments)
        return completion

    def completion(self, arguments: Json, body: bytes) -> Json:
        """What litellm makes of a response in a form that we do not read ourselves, such as Bedrock's."""
        client = _handler(lambda request: httpx.Response(200, content=body))
        completion: Json = litellm.completion(**arguments, client=client).model_dump(warnings=False)
        return completion


def _handler(answer: Answer) -> Any:
    return HTTPHandler(client=httpx.Client(transport=httpx.MockTransport(answer)))


def _openai_client(arguments: Json) -> Any:
    """With the address and the key that litellm would have given its own."""
    given_key, given_url = arguments.get("api_key"), arguments.get("api_base")
    model, provider, key, url = litellm.get_llm_provider(arguments["model"], api_base=given_url, api_key=given_key)
    key = given_key or key or os.environ.get(f"{provider.upper()}_API_KEY")
    url = given_url or url or named_address(provider)
    if provider == "azure":
        version = arguments.get("api_version") or os.environ.get("AZURE_API_VERSION")
        client = litellm.main.azure_chat_completions.get_azure_openai_client(
            api_key=key or os.environ.get("AZURE_OPENAI_API_KEY"),
            api_base=url,
            api_version=version or litellm.AZURE_DEFAULT_API_VERSION,
            litellm_params=arguments,
            model=model,
        )
    elif url or provider == "openai":
        client = openai.OpenAI(api_key=key or "none", base_url=url)
    else:  # or its key would go to OpenAI
        raise openai.OpenAIError(f"{provider} needs its address: give base_url=URL")
    return client.with_options(http_client=httpx.Client(transport=httpx.MockTransport(_hand_over)), max_retries=0)


def named_address(provider: str) -> str | None:
    """The server that the environment names in place of a provider's own."""
    return os.environ.get(f"{provider.upper()}_BASE_URL") or os.environ.get(f"{provider.upper()}_API_BASE")
