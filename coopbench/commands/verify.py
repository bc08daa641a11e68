"""`verify`: check run folders offline."""

from ..files.text import Location
from ..records.folder import Folder
from ..records.verification import Verification, verify_folder
from ..registry import Registry


def verify(*folders: Location, registry: Registry | None = None) -> Verification:
    """Check records against the schemas, and replay them. This proves consistency, not who wrote the replies."""
    registry, result = registry or Registry(), Verification()
    for path in folders:
        verify_folder(Folder(path), registry, result)
    return result
