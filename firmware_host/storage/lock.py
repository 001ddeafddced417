"""Keeps a second daemon away from a data folder. The lock ends with its process, however that ends."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from firmware_host.errors import BoardlightError


class InUse(BoardlightError):
    def __init__(self, data_dir: Path) -> None:
        super().__init__(
            f"Another Boardlight is already running on {data_dir}. Stop it (the service with "
            "`sudo systemctl stop boardlight`), or choose another folder with --data-dir."
        )


def lock(data_dir: Path) -> int:
    """A descriptor that holds the lock until it is closed. Raises `InUse`, or OSError without a folder."""
    data_dir.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        import msvcrt

        handle = os.open(data_dir / "daemon.lock", os.O_RDWR | os.O_CREAT)
        try:
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            os.close(handle)
            raise InUse(data_dir) from None
    else:
        import fcntl

        handle = os.open(data_dir, os.O_RDONLY)  # the folder itself, which a full or read-only disk allows
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(handle)
            raise InUse(data_dir) from None
        except OSError:  # a file system without locks: saving games matters more
            pass
    return handle
