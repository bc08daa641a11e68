"""Whether a clue is a board word in another form."""

import re
from functools import lru_cache


def gives_away(clue: str, card: str) -> bool:
    """Whether the clue is the card, inflects it, or shares a word with it."""
    return any(_is_form_of(said, word) for word in _words(card) for said in _words(clue))


def _is_form_of(said: str, word: str) -> bool:
    return said in _forms(word) or word in _forms(said) or _lemma(said) == word


def _words(text: str) -> list[str]:
    parts = re.split("[ -]", text.lower().removesuffix("'s"))
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


@lru_cache(maxsize=20_000)
def _lemma(word: str) -> str:
    """Knows the irregular forms (mice, ran, colder), but gives one reading only: "leaves" is "leave"."""
    import simplemma

    return simplemma.lemmatize(word, "en").lower() if word else word


@lru_cache(maxsize=20_000)
def _forms(word: str) -> frozenset[str]:
    """A word and its regular English inflections."""
    plurals = [word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")]
    plurals += [re.sub("o$", "oes", word), re.sub("fe?$", "ves", word), re.sub("(?<=[^aeiou])y$", "ies", word)]
    # A short syllable doubles its consonant: CAR gives "carred", so "cared" is another word.
    short = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word)
    stem = word + word[-1] if short else re.sub("(?<=..[^e])e$", "", word)
    return frozenset([word, *plurals, stem + "ing", re.sub("(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"])
