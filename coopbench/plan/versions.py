"""Which games, in which versions, a command means in a folder that may hold some already."""

from collections.abc import Sequence

from ..contracts.game import Game
from ..errors import UsageError
from ..format.manifest import Manifest
from ..registry import Registry


class Versions:
    """Resolves games' names for one folder, so that the command that made it means the same after an upgrade."""

    def __init__(self, registry: Registry, held: Manifest) -> None:
        self._games = registry.games
        self._held = held
        self.every_game: tuple[str, ...] | None = None
        """What an order that names no game was taken to mean, once there has been one."""
        self.notices: dict[str, None] = {}
        """What the user would have got in a new folder."""

    def games(self, names: Sequence[str]) -> list[Game]:
        """The games of those names; for no names, every game."""
        if any("/" in name or "=" in name for name in names):
            raise UsageError("give -p before each player, and join its options with commas and no spaces")
        return [self.game(name) for name in [name.lower() for name in names] or self._every_name()]

    def game(self, name: str) -> Game:
        """`NAME@VERSION` is that version. A bare name is the folder's version, or else the newest."""
        newest = self._games[name]
        held = [protocol.version for protocol in self._held.protocols.values() if protocol.game == name]
        if not held or newest.version in held:
            return newest
        old = f"{name}@{max(held)}"
        if old not in self._games:
            raise UsageError(f"the folder holds {old}, which is not installed; install it, or choose another --out")
        notice = f"the folder goes on with {old}; for the newer {name}@{newest.version}, choose another --out"
        self.notices[notice] = None
        return self._games[old]

    def _every_name(self) -> tuple[str, ...]:
        installed = tuple(game.name for game in self._games)
        self.every_game = tuple(name for name in self._held.every_game or installed if name in installed)
        left_out = [name for name in installed if name not in self.every_game]
        if left_out:
            self.notices[f"the folder was begun without {', '.join(left_out)}; name a game to add it"] = None
        return self.every_game
