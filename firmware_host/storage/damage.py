"""Sets a damaged database aside, and copies the games that can still be read into a new one."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from firmware_host.storage import database

Row = tuple[Any, ...]
_MOST_GAMES = 10_000_000  # a higher count is damage too
_LONGEST_GAP = 1000  # unreadable ids in a row before giving up, where the highest id is lost too


def is_sound(data_dir: Path, stop: Callable[[], bool]) -> bool:
    """Reads the whole database, so it belongs in a thread. Only proof of damage makes it False."""
    try:
        with database.reading(data_dir) as connection:
            connection.set_progress_handler(stop, 20_000)
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except (sqlite3.Error, OSError) as error:
        return not database.is_damage(error)


def set_aside(data_dir: Path) -> Path:
    """Rename the database and its log to a name that is not taken. May raise OSError."""
    path = database.path_in(data_dir)
    names = (data_dir / f"games-damaged-{number}.db" for number in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    for suffix in (
        "-wal",
        "-shm",
        "",
    ):  # the log first: SQLite deletes one that it finds without its database
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


def salvage(aside: Path, into: sqlite3.Connection) -> None:
    """Copy each readable row under its old id. The damaged file is only read; errors are the new one's."""
    with database.transaction(into):
        for table, row in _readable_rows(aside):
            if len(row) == len(into.execute(f"SELECT * FROM {table} LIMIT 0").description):
                into.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _readable_rows(aside: Path) -> Iterator[tuple[str, Row]]:
    """Each is looked up by its id, because a scan would end at the first bad page."""
    with suppress(sqlite3.DatabaseError), closing(database.open_alone(aside)) as old:
        old.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that was cut short
        if row := _row(old, "SELECT * FROM board WHERE id = 1"):
            yield "board", row
        (highest,) = _row(old, f"SELECT seq FROM sqlite_sequence WHERE seq < {_MOST_GAMES}") or (0,)
        number = 0
        while (number := number + 1) <= highest + _LONGEST_GAP:
            if row := _row(old, "SELECT * FROM games WHERE id = ?", number):
                highest = max(highest, number)
                yield "games", row


def _row(old: sqlite3.Connection, query: str, *values: int) -> Row:
    try:
        return old.execute(query, values).fetchone() or ()
    except sqlite3.DatabaseError:
        return ()
