"""Disc magnets over 64 Hall sensors. The field is physics; lengths are in mm and fields in mT."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import chess

from firmware_host.drivers.models import magnet
from firmware_host.sensing.debounce import Reading

PITCH = 50.0  # This is the side of a square.
_GRID = 0.5  # The field is worked out once for each point of so fine a grid.
_FAR = 45.0  # No magnet of a chess piece is felt from further above than this.


@dataclass(frozen=True, slots=True)
class Build:
    diameter: float
    thickness: float
    remanence: float
    gap: float  # The sensor lies so far below the magnet of a piece that stands on the wood.
    operate: float  # A sensor reports a piece from this field up,
    release: float  # and goes on doing so down to this one.
    tolerance: float  # The thresholds of the sensors differ by up to this share.
    colour: bool = False  # Black's magnets are upside down, and the sensors tell the sign.
    null_error: float = 0.0  # A linear sensor with no magnet near it reads up to this far from zero.
    scan_hz: int = 200


_DISC = magnet.TILES
# The tiles are scanned as slowly as a Zero 2 W is expected to.
_TILES = Build(
    _DISC.diameter,
    _DISC.thickness,
    _DISC.remanence_mt,
    _DISC.gap,
    operate=7,
    release=5.5,
    tolerance=0.05,
    colour=True,
    null_error=2,
    scan_hz=60,
)
BUILDS = {
    # These are the boards that hardware/README.md recommends. The first has ferrite over a DRV5033FA.
    "hand-wired": Build(20, 3, 390, gap=6.5, operate=3.5, release=2.0, tolerance=0.2),
    "tiles": _TILES,
    "tiles-calibrated": replace(_TILES, operate=3.0, release=2.0, null_error=0.3),
    # These are harder: N42 over a DRV5033AJ, a wide ferrite disc, and thick discs over linear sensors.
    "small": Build(10, 3, 1300, gap=6.5, operate=6.9, release=3.5, tolerance=0.2),
    "wide": Build(25, 3, 390, gap=6.5, operate=3.5, release=2.0, tolerance=0.2),
    "colour": Build(15, 3, 1300, gap=12, operate=2.5, release=1.8, tolerance=0.05, colour=True),
}


class Place(NamedTuple):
    """The middle of a1 is the origin, and `z` is the height above the wood."""

    x: float
    y: float
    z: float = 0.0

    @classmethod
    def of(cls, square: chess.Square) -> Place:
        return cls(chess.square_file(square) * PITCH, chess.square_rank(square) * PITCH)


def field(build: Build, aside: float, below: float) -> float:
    """The vertical field at a point so far below a magnet's lower face, and `aside` from its axis."""
    return magnet.field_mt(
        magnet.Build(PITCH, build.diameter, build.thickness, build.remanence, below), aside
    )


@functools.cache
def _grid(build: Build) -> dict[tuple[int, int], float]:
    return {}


class HallBoard:
    """It sums the fields of all the magnets, so a victim and its attacker can hold or cancel one sensor."""

    def __init__(self, build: Build, luck: random.Random) -> None:
        self._build, self._grid = build, _grid(build)
        self._scales = [1 + luck.uniform(-build.tolerance, build.tolerance) for _ in chess.SQUARES]
        error = build.null_error
        self._fields = [luck.uniform(-error, error) if error else 0.0 for _ in chess.SQUARES]
        self._shares: dict[object, list[tuple[chess.Square, float]]] = {}
        self._stirred: set[chess.Square] = set()
        self._occupied = self._white = chess.BB_EMPTY

    def put(self, name: object, colour: chess.Color, place: Place | None) -> None:
        """Bring a magnet to a place, or take it away. Any hashable value names it."""
        sign = -1 if self._build.colour and colour == chess.BLACK else 1
        old = self._shares.pop(name, [])
        self._shares[name] = new = [] if place is None else [(s, sign * b) for s, b in self._felt(place)]
        for shares, added in ((old, -1), (new, 1)):
            for square, share in shares:
                self._fields[square] += added * share
                self._stirred.add(square)

    def scan(self) -> Reading:
        build = self._build
        for square in self._stirred:
            bit, felt = chess.BB_SQUARES[square], self._fields[square] / self._scales[square]
            holding = self._occupied & bit and bool(self._white & bit) == (felt > 0)
            on = abs(felt) >= (build.release if holding else build.operate)
            self._occupied = self._occupied & ~bit | bit * on
            self._white = self._white & ~bit | bit * (on and felt > 0)
        self._stirred.clear()
        return Reading(self._occupied, self._white if build.colour else None)

    def _felt(self, place: Place) -> Iterator[tuple[chess.Square, float]]:
        """The field at the four sensors around the place. The others lie a whole square away or more."""
        if place.z > _FAR:
            return
        left, low = math.floor(place.x / PITCH), math.floor(place.y / PITCH)
        for file, rank in ((left, low), (left + 1, low), (left, low + 1), (left + 1, low + 1)):
            if 0 <= file < 8 and 0 <= rank < 8:
                aside = math.hypot(place.x - file * PITCH, place.y - rank * PITCH)
                key = round(aside / _GRID), round(place.z / _GRID)
                if key not in self._grid:
                    self._grid[key] = field(self._build, key[0] * _GRID, self._build.gap + key[1] * _GRID)
                yield chess.square(file, rank), self._grid[key]
