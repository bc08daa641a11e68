"""Wiktionary as a word validator, as in the Word Synchronization paper.

Words are looked up in batches, within Wikimedia's rate limits, and once only.
"""

import json
import logging
import os
import re
import threading
import time
from collections.abc import Sequence
from http.client import HTTPException
from importlib.metadata import version
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode
from urllib.request import Request, urlopen

from coopbench import ProviderError, UsageError, Validator, WordCache, hookimpl

URL = "https://en.wiktionary.org/w/api.php"
LANGUAGES = {
    "ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish",
    "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "lv": "Latvian", "nl": "Dutch",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "tr": "Turkish",
    "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
WORDS_A_REQUEST = 25
"""Each is asked for in two spellings, and a request takes 50 titles."""
MOST_CONTINUATIONS = 20
_NO_TITLE = re.compile(r"[#<>\[\]|{}:\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Wiktionary:
    """One language's words. Threads can share it."""

    # The rate limit is on the operator, so all of a process's look-ups take turns.
    _turn = threading.Lock()
    next_request = 0.0

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise UsageError(f"wiktionary has no language {language!r}; choose from {', '.join(LANGUAGES)}")
        self._url = os.environ.get("COOPBENCH_WIKTIONARY_URL", URL)
        contact = os.environ.get("COOPBENCH_CONTACT", "").strip()
        if not self._url.startswith(("http://", "https://")) or not (contact.isascii() and contact.isprintable()):
            raise UsageError(
                "COOPBENCH_WIKTIONARY_URL must be an http(s) address, and COOPBENCH_CONTACT one line of ASCII"
            )
        if not contact:
            logging.getLogger("coopbench").warning(
                "wiktionary allows 10 requests a minute, or 200 if you set COOPBENCH_CONTACT"
            )
        self._agent = f"coopbench/{version('coopbench')} ({contact or 'no contact given'})"
        self._pause = 60 / (200 if contact else 10)
        self._categories = [f"Category:{LANGUAGES[language]} {kind}" for kind in ("lemmas", "non-lemma forms")]
        self._cache = WordCache("wiktionary", "verdicts", f"{self._url} {language}")
        self._wanted: set[str] = set()

    def rejected(self, words: Sequence[str]) -> list[str]:
        """Those of `words` that have no entry in the language. An outage raises `ProviderError`."""
        askable = {word for word in words if word and not _NO_TITLE.search(word) and len(word.encode()) <= 250}
        while True:
            verdicts = self._cache.get(askable)
            missing = askable - verdicts.keys()
            if not missing:
                return [word for word in words if not verdicts.get(word)]
            self._wanted |= missing
            # Whoever has the turn asks for the words of all who wait.
            with self._turn:
                own = sorted(missing & self._wanted)
                if own:
                    self._wait()
                    batch = list(dict.fromkeys([*own, *self._wanted.copy()]))[:WORDS_A_REQUEST]
                    self._cache.put(self._look_up(batch))
                    self._wanted.difference_update(batch)

    def _look_up(self, words: list[str]) -> dict[str, bool]:
        spellings = {word: list(dict.fromkeys([word, word.capitalize()])) for word in words}
        query = {
            "action": "query", "format": "json", "formatversion": 2, "redirects": 1, "maxlag": 5, "prop": "categories",
            "cllimit": "max", "clcategories": "|".join(self._categories),
            "titles": "|".join(title for titles in spellings.values() for title in titles),
        }  # fmt: skip
        moved: dict[str, str] = {}
        pages: dict[str, bool] = {}
        rest: dict[str, Any] = {}
        try:
            for _ in range(MOST_CONTINUATIONS):
                data = self._get(query | rest)
                found = data.get("query", {})
                for move in *found.get("normalized", []), *found.get("redirects", []):
                    moved[_sent_title(move)] = move["to"]
                for page in found.get("pages", []):
                    listed = any(category["title"] in self._categories for category in page.get("categories", []))
                    pages[page["title"]] = pages.get(page["title"], False) or (listed and page["ns"] == 0)
                rest = data.get("continue", {})
                if not rest:
                    # A title that the answer passes over has no verdict, which the KeyError turns into a retry.
                    return {
                        word: max(pages[_follow(title, moved)] for title in titles)
                        for word, titles in spellings.items()
                    }
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise ProviderError("Wiktionary's answer was malformed or incomplete")

    def _get(self, query: dict[str, Any]) -> Any:
        self._wait()
        Wiktionary.next_request = time.monotonic() + self._pause
        request = Request(f"{self._url}?{urlencode(query)}", headers={"User-Agent": self._agent})
        try:
            with urlopen(request, timeout=30) as response:
                data = json.load(response)
        except HTTPError as error:
            with error:
                wait = {"retry-after": error.headers["retry-after"]}
                raise ProviderError.from_http(error.code, error.reason, wait) from None
        except (OSError, HTTPException) as error:
            raise ProviderError(f"the connection failed: {error}") from None
        if "error" in data:  # it comes with a 200
            status = 429 if data["error"]["code"] in ("maxlag", "ratelimited") else 500
            raise ProviderError.from_http(status, json.dumps(data["error"]), response.headers)
        return data

    def _wait(self) -> None:
        time.sleep(max(0, Wiktionary.next_request - time.monotonic()))


def _sent_title(move: dict[str, Any]) -> str:
    """MediaWiki gives back a title that was not in NFC percent-encoded."""
    return unquote(move["from"]) if move.get("fromencoded") else str(move["from"])


def _follow(title: str, moved: dict[str, str]) -> str:
    for _ in moved:
        title = moved.get(title, title)
    return title


@hookimpl
def coopbench_validators() -> list[Validator]:
    summary = "en.wiktionary.org; set COOPBENCH_CONTACT to your email address or URL"
    return [Validator(name="wiktionary", summary=summary, connect=lambda code: Wiktionary(code).rejected, remote=True)]
