"""The one drawing of a `Screen`, for a study's page and for the report's replays."""

from pathlib import Path
from typing import Any

from ..contracts.screens import Screen

FOLDER = Path(__file__).parent
SCRIPT, STYLE = "cards.js", "cards.css"


def drawn(screen: Screen) -> dict[str, Any]:
    """As the script reads it."""
    return screen.model_dump() | {"groups": [group.model_dump() for group in screen.layout()]}
