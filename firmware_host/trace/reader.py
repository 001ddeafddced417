"""Reads a trace file line by line, however an editor or a shell has saved it."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from firmware_host.errors import BoardlightError
from firmware_host.game.record import Record
from firmware_host.trace.format import BadLine, Entry, parse

MAX_LINE = 1_000_000  # characters; a command with the longest possible game takes less than half
_TYPOGRAPHY = str.maketrans("“”\u00a0", '"" ')


def read_trace(path: Path) -> Iterator[tuple[int, Record | Entry]]:
    """Each line's number and content. Only the first can be a header."""
    try:
        with path.open("rb") as binary:
            encoding = _encoding(binary.peek(2)[:2])
            yield from _entries(path, io.TextIOWrapper(binary, encoding, errors="replace"))
    except OSError as error:
        raise BoardlightError(f"Cannot read the trace {path}: {error.strerror}. Check its path.") from error


def refusal(path: Path, number: int, why: object) -> BoardlightError:
    return BoardlightError(f"{path}, line {number}: {why}")


def _encoding(start: bytes) -> str:
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    if len(start) == 2 and start.count(0) == 1:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def _entries(path: Path, file: io.TextIOWrapper) -> Iterator[tuple[int, Record | Entry]]:
    now, first = 0.0, True
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
        if len(line) >= MAX_LINE:
            raise refusal(
                path, number, f"this line has over {MAX_LINE:,} characters, so the file is no trace."
            )
        if not (text := line.strip().strip("\ufeff\x1a")):
            continue
        try:
            entry = _parsed(text)
        except BadLine as error:
            raise refusal(path, number, error) from None
        if isinstance(entry, Entry):
            if entry.t < now:
                raise refusal(path, number, f'"t" goes back from {now} to {entry.t}. Put the lines in order.')
            now = entry.t
        elif not first:
            raise refusal(
                path, number, "only the first line can be a header. Keep each trace in its own file."
            )
        first = False
        yield number, entry
    if first:
        raise BoardlightError(f"{path} is empty. Save a trace from the page, and replay that.")


def _parsed(text: str) -> Record | Entry:
    try:
        return parse(text)
    except BadLine:
        if text.isascii():
            raise
        return parse(text.translate(_TYPOGRAPHY))
