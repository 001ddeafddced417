"""The current limit: the last step before the strip."""

from __future__ import annotations

from collections.abc import Sequence

from firmware_host.lights.frames import Colour, Frame

CHANNEL_MILLIAMPS = 20  # one colour of a WS2812B, fully on
IDLE_MILLIAMPS = 1  # its controller, even when dark


def milliamps(frame: Sequence[Colour]) -> float:
    """An estimate of what the strip draws."""
    return len(frame) * IDLE_MILLIAMPS + sum(map(sum, frame)) * CHANNEL_MILLIAMPS / 255


def limit(frame: Sequence[Colour], max_milliamps: int) -> Frame:
    """The frame, dimmed evenly and rounded down until it fits."""
    allowed = max(0, max_milliamps - len(frame) * IDLE_MILLIAMPS) * 255 // CHANNEL_MILLIAMPS
    wanted = sum(map(sum, frame))
    if wanted <= allowed:
        return tuple(frame)
    return tuple(
        (red * allowed // wanted, green * allowed // wanted, blue * allowed // wanted)
        for red, green, blue in frame
    )
