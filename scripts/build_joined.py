"""Build the table `joined` in plugins/coopbench_vectors, from the other two and spaCy's en_core_web_lg 3.4.

It needs spaCy, and the path of that model's `vocab` folder as its argument. Anchors are frozen with the table.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

PLUGINS = Path(__file__).parent.parent / "plugins"
OUT = PLUGINS / "coopbench_vectors"
FURTHER_WORDS, DIMENSIONS, SCALE = 25_000, 192, 256
COMMON_COMPONENTS = 3
"""The leading components of spaCy's vectors say how frequent a word is, not what it means."""
Array = NDArray[np.float64]


def unit(vectors: Array) -> Array:
    """Each row at length 1, or 0 if it was."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def axes(centred: Array) -> Array:
    """The principal axes as columns, the greatest first."""
    return np.asarray(np.linalg.eigh(centred.T @ centred)[1][:, ::-1])


def further_words(spacy_rows: dict[str, int], listed: list[str]) -> list[str]:
    """The most frequent words that the other tables lack, many of them names; and all of Codenames' associations."""
    lines = (PLUGINS / "coopbench_codenames" / "associations.txt").read_text().splitlines()
    associations = {word.rstrip(":") for line in lines if not line.startswith("#") for word in line.split()}
    known = set(listed)
    words = [word for word in spacy_rows if word.isascii() and word.isalpha() and word not in known]
    return words[:FURTHER_WORDS] + [word for word in words[FURTHER_WORDS:] if word in associations]


if __name__ == "__main__":
    vocab = Vocab().from_disk(sys.argv[1])
    # The rows are in order of frequency, so each word gets the vector of its commonest spelling.
    spacy_rows: dict[str, int] = {}
    for key, row in sorted(vocab.vectors.key2row.items(), key=lambda item: item[1]):
        if key in vocab.strings:
            spacy_rows.setdefault(vocab.strings[key].lower(), row)
    listed = (OUT / "spoken.txt").read_text().split() + (OUT / "understood.txt").read_text().split()
    further = further_words(spacy_rows, listed)
    words = listed + further

    has_vector = np.array([word in spacy_rows for word in words])
    found = unit(vocab.vectors.data[[spacy_rows[word] for word in words if word in spacy_rows]].astype(np.float64))
    found -= found.mean(axis=0)
    third = np.zeros((len(words), found.shape[1] - COMMON_COMPONENTS))
    third[has_vector] = unit(found @ axes(found)[:, COMMON_COMPONENTS:])

    # For the further words, the two older tables are predicted from the third, by least squares.
    older = np.hstack([unit(np.load(OUT / f"{name}.npy").astype(np.float64)) for name in ("minilm", "mpnet")])
    weights = np.linalg.lstsq(third[: len(listed)], older, rcond=None)[0]
    joined = np.hstack([np.vstack([older, third[len(listed) :] @ weights]), third])
    reduced = unit(joined @ axes(joined)[:, :DIMENSIONS]) * SCALE
    np.save(OUT / "joined.npy", reduced.round().clip(-127, 127).astype(np.int8))
    (OUT / "further.txt").write_text("\n".join(further) + "\n")
