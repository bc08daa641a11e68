"""People's turns from Cultural Codes (Shaikh et al. 2023), a data set of Codenames Duet."""

import re
from collections.abc import Iterator
from pathlib import Path

from coopbench import Imported, Importer, Instance, UsageError, read_csv

from .rules import GUESSER, SPYMASTER, Outcome, Settings

CLUES, GUESSES = "clue_generation_task", "generate_guess_task"
MOST = 3
BLANK = "(BLANK)"


class Turn(Instance):
    """What the data set has of a deal."""

    board: tuple[str, ...]
    targets: tuple[str, ...]
    max_clue: int


def read(folder: Path) -> Iterator[Imported]:
    """Every turn in the data set's folder, from its `all` files if it has them, and else from all its splits."""
    data = next((each for each in (folder, folder / "data") if (each / CLUES).is_dir()), None)
    if data is None:
        raise UsageError(f"{folder} has no folder {CLUES}; name the data set's folder, which has it and {GUESSES}")
    files = sorted((data / CLUES).glob("*.csv"))
    for name in [file.name for file in files if file.stem == "all"] or [file.name for file in files]:
        # Only these two columns are read: those between them describe the people.
        clues, guesses = (read_csv(data / task / name, ["base_text", "output"]) for task in (CLUES, GUESSES))
        if len(clues) != len(guesses):
            raise UsageError(f"{name} has {len(clues)} rows in {CLUES}, but {len(guesses)} in {GUESSES}")
        for (clue_at, clue_row), (guess_at, guess_row) in zip(clues, guesses, strict=True):
            clue = clue_row["output"].lower()
            if not guess_row["base_text"].lower().endswith(f"hint: {clue}"):
                raise UsageError(f"{guess_at} is not about the clue {clue!r} of {clue_at}; keep the rows in order")
            board, targets = _listed("remaining", guess_row, guess_at), _listed("targets", clue_row, clue_at)
            yield _turn(Turn(board=board, targets=targets, max_clue=min(MOST, len(targets))), clue, guess_row["output"])


def _listed(label: str, row: dict[str, str], where: str) -> tuple[str, ...]:
    found = re.search(rf"{label}: \[([^\]]+)\]", row["base_text"], re.IGNORECASE)
    if not found:
        raise UsageError(f"{where}: base_text has no list of {label}")
    return tuple(word.strip(" '\"").upper() for word in found[1].split(","))


def _turn(deal: Turn, clue: str, said: str) -> Imported:
    # A turn with no guess on file counts as one wrong guess, so that a blank cannot raise the people's accuracy.
    guesses = tuple(dict.fromkeys(word.strip(" .'\"").upper() or BLANK for word in said.split(",")))[: deal.max_clue]
    hits = tuple(word for word in guesses if word in deal.targets)
    score = len(hits) / deal.max_clue
    return Imported(
        players=("human/spymaster", "human/guesser"),
        instance=deal,
        replies=[(SPYMASTER, f"{clue.upper()} {deal.max_clue}"), (GUESSER, said.upper())],
        outcome=Outcome(ending="guessed", score=score, clue=clue, number=deal.max_clue, guesses=guesses, hits=hits),
    )


IMPORTER = Importer(
    name="cultural-codes",
    summary="people's Codenames turns (Shaikh et al. 2023); PATH is the data set's folder",
    game="codenames",
    settings=lambda: Settings(board_size=25, targets=MOST, max_clue=MOST),
    read=read,
    role="guesser",
)
