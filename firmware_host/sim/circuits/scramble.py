"""A board that someone wired their own way.

The result does not rest on what calibration writes, so a seed means the same board before and after.
"""

from __future__ import annotations

import random
from dataclasses import replace
from typing import TypeVar

from firmware_host.config import SQUARES, UNUSED, Leds, MatrixSensors, Sensors

S = TypeVar("S", bound=Sensors)


def scrambled_sensors(config: S, seed: int) -> S:
    """Any square on any channel. An odd seed also turns the usual polarity round, except for a matrix."""
    squares = [*SQUARES, *[UNUSED] * (config.channels - len(SQUARES))]
    random.Random(f"sensors {seed}").shuffle(squares)
    # A matrix's polarity is the direction of its diodes: driven the wrong way, it reads nothing at all.
    active_low = (
        config.active_low if isinstance(config, MatrixSensors) else type(config).active_low != seed % 2
    )
    return replace(config, squares=tuple(squares), dead=(), active_low=active_low)


def scrambled_leds(config: Leds, seed: int) -> Leds:
    order = list(config.grid)
    random.Random(f"leds {seed}").shuffle(order)
    return replace(config, order=tuple(order), colour_order=Leds.colour_order)
