"""Write schemas/ from the pydantic models. A test fails when the two drift apart."""

import json
from pathlib import Path

from coopbench import Leaderboard, Record
from coopbench.records.folder import JournalLine
from coopbench.records.manifest import Manifest
from coopbench.records.schemas import generate

MODELS = {"episode": Record, "run": Manifest, "journal": JournalLine, "leaderboard": Leaderboard}

if __name__ == "__main__":
    for name, model in MODELS.items():
        path = Path(__file__).parent.parent / "schemas" / f"{name}.v1.json"
        path.write_text(json.dumps(generate(model), indent=1) + "\n")
