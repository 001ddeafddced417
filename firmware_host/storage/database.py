"""Opens `games.db`: to read without changing it, or to write after migrating it."""

from __future__ import annotations

import errno
import fcntl
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from firmware_host.errors import Refused
from firmware_host.storage import old_formats, schema
from firmware_host.storage.lock import is_locked
from firmware_host.storage.schema import VERSION
from firmware_host.words import msg

SALVAGED, DISMISSED = ".salvaged", ".dismissed"  # salvage.py leaves these marks beside a damaged file.
_BUSY_SECONDS = 10.0  # A writer waits this long for another: an import, or the daemon.
_OLDER_DAEMON = msg("An older Boardlight is still running on these games. Restart it, and try again.")
_NO_ROOM_FOR_COPY = msg(
    "These games are in an older format, and there is no room for the temporary copy that reads them. "
    "Make room on the disk, and try again."
)


class Newer(Refused):
    def __init__(self, path: Path, version: int) -> None:
        message = msg(
            "The games were saved by a newer Boardlight, and were left untouched. Upgrade Boardlight."
        )
        detail = f"{path} has format {version}, not {VERSION}; --data-dir chooses another folder"
        super().__init__(message.with_detail(detail))


class Damaged(sqlite3.DatabaseError):
    """SQLite can read the file, but it does not hold what Boardlight wrote."""


class _Writer(sqlite3.Connection):
    """A connection whose transactions wait for those of other processes. See `_only_writer`."""

    log: Path


def path_in(data_dir: Path) -> Path:
    return data_dir / "games.db"


def damaged_files(data_dir: Path) -> list[Path]:
    """The databases that have been set aside, oldest first."""
    names = (re.fullmatch(r"games-damaged-([0-9]+)\.db", path.name) for path in data_dir.glob("games-*.db"))
    return [data_dir / name[0] for name in sorted(filter(None, names), key=lambda name: int(name[1]))]


def unsalvaged_files(data_dir: Path) -> list[Path]:
    """Those of them whose games have not been recovered yet."""
    marks = (SALVAGED, DISMISSED)
    return [path for path in damaged_files(data_dir) if not any(path.with_suffix(m).exists() for m in marks)]


def is_damage(error: Exception) -> bool:
    """Whether the file itself is at fault, and not the disk, its permissions or another process."""
    return isinstance(error, Damaged) or code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def code_of(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def reading(data_dir: Path) -> Iterator[sqlite3.Connection]:
    """A connection that cannot change the games. An older format is read from a migrated copy."""
    with reading_unmigrated(data_dir) as connection, in_todays_format(connection) as current:
        yield current


@contextmanager
def reading_unmigrated(data_dir: Path) -> Iterator[sqlite3.Connection]:
    """The file itself, in whichever format it has. With no database yet, it shows an empty one."""
    path = path_in(data_dir)
    connection = _open_to_read(path) if path.exists() else None
    with closing(connection or in_memory()) as opened:
        yield opened


@contextmanager
def in_todays_format(source: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """The database itself, or a temporary copy that has been migrated. The source is only read."""
    version = schema.version_of(source)
    if not 0 < version < VERSION:
        yield source
        return
    with closing(sqlite3.connect("", isolation_level=None)) as copy:  # A large one spills into TMPDIR.
        copy.text_factory = _decode
        try:
            with transaction(copy), snapshot(source):
                old_formats.copy_rows(source, copy, version, is_damage)
                schema.migrate(copy)
        except sqlite3.OperationalError as error:
            if code_of(error) not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN):
                raise
            raise Refused(_NO_ROOM_FOR_COPY) from error
        yield copy


def in_memory() -> sqlite3.Connection:
    """An empty database with the real tables, and no disk to wait for."""
    connection = sqlite3.connect(":memory:", isolation_level=None)
    schema.migrate(connection)
    return connection


def open_to_write(data_dir: Path, *, holds_lock: bool = False) -> sqlite3.Connection:
    """Open the database, and migrate it in one transaction. Raises `Newer`, OSError or sqlite3.Error.

    An older daemon that is still running would refuse the new format, so its file is not opened.
    """
    data_dir.mkdir(parents=True, exist_ok=True)
    path = path_in(data_dir)
    move_orphaned_log(data_dir)
    with reading_unmigrated(data_dir) as reader:  # Even closing a writer changes a file, so this checks it.
        if schema.version_of(reader) < VERSION and not holds_lock and is_locked(data_dir):
            raise Refused(_OLDER_DAEMON)
        if path.exists() and not os.access(path, os.W_OK):  # SQLite would quietly open it to read.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, factory=_Writer)
    connection.text_factory, connection.log = _decode, Path(f"{path.resolve()}-wal")
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 4000000")
        schema.version_of(connection)  # The first read creates the log.
        with transaction(connection):
            checked_version(connection, path)
            schema.migrate(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def move_orphaned_log(data_dir: Path) -> None:
    """The log of a database that was set aside follows it. SQLite would delete it, with the newest games."""
    path = path_in(data_dir)
    if not path.exists() and (damaged := unsalvaged_files(data_dir)):
        for suffix in ("-shm", "-wal"):
            source, target = Path(f"{path}{suffix}"), Path(f"{damaged[-1]}{suffix}")
            if not target.exists():
                with suppress(FileNotFoundError):
                    source.rename(target)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """When this ends, all of its writes are on disk, or none."""
    with _only_writer(connection):
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield


def checkpoint(connection: sqlite3.Connection) -> None:
    """Move the log into the database, so that it does not grow. A reader or a full disk may prevent that."""
    with suppress(sqlite3.OperationalError), _only_writer(connection):
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")  # The next write then begins the log again.


@contextmanager
def _only_writer(connection: sqlite3.Connection) -> Iterator[None]:
    """Keep other writers out until the commit, and the checkpoint that it may run, are both over.

    SQLite's own lock ends before that checkpoint, and up to 3.51.2 a commit that races it can lose pages.
    Our lock is on the log, because closing any other of SQLite's files would drop SQLite's locks on it.
    """
    if not isinstance(connection, _Writer) or not connection.log.exists():
        yield
        return
    with connection.log.open("rb") as log:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise sqlite3.OperationalError("database is locked") from None
                time.sleep(0.005)
            except OSError:  # The file system has no locks, and saving games matters more.
                break
        yield


@contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """The queries inside this see one state, although the daemon may write meanwhile."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN")
    try:
        yield
    finally:
        connection.rollback()


def open_unlocked(path: Path) -> sqlite3.Connection:
    """Reads without locks or shared memory, and so writes not one byte: for a file that nobody writes."""
    logged = Path(f"{path}-wal").exists()
    connection = _connect(path, "mode=ro&vfs=unix-none" if logged else "immutable=1")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _open_to_read(path: Path) -> sqlite3.Connection | None:
    if not Path(f"{path}-wal").exists():
        # An ordinary reader leaves side files. They must not litter a newer database, and if they were
        # read-only or another user's they would stop the next writer.
        with closing(open_unlocked(path)) as connection:
            _version(connection, path)
        if not os.access(path, os.W_OK):
            return _checked(open_unlocked(path), path)
    try:
        return _checked(_connect(path, "mode=ro"), path)
    except sqlite3.OperationalError as error:
        if code_of(error) == sqlite3.SQLITE_BUSY:
            raise
    # Even a reader makes an index file beside the database, which a full or read-only disk refuses.
    return _checked(open_unlocked(path), path)


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.text_factory = _decode
    return connection


def _decode(text: bytes) -> str:
    return text.decode("utf-8", "replace")


def _checked(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection | None:
    try:
        if checked_version(connection, path):
            return connection
    except BaseException:
        connection.close()
        raise
    connection.close()
    return None


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version = schema.version_of(connection)
    if version > VERSION:
        raise Newer(path, version)
    return version


def checked_version(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format, or 0 while it is empty. Raises `Newer`, and `Damaged` for another program's file."""
    with snapshot(connection):
        version = _version(connection, path)
        try:
            found = schema.columns_in(connection)
        except UnicodeDecodeError:  # SQLite's error quotes the damaged bytes, which Python cannot decode.
            raise Damaged("its list of tables cannot be read") from None
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_ERROR:
                raise
            raise Damaged(str(error)) from error  # A bad byte in the header gives "unsupported file format".
    if (found or version) and not (version > 0 and schema.columns_of(version).items() <= found.items()):
        raise Damaged("it does not have Boardlight's tables")
    return version
