"""Sets a damaged database aside, and copies the games that can still be read into a new one."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from firmware_host.storage import database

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
    """Copy each readable row under its old id. The damaged file is only read."""
    with (
        suppress(sqlite3.DatabaseError),
        closing(database.open_alone(aside)) as old,
        database.transaction(into),
    ):
        old.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that was cut short
        _copy(old, into, "board", 1)
        highest, gap = _highest_id(old), 0
        for number in itertools.count(1):
            gap = 0 if _copy(old, into, "games", number) else gap + 1
            if number >= highest and gap >= _LONGEST_GAP:
                break


def _highest_id(old: sqlite3.Connection) -> int:
    try:
        highest = old.execute("SELECT max(seq) FROM sqlite_sequence").fetchone()[0]
    except sqlite3.DatabaseError:
        return 0
    return highest if isinstance(highest, int) and highest < 10_000_000 else 0


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, table: str, number: int) -> bool:
    try:
        row = old.execute(f"SELECT * FROM {table} WHERE id = ?", (number,)).fetchone()
    except sqlite3.DatabaseError:
        return False
    if row is not None:
        new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    return row is not None
