"""Write the newest schemas/ from the pydantic models. A test fails when the two drift apart."""

import json
from pathlib import Path

from coopbench import Leaderboard, Record
from coopbench.format.abandoned import Abandoned
from coopbench.format.journal import JournalLine
from coopbench.format.manifest import Manifest
from coopbench.format.private import PrivateLine
from coopbench.format.schemas import generate
from coopbench.format.stored import FORMAT
from coopbench.format.study import StudyLine
from coopbench.format.waste import Sent, Wasted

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
