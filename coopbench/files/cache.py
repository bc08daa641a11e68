"""What a slow or paid service has said about words, kept on disk."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlite3 import Connection


class WordCache:
    """The answers of one `source`, by word, in `NAME.sqlite` in the user's cache folder.

    An answer is a number, text or bytes. Threads and processes can share the cache.
    """

    def __init__(self, name: str, table: str, source: str) -> None:
        if not table.isidentifier():
            raise ValueError(f"{table!r} cannot name a table")
        self._name, self._table, self._source = name, table, source

    def get(self, words: Collection[str]) -> dict[str, Any]:
        """The answers that are kept for any of `words`."""
        # The columns go by position, since the caches that users have name them in different ways.
        query = (
            f"WITH kept (source, word, answer) AS (SELECT * FROM {self._table}) "
            f"SELECT word, answer FROM kept WHERE source = ? AND word IN ({','.join('?' * len(words))})"
        )
        with self._open() as database:
            return dict(database.execute(query, [self._source, *words]))

    def put(self, answers: Mapping[str, Any]) -> None:
        """Keep `answers`, in place of any earlier ones for those words."""
        rows = [(self._source, word, answer) for word, answer in answers.items()]
        with self._open() as database:
            database.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator["Connection"]:
        import sqlite3

        from platformdirs import user_cache_path

        path = user_cache_path("coopbench", ensure_exists=True) / f"{self._name}.sqlite"
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute(
                f"CREATE TABLE IF NOT EXISTS {self._table} (source, word, answer, PRIMARY KEY (source, word))"
            )
            yield database
