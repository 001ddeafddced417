"""Chooses the magnets for a size of square, so that pieces neither creep together nor go unfelt.

A pawn's base is taken to be half a square wide, as in a tournament set. Lengths are in millimetres.
"""

from __future__ import annotations

import math
from dataclasses import replace

from firmware_host.diagnosis.fields import DRIFT_MT, LEAST_HYSTERESIS_MT, RING_SHARE
from firmware_host.drivers.models.magnet import Build, field_mt

# These N42 discs, by diameter and thickness, are sold everywhere.
DISCS = ((15, 1.5), (15, 2), (20, 1), (20, 1.5), (25, 1), (25, 1.5), (30, 1), (30, 1.5))
GAPS = (11, 13)  # This is 8 to 10 mm of wood, with the felt and the spacers.
RIM = 1  # At least this much of a pawn's base is left round its magnet.
SLOPPY = 5  # Two enemies may each stand this far off-centre, towards each other.
PAWN_GRIP_GRAMS = 3  # A light pawn for 50 mm squares slides on its felt at this pull.
WEAKEST_MT, STRONGEST_MT = 13, 40  # The tiles play uncalibrated from the first, and a DRV5055A2 clips at 44.
LEAST_MARGIN = 1.2  # A pawn at the edge of its square gives this many times the calibrated threshold.
NOISE_MT = 0.2  # This is a DRV5055A2's, from peak to peak.
_LOOP_POINTS = 24


def choose(square: float) -> Build | None:
    """The disc that is felt best at the edge of a square, among those that pass every rule."""
    builds = (Build(square, diameter, thickness) for diameter, thickness in DISCS)
    return max((build for build in builds if not fault(build)), key=margin, default=None)


def fault(build: Build) -> str:
    """Why this disc does not suit its size of square, or "" if it does."""
    fields = [field_mt(replace(build, gap=gap), 0) for gap in GAPS]
    if build.diameter + 2 * RIM > build.square / 2:
        return "it does not fit in a pawn"
    if pull_grams(build, build.square - 2 * SLOPPY) > PAWN_GRIP_GRAMS * (build.square / 50) ** 3:
        return "pawns creep together"
    if min(fields) < WEAKEST_MT or max(fields) > STRONGEST_MT:
        return "its field is outside the sensor's range"
    return "a pawn at the edge of its square is not felt" if margin(build) < LEAST_MARGIN else ""


def margin(build: Build) -> float:
    """The field of a pawn that just stands within its square, as a multiple of the threshold."""
    builds = (replace(build, gap=gap) for gap in GAPS)
    return min(field_mt(each, each.square / 4) / operate_mt(each) for each in builds)


def operate_mt(build: Build) -> float:
    """About what calibration sets: eight neighbours, noise and drift, and the reversed ring of a slide."""
    crowd = -4 * (field_mt(build, build.square) + field_mt(build, build.square * math.sqrt(2)))
    return crowd + NOISE_MT + DRIFT_MT + max(LEAST_HYSTERESIS_MT, RING_SHARE * field_mt(build, 0))


def pull_grams(build: Build, apart: float) -> float:
    """How hard two opposite discs pull each other along the wood. Each acts as a current round its rim."""
    amperes, radius = build.remanence_mt * build.thickness / (0.4 * math.pi), build.diameter / 2
    angles = [math.tau * point / _LOOP_POINTS for point in range(_LOOP_POINTS)]
    total = 0.0
    for one in angles:
        for other in angles:
            x = apart + radius * (math.cos(other) - math.cos(one))
            y = radius * (math.sin(other) - math.sin(one))
            total += math.cos(one - other) * x / math.hypot(x, y) ** 3
    newtons = 1e-7 * amperes**2 * abs(total) * (radius * math.tau / _LOOP_POINTS) ** 2
    return newtons / 9.81e-3
