"""Opens `games.db`: its schema, its version, and what each way of failing means."""

from __future__ import annotations

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from firmware_host.errors import BoardlightError

VERSION = 1
_APPLICATION = int.from_bytes(b"BLGT")
_PATIENCE = 10.0  # seconds to wait for another writer: an import, or the daemon
_SCHEMA = (
    # Ids give the order, because the date of a computer without a clock jumps. A game has a `record`
    # if it was played on the board, and `pgn` if it was imported. The list reads only the first columns.
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        white TEXT NOT NULL, black TEXT NOT NULL, event TEXT NOT NULL, date TEXT NOT NULL,
        score TEXT NOT NULL, plies INTEGER NOT NULL,
        started TEXT, link TEXT, record TEXT,
        digest BLOB UNIQUE, pgn TEXT
    )""",
    "CREATE INDEX games_started ON games (started) WHERE started IS NOT NULL",
    "CREATE INDEX games_link ON games (link) WHERE link IS NOT NULL",
    # The game on the board: a row of `games`, or until its first move just a record.
    "CREATE TABLE board (id INTEGER PRIMARY KEY CHECK (id = 1), game INTEGER, record TEXT)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


class Newer(BoardlightError):
    def __init__(self, path: Path, version: int) -> None:
        super().__init__(
            f"{path} was written by a newer Boardlight (format {version}; this one reads {VERSION}), and was "
            "left untouched. Upgrade Boardlight, or choose another folder with --data-dir."
        )


class Damaged(sqlite3.DatabaseError):
    """SQLite can read the file, but it does not hold what Boardlight wrote."""


def path_in(data_dir: Path) -> Path:
    return data_dir / "games.db"


def is_damage(error: Exception) -> bool:
    """Whether the file itself is at fault, and not the disk, its permissions or another process."""
    return isinstance(error, Damaged) or code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def code_of(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def reading(data_dir: Path) -> Iterator[sqlite3.Connection]:
    """A connection that cannot change the games. With no database yet, it shows an empty one."""
    path = path_in(data_dir)
    connection = _open_to_read(path) if path.exists() else None
    if connection is None:
        connection = sqlite3.connect(":memory:", isolation_level=None)
        _create(connection)
    with closing(connection):
        yield connection


def open_to_write(data_dir: Path) -> sqlite3.Connection:
    """Raises `Newer`, OSError or sqlite3.Error. Even closing a writer changes a file, so a reader looks."""
    data_dir.mkdir(parents=True, exist_ok=True)
    path = path_in(data_dir)
    with reading(data_dir):
        if path.exists() and not os.access(path, os.W_OK):  # SQLite would quietly open it to read
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    connection = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 4000000")
        with transaction(connection):
            if not _has_games(connection, path):
                _create(connection)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All on disk when this ends, or none of it."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def open_alone(path: Path) -> sqlite3.Connection:
    """Reads without locks or shared memory, and so writes not one byte: for a file that nobody writes."""
    logged = Path(f"{path}-wal").exists()
    connection = _connect(path, "mode=ro&vfs=unix-none" if logged else "immutable=1")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _open_to_read(path: Path) -> sqlite3.Connection | None:
    if not Path(f"{path}-wal").exists():
        # An ordinary reader leaves side files. They must not litter a newer database, and if they were
        # read-only or another user's they would stop the next writer.
        with closing(open_alone(path)) as connection:
            _version(connection, path)
        if not os.access(path, os.W_OK):
            return _checked(open_alone(path), path)
    try:
        return _checked(_connect(path, "mode=ro"), path)
    except sqlite3.OperationalError as error:
        if code_of(error) == sqlite3.SQLITE_BUSY:
            raise
    # Even a reader makes an index file beside the database, which a full or read-only disk refuses.
    return _checked(open_alone(path), path)


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=_PATIENCE, isolation_level=None)
    connection.text_factory = lambda text: text.decode("utf-8", "replace")
    return connection


def _checked(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection | None:
    try:
        if _has_games(connection, path):
            return connection
    except BaseException:
        connection.close()
        raise
    connection.close()
    return None


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise Newer(path, version)
    return version


def _has_games(connection: sqlite3.Connection, path: Path) -> bool:
    """False for a database that is still empty."""
    _version(connection, path)
    # One statement, so that another process cannot create the tables between two looks.
    query = "SELECT name, user_version FROM sqlite_master, pragma_user_version WHERE type = 'table'"
    tables = set(connection.execute(query))
    if tables and not {("games", VERSION), ("board", VERSION)} <= tables:
        raise Damaged("it does not have Boardlight's tables")
    return bool(tables)


def _create(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
