"""Which clues are legal. A clue may not be built from a card, though it may happen to contain one.

Letters alone cannot tell SNOWMAN beside SNOW from CARPET beside CAR. So a known word is built from a card only if
it is related in meaning too. A word that nobody knows has no meaning but its letters, and gets no such benefit.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from coopbench_vectors import ONE, listed, space, spoken

from .inflection import gives_away
from .spelling import is_latin, is_near, pieces, plain, shared_start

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
