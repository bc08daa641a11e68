"""Write the newest schemas/ from the pydantic models. A test fails when the two drift apart."""

import json
from pathlib import Path

from coopbench import Leaderboard, Record
from coopbench.format import FORMAT
from coopbench.format.journal import JournalLine, Sent, Wasted
from coopbench.format.manifest import Manifest
from coopbench.format.schemas import generate
from coopbench.format.study import Abandoned, PrivateLine, StudyLine

MODELS = {
    "episode": Record,
    "run": Manifest,
    "journal": JournalLine,
    "study": StudyLine,
    "abandoned": Abandoned,
    "private": PrivateLine,
    "waste": Wasted,
    "sent": Sent,
    "leaderboard": Leaderboard,
}

if __name__ == "__main__":
    for name, model in MODELS.items():
        path = Path(__file__).parent.parent / "schemas" / f"{name}.v{FORMAT}.json"
        path.write_text(json.dumps(generate(model), indent=1) + "\n")
