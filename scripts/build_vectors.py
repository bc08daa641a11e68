"""Build the anchors' word vectors in plugins/coopbench_vectors. It takes a few minutes.

The anchors are frozen with their games' versions: if the files change, raise both games' versions.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
import simplemma
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from spellchecker import SpellChecker

HERE = Path(__file__).parent
OUT = HERE.parent / "plugins" / "coopbench_vectors"
MODELS = {"minilm": "sentence-transformers/all-MiniLM-L6-v2", "mpnet": "sentence-transformers/all-mpnet-base-v2"}
KNOWN, COMMON, DIMENSIONS, SCALE = 45_000, 10_000, 128, 256


def vocabulary() -> tuple[list[str], list[str]]:
    """The words that the bots say, and those that they only understand."""
    counts = SpellChecker().word_frequency.dictionary
    words = sorted((word for word in counts if word.isascii() and word.isalpha()), key=lambda w: (-counts[w], w))
    lines = (HERE / "unspoken.txt").read_text().splitlines()
    banned = {word for line in lines if not line.startswith("#") for word in line.split()}
    banned |= set((files("better_profanity") / "profanity_wordlist.txt").read_text().splitlines())
    spoken = {
        word: None
        for word in words[:COMMON]
        if len(word) > 2 and word not in banned
        if simplemma.is_known(word, "en") and simplemma.lemmatize(word, "en") == word
    }
    return list(spoken), [word for word in words[:KNOWN] if word not in spoken]


def compress(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """The leading principal components, as integer vectors of length SCALE."""
    centred = vectors.astype(np.float64) - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
    reduced = centred @ axes
    reduced *= SCALE / np.linalg.norm(reduced, axis=1, keepdims=True)
    return np.asarray(reduced.round().clip(-127, 127), np.int8)


if __name__ == "__main__":
    spoken, understood = vocabulary()
    (OUT / "spoken.txt").write_text("\n".join(spoken) + "\n")
    (OUT / "understood.txt").write_text("\n".join(understood) + "\n")
    for name, model in MODELS.items():
        encoded = SentenceTransformer(model).encode(spoken + understood, batch_size=256, normalize_embeddings=True)
        np.save(OUT / f"{name}.npy", compress(np.asarray(encoded)))
