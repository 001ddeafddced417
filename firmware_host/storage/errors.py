"""What to tell the user when the database cannot be read or written."""

from __future__ import annotations

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firmware_host.errors import Refused
from firmware_host.storage import database
from firmware_host.storage.played import Unreadable
from firmware_host.words import Message, msg

DAMAGED = msg(
    "The file of saved games is damaged. Start Boardlight again: it sets the file aside, "
    "and keeps the games that can be read."
)
NEARLY_FULL = msg(
    "The disk is full. Games are still saved, in room that the board had kept back. Make room soon."
)
UNUSABLE = msg(
    "The saved games could not be read or written. Check that the disk has room, "
    "and that this user may write to it."
)


def not_saved(error: Exception) -> Message:
    """The page's standing warning while the game on the board cannot be written."""
    code, number = database.code_of(error), getattr(error, "errno", None)
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT):
        return msg(
            "The game is not being saved, because the disk is full. Saving resumes when there is room."
        )
    if code == sqlite3.SQLITE_READONLY or number in (errno.EROFS, errno.EACCES, errno.EPERM):
        return msg("The game is not being saved, because the disk is read-only. Saving resumes when it can.")
    return msg(
        "The game is not being saved, because the disk cannot be written. "
        "It may be full or read-only. Saving resumes when it can."
    ).with_detail(error)


@contextmanager
def explained(data_dir: Path) -> Iterator[None]:
    """Turns the database's errors into a `Refused` that names the cause and the fix."""
    try:
        yield
    except BrokenPipeError:  # Whoever read the output has had enough.
        raise
    except (sqlite3.Error, OSError) as error:
        if isinstance(error, Unreadable):
            message = msg("Game {number} is damaged, and cannot be read.", number=error.number or 0)
            raise Refused(message) from error
        message = DAMAGED if database.is_damage(error) else UNUSABLE
        raise Refused(message.with_detail(f"{database.path_in(data_dir)}: {error}")) from error
