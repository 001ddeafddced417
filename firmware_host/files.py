"""Writing a file so that a pulled plug leaves either the old content or the new."""

from __future__ import annotations

import os
import stat
import tempfile
from pathlib import Path


def write_atomically(path: Path, text: str, *, mode: int | None = None) -> None:
    """Replace `path` with `text`. Without `mode`, a file keeps its permissions. May raise OSError."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.stat() if path.exists() else None
    if mode is None:
        mode = stat.S_IMODE(before.st_mode) if before else 0o644
    handle, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        os.chmod(scratch, mode)
        if (
            before and hasattr(os, "geteuid") and os.geteuid() == 0
        ):  # sudo must not take the file from its owner
            os.chown(scratch, before.st_uid, before.st_gid)
        os.replace(scratch, path)
    except BaseException:
        Path(scratch).unlink(missing_ok=True)
        raise
    if os.name == "posix":  # the rename is only durable once the folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
