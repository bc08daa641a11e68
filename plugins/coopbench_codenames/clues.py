"""Which clues are legal. A clue may not be built from a card, though it may happen to contain one.

Letters alone cannot tell SNOWMAN beside SNOW from CARPET beside CAR. So a known word is built from a card only if
it is related in meaning too. A word that nobody knows has no meaning but its letters, and gets no such benefit.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

from coopbench import caseless
from coopbench_vectors import ONE, listed, space, spoken

TABLE = "joined"
RELATED = ONE * 3 // 10
CLOSELY_RELATED = ONE * 6 // 10
SHORTEST = 3
"""A shorter run of letters is in too many words to mean anything."""
_PREFIXES = frozenset("anti de dis en fore inter mid mini mis multi non pre re semi sub super un".split())  # noqa: SIM905
_SUFFIX = re.compile(
    "(?:able|age|al|ary|dom|ed|e?er|en|ery|ess|ette?|ful|hood|i?an|ic|ie|ier|iest|ify|ine|ing|ion|is[ehmt]|ity|ive|ize"
    "|less|let|like|ling|ly|ment|ness|or|ous|ry|ship|y){1,2}s?"
)

_ACCENT = re.compile("[\u0300-\u036f]")
_LATIN_NAME = re.compile(r"LATIN .*?\b([A-Z])\b")


def objection(clue: str, board: Sequence[str]) -> str | None:
    """Why a clue is illegal on this board, or None if it is legal."""
    return _objection(clue, tuple(board))


@lru_cache(maxsize=4096)  # a bot tries its clue, and then the rules do
def _objection(clue: str, board: tuple[str, ...]) -> str | None:
    if board and all(map(is_latin, board)) and not is_latin(plain(clue)):
        return "it is not written in the board's alphabet"
    for card in board:
        if _is_built_from(clue, card):
            return f'it is too close to "{card}", which is on the board'
    for said in pieces(clue):
        glued = _glued(said, board)
        if glued:
            return f'it is made of "{glued[0]}" and "{glued[1]}", which are on the board'
    return None


@lru_cache(maxsize=200_000)
def _is_built_from(clue: str, card: str) -> bool:
    if gives_away(plain(clue), plain(card)):
        return True
    # The parts of a hyphenated word that is known as a whole, such as "x-ray", are not judged as words.
    said_words = pieces(clue)[-1:] if listed(pieces(clue)[-1], TABLE) else pieces(clue)
    for said in said_words:
        known = listed(said, TABLE)
        for word in pieces(card):
            if said == word or (_is_derived(known, word) if known else _is_spelt_from(said, word)):
                return True
    return False


def _is_derived(said: str, word: str) -> bool:
    """For a known word: a compound or derivative, either way round, or another spelling."""
    if _extends(said, word) or _extends(word, said):
        least = RELATED
    elif is_near(said, word) or shared_start(said, word) >= max(4, len(word) - 2):
        least = CLOSELY_RELATED
    else:
        return False
    return space(TABLE).similarities(said, [word])[0] >= least


def _extends(long: str, short: str) -> bool:
    """Whether `long` is `short` with a common word or an affix at one end."""
    if len(short) < SHORTEST or short[:-1] not in long:
        return False
    head, found, tail = long.rpartition(short)
    if found and tail in ("", "s") and (head in _PREFIXES or _is_common(head)):
        return True
    # A suffix may double the last consonant, or take the place of a last e or y.
    stems = [short, short + short[-1], *([short[:-1]] if short[-1] in "ey" else [])]
    if any(long.startswith(stem) and _SUFFIX.fullmatch(long[len(stem) :]) for stem in stems):
        return True
    return long.startswith(short) and _is_common(long[len(short) :])


def _is_spelt_from(said: str, word: str) -> bool:
    """For an unknown word: any use of the card's letters that a partner could see through."""
    said, word = _undoubled(said), _undoubled(word)
    if len(word) < SHORTEST:
        return said == word
    stem = word[:-1] if len(word) > 4 else word
    is_inside = stem in said if len(word) > SHORTEST else said.startswith(word) or said.endswith(word)
    is_part = len(said) > SHORTEST and said in word
    is_shuffled = sorted(said) == sorted(word)
    sounds_alike = len(_consonants(word)) >= SHORTEST and _consonants(said) == _consonants(word)
    return is_inside or is_part or is_shuffled or sounds_alike or is_near(said, word)


def _glued(said: str, board: Sequence[str]) -> tuple[str, str] | None:
    """Two cards that the clue consists of. An unknown word may not even contain two, or their beginnings or ends."""
    whole_cards_only = listed(said, TABLE) is not None
    words = {word: card for card in board for word in pieces(card)}

    def card_of(part: str) -> str | None:
        if whole_cards_only or len(part) < SHORTEST:
            return words.get(part)
        return next((card for word, card in words.items() if word.startswith(part) or word.endswith(part)), None)

    inside = list(dict.fromkeys(card for word, card in words.items() if len(word) >= SHORTEST and word in said))
    if len(inside) > 1 and not whole_cards_only:
        return inside[0], inside[1]
    for cut in range(1, len(said)):
        first, second = card_of(said[:cut]), card_of(said[cut:])
        if first and second:
            return first, second
    return None


def _is_common(word: str) -> bool:
    """Short words must be commoner than long ones, since every list has some that are only syllables."""
    if len(word) > 4:
        return listed(word, "minilm") is not None
    return len(word) >= SHORTEST and (word in _common_words() or word.removesuffix("s") in _common_words())


@cache
def _common_words() -> frozenset[str]:
    return frozenset(spoken())


def _undoubled(word: str) -> str:
    """With letters that are repeated more than twice made single, as in "cuuup"."""
    return re.sub(r"(.)\1{2,}", r"\1", word)


def _consonants(word: str) -> str:
    """Roughly how a word sounds, so that "kastl" is "castle"."""
    sounds = word.replace("ph", "f").translate(str.maketrans("cqz", "kks"))
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouy]", "", sounds))


def gives_away(clue: str, card: str) -> bool:
    """Whether the clue is the card, inflects it, or shares a word with it."""
    pairs = product(_words(clue), _words(card))
    return any(said in _forms(word) or word in _forms(said) or _lemma(said) == word for said, word in pairs)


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


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Without letter case, accents, or fancy forms of Latin letters: Ørbït and ᴏʀʙɪᴛ are both orbit."""
    letters = []
    for char in _ACCENT.sub("", unicodedata.normalize("NFD", caseless(text))):
        latin = None if char.isascii() else _LATIN_NAME.match(unicodedata.name(char, ""))
        letters.append(latin[1].lower() if latin else char)
    return unicodedata.normalize("NFC", "".join(letters))


@lru_cache(maxsize=20_000)
def pieces(text: str) -> tuple[str, ...]:
    """The plain words of a phrase or a hyphenated word, and all of them run together."""
    words = re.findall(r"[^ '._&\u200c\u200d-]+", plain(text).removesuffix("'s"))
    return tuple(dict.fromkeys([*words, "".join(words)]))


@lru_cache(maxsize=20_000)
def is_latin(text: str) -> bool:
    """Whether all its letters are those of the Latin alphabet, accented or not."""
    return all(unicodedata.name(char, "").startswith("LATIN") for char in text if char.isalpha())


def is_near(one: str, other: str) -> bool:
    """Whether one could be a misspelling of the other: a slip apart, or two slips in a long word."""
    from rapidfuzz.distance import OSA

    longest = max(len(one), len(other))
    return longest >= 4 and OSA.distance(one, other) <= (2 if longest >= 7 else 1)


def shared_start(one: str, other: str) -> int:
    from rapidfuzz.distance import Prefix

    return Prefix.similarity(one, other)


@lru_cache(maxsize=200_000)
def look_alike(clue: str, card: str) -> bool:
    """Whether a clue may have been picked for its letters. This is generous, and refuses nothing."""
    for said in pieces(clue):
        for word in pieces(card):
            runs = [word[start : start + 4] for start in range(max(1, len(word) - 3))]
            is_part = len(said) >= 3 and said in word
            if is_part or any(run in said for run in runs) or shared_start(said, word) >= 3 or is_near(said, word):
                return True
    return False
