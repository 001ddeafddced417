"""Reads lichess's CSV of puzzles row by row: plain or `.zst`, as published or as a spreadsheet saves it."""

from __future__ import annotations

import io
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import chess
from pydantic import Field

from firmware_host.errors import Refused
from firmware_host.features.puzzles import database
from firmware_host.features.puzzles.builtin import builtin
from firmware_host.features.puzzles.puzzle import Puzzle, piece_count
from firmware_host.game.position import COMPOSED, IDLE_RIGHTS, read_position
from firmware_host.game.record import Value
from firmware_host.typed_text import NotText, as_text, cells_of, delimiter_of, plain
from firmware_host.words import Message, joined, msg

MAX_LINE = 4000  # A row of lichess's has some 200 characters.
BATCH = 2000  # Progress is told, and the new puzzles are stored, after this number of rows.
PREAMBLE = 20  # A file that has no puzzle after this number of rows is not lichess's.
# lichess's file unpacks to a few times its size. One that grows far more holds no real puzzles, and would
# cost much work for few bytes. A line counts as at least a usual row, since even a short one is work.
_MAX_GROWTH = 300
_ROW_BYTES = 200
_SWOLLEN = msg("{file} unpacks to far more than a file of puzzles does. Download it again from lichess.")
_ZSTD = re.compile(
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"
)  # A parallel packer begins with a skip frame.
_USUAL = {"puzzleid": 0, "fen": 1, "moves": 2, "rating": 3, "themes": 7}
_FEN = re.compile(r"(?:[1-8pnbrqk]{1,8}/){7}", re.IGNORECASE)
_RATING = re.compile(
    r"(\d?)[,.' ]?(\d{3})(?:[.,]0{1,2})?"
)  # A spreadsheet may write 1500 as 1,500 or 1500.00.


class Filter(Value):
    min_rating: int = Field(0, ge=0, le=9999)
    max_rating: int = Field(9999, ge=0, le=9999)
    themes: str = Field("", max_length=200)  # A puzzle needs one of these, which commas or spaces part.
    max_pieces: int = Field(32, ge=2, le=32)


@dataclass(slots=True)
class Counts:
    added: int = 0
    known: int = 0
    filtered: int = 0
    refused: int = 0

    @property
    def summary(self) -> Message:
        sentence = msg(
            "New puzzles: {added}. Already stored: {known}. Filtered out: {filtered}. Refused: {refused}."
        )
        return sentence.fill(added=self.added, known=self.known, filtered=self.filtered, refused=self.refused)


def import_puzzles(
    source: IO[bytes], name: str, wanted: Filter, connection: sqlite3.Connection, counts: Counts
) -> Iterator[Message | None]:
    """Yields why each bad row is refused, and None after each batch. A `Refused` keeps the rows before it."""
    themes, batch = set(wanted.themes.lower().replace(",", " ").split()), list[Puzzle]()

    def store() -> None:
        added = database.add(connection, (each for each in batch if each.id not in builtin()))
        if added < len(batch):
            database.add_last_moves(connection, batch)
        counts.added, counts.known = counts.added + added, counts.known + len(batch) - added
        batch.clear()

    try:
        for count, (number, row) in enumerate(_rows(_lines(source, name), name), 1):
            try:
                if puzzle := _puzzle(row, wanted, themes):
                    batch.append(puzzle)
                else:
                    counts.filtered += 1
            except Refused as refusal:
                counts.refused += 1
                yield joined(msg("{file}: line {line} was refused.", file=name, line=number), refusal.message)
            if count % BATCH == 0:
                store()
                yield None
    finally:
        store()


def _lines(source: IO[bytes], name: str) -> Iterator[str]:
    import zstandard  # Only an import needs it.

    binary = io.BufferedReader(source)  # type: ignore[type-var]
    unpacker = _Unpacked(binary, name) if _ZSTD.match(binary.peek(4)) else None
    try:
        text = as_text(io.BufferedReader(unpacker) if unpacker else binary)
        while line := text.readline(MAX_LINE):
            if len(line) >= MAX_LINE:
                raise Refused(_foreign(name))
            yield line
    except NotText:
        raise Refused(_foreign(name)) from None
    except zstandard.ZstdError:
        raise Refused(msg("{file} is cut short or damaged. Download it again.", file=name)) from None


class _Unpacked(io.RawIOBase):
    """It unpacks frame after frame in little memory. Unlike the library's reader, it notices a cut file."""

    def __init__(self, packed: IO[bytes], name: str) -> None:
        import zstandard

        self._packed = packed
        self._name = name
        self._allowance = 500 * _ROW_BYTES
        self._zstd = zstandard
        self._frame: zstandard.ZstdDecompressionObj | None = None
        self._input = b""
        self._output = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not self._output:
            # A kilobyte cannot unpack to more than a few tens of megabytes.
            if not (block := self._input or self._packed.read(1024)):
                if self._frame:
                    raise self._zstd.ZstdError
                return 0
            frame = self._frame or self._zstd.ZstdDecompressor().decompressobj()
            output = frame.decompress(block)
            self._frame, self._input = (None, frame.unused_data) if frame.eof else (frame, b"")
            self._allowance += _MAX_GROWTH * (len(block) - len(self._input))
            self._allowance -= max(len(output), _ROW_BYTES * max(output.count(b"\n"), output.count(b"\r")))
            if self._allowance < 0:
                raise Refused(_SWOLLEN.fill(file=self._name))
            self._output = memoryview(output)
        size = min(len(buffer), len(self._output))
        buffer[:size], self._output = self._output[:size], self._output[size:]
        return size


def _rows(lines: Iterator[str], name: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells. A title, a header and empty rows are passed over."""
    columns, delimiter, skipped, begun = _USUAL, "", 0, False
    for number, line in enumerate(lines, 1):
        line = line if line.isascii() else plain(line)
        if not line.strip(' \t\r\n\x1a,;"|'):
            continue
        delimiter = delimiter if begun or columns is not _USUAL else delimiter_of(line)
        cells = cells_of(line, delimiter)
        if "fen" in (names := [re.sub(r"\W|_", "", cell.lower()) for cell in cells[:20]]):
            if missing := [key for key in _USUAL if key not in names]:
                raise Refused(
                    msg(
                        "{file} has no column {column}. Keep lichess's columns.", file=name, column=missing[0]
                    )
                )
            columns = {key: names.index(key) for key in _USUAL}
        elif begun or _FEN.search(line):
            begun = True
            yield number, {key: cells[index] for key, index in columns.items() if index < len(cells)}
        elif (skipped := skipped + 1) > PREAMBLE:
            break
    if not begun:
        raise Refused(_foreign(name))


def _puzzle(row: dict[str, str], wanted: Filter, themes: set[str]) -> Puzzle | None:
    """None if it is filtered out. That is decided first, since checking the moves takes far longer."""
    if len(row) < len(_USUAL):
        raise Refused(msg("It has too few columns."))
    id = (
        row["puzzleid"].zfill(5) if row["puzzleid"].isdecimal() else row["puzzleid"]
    )  # Leading zeros get lost.
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", id):
        raise Refused(
            msg("“{value}” is no puzzle's id. A spreadsheet must keep that column as text.", value=id[:40])
        )
    if not (digits := _RATING.fullmatch(row["rating"])):
        raise Refused(msg("“{value}” is not a rating.", value=row["rating"][:40]))
    rating, own = int(digits[1] + digits[2]), row["themes"].split()
    if (
        not wanted.min_rating <= rating <= wanted.max_rating
        or piece_count(row["fen"]) > wanted.max_pieces + 1
    ):
        return None
    if themes and themes.isdisjoint(map(str.lower, own)):
        return None
    board = _line(" ".join(row["fen"].split()), row["moves"].lower().split())
    start, (last, *moves) = board.root(), board.move_stack
    if start.occupied.bit_count() - start.is_capture(last) > wanted.max_pieces:
        return None
    return Puzzle(id, start.fen(), " ".join(move.uci() for move in moves), rating, " ".join(own), last.uci())


def _line(fen: str, ucis: list[str]) -> chess.Board:
    """lichess begins with the opponent's move, and the position to set up is the one after it."""
    board = read_position(fen, allow=IDLE_RIGHTS | COMPOSED)
    if len(ucis) < 2 or len(ucis) % 2:
        raise Refused(msg("Its moves must begin with the opponent's and end with the solver's."))
    for uci in ucis:
        try:
            if not board.push_uci(uci):
                raise chess.IllegalMoveError
        except ValueError:
            raise Refused(msg("The move {move} is not legal in that game.", move=uci[:10])) from None
    return board


def _foreign(name: str) -> Message:
    return msg("{file} holds no puzzles. Use lichess's file of puzzles, packed or unpacked.", file=name)
