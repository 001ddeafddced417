"""The daemon's hold on the database. Calls wait for the disk, so after `load` one thread makes them."""

from __future__ import annotations

import logging
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from firmware_host.storage import database, played, salvage
from firmware_host.storage.lock import lock
from firmware_host.storage.played import Played
from firmware_host.storage.reserve import Reserve
from firmware_host.words import Message

log = logging.getLogger(__name__)
T = TypeVar("T")

SALVAGE_RETRY_SECONDS = 30.0  # A salvage that failed waits this long, because each try writes all the games.


class DatabaseWriter:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.damaged = False  # Damage was seen elsewhere, so the next `run` sets the file aside.
        self.warning: Message | None = None  # It tells of a file that has been set aside.
        self.can_dismiss = False  # The salvage that the warning tells of is done.
        self.reserve = Reserve(data_dir)
        self._salvage_due = 0.0
        self._lock: int | None = None
        self._connection: sqlite3.Connection | None = None
        self._file: os.stat_result | None = None

    @property
    def needs_salvage(self) -> bool:
        return self.damaged or (self.warning is not None and not self.can_dismiss)

    @property
    def needs_care(self) -> bool:
        """Whether `save` has work to do even with no game to write."""
        return self.needs_salvage or self.reserve.is_spent

    def load(self) -> Played | None:
        """The game that was on the board. Raises only for a second daemon and a newer database."""
        try:
            self._take_lock()
            try:
                return self._last_game()
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error) or isinstance(error, played.Unreadable):
                    raise
            self._set_aside()
            return self._last_game()
        except (sqlite3.Error, OSError) as error:
            log.warning("The last game could not be read from %s: %s", self.data_dir, error)
            return None
        finally:
            self._note_salvage()

    def run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Do a job on the database. If that proves damaged, the job is done again on what is salvaged."""
        try:
            if not self.damaged:
                return job(self._connect())
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, played.Unreadable):
                raise
            if not database.is_damage(error):
                self._disconnect()  # A connection does not notice that the disk can be written again.
                raise
        self._set_aside()
        return job(self._connect())

    def save(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Like `run`, for the games on the board. They alone may use the reserve."""
        try:
            saved = self.run(job)
        except (sqlite3.Error, OSError) as error:
            if not self.reserve.spend(error):
                raise
            saved = self.run(job)
        self.reserve.keep()
        if self._connection and not self.reserve.is_kept:
            database.checkpoint(self._connection)
        return saved

    def dismiss_warning(self) -> None:
        salvage.dismiss(self.data_dir)
        self._note_salvage()

    def close(self) -> None:
        self._disconnect()
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _set_aside(self) -> None:
        # The file is renamed while still open, because SQLite writes no log back into a file that has moved.
        salvage.set_aside(self.data_dir)
        self.damaged = False
        self._disconnect()
        self._note_salvage()

    def _note_salvage(self) -> None:
        with suppress(OSError):
            self.warning = salvage.warning(self.data_dir)
            self.can_dismiss = self.warning is not None and not salvage.waiting(self.data_dir)

    def _last_game(self) -> Played | None:
        with suppress(sqlite3.OperationalError, OSError):  # A disk that refuses writes can still be read.
            database.open_to_write(self.data_dir, holds_lock=True).close()  # It migrates an older file.
        with database.reading(self.data_dir) as connection:
            return played.on_the_board(connection) or salvage.last_game(self.data_dir)

    def _connect(self) -> sqlite3.Connection:
        path = database.path_in(self.data_dir)
        if self._file and not (path.exists() and os.path.samestat(self._file, path.stat())):
            self._disconnect()  # Someone has deleted or replaced the file, and writes to it would be lost.
        if self._connection is None:
            self._take_lock()
            self._connection = database.open_to_write(self.data_dir, holds_lock=True)
            self._file, self._salvage_due = path.stat(), 0.0
        if self.needs_salvage and time.monotonic() >= self._salvage_due:
            self._salvage(self._connection)
        return self._connection

    def _salvage(self, connection: sqlite3.Connection) -> None:
        """It comes before any save, so that games keep their order. If it fails, it stops no save: a disk
        with no room for all the old games may still have room for today's."""
        try:
            salvage.finish(self.data_dir, connection)
        except (sqlite3.Error, OSError) as error:
            log.info("The damaged games could not be salvaged yet: %s", error)
            self._salvage_due = time.monotonic() + SALVAGE_RETRY_SECONDS
        self._note_salvage()

    def _take_lock(self) -> None:
        if self._lock is None:
            self._lock = lock(self.data_dir)

    def _disconnect(self) -> None:
        connection, self._connection, self._file = self._connection, None, None
        if connection is not None:
            with suppress(sqlite3.Error):
                connection.close()
