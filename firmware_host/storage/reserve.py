"""Room that is kept back on the disk, so that games are still saved when something else has filled it."""

from __future__ import annotations

import errno
import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from firmware_host.storage import database

BYTES = 1 << 20  # It holds several hundred games.


class Reserve:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / ".reserve"
        self.is_spent = False  # The disk has no room to keep it back.

    @property
    def is_kept(self) -> bool:
        return os.path.isfile(self._path) and self._path.stat().st_size == BYTES

    def keep(self) -> None:
        """Take the room, unless it is taken already or the disk would then be nearly full."""
        with suppress(OSError):
            if not self.is_kept and shutil.disk_usage(self._path.parent).free >= 2 * BYTES:
                self._path.write_bytes(os.urandom(BYTES))  # Zeros take no room on a disk that compresses.
            self.is_spent = not self.is_kept

    def spend(self, error: Exception) -> bool:
        """Give the room up if `error` comes from a full disk. Returns whether there was any to give."""
        with suppress(OSError):
            # SQLite calls it an I/O error if there is no room for the index of its log.
            is_full = database.code_of(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            is_full |= getattr(error, "errno", None) == errno.ENOSPC
            if is_full and shutil.disk_usage(self._path.parent).free < BYTES:
                self._path.unlink()
                self.is_spent = True
                return True
        return False
