"""Checks a matrix for missing diodes. One piece cannot reveal them, so each half of the board is filled."""

from __future__ import annotations

from firmware_host.config import Sensors
from firmware_host.config.wiring import COLUMN
from firmware_host.diagnosis.dialogue import ENTER, Dialogue, Prompt, Screen, draw, said, sample
from firmware_host.diagnosis.findings import Finding, fault, listed, note, ok
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.drivers.masks import bits
from firmware_host.words import msg

# HALF has four switches in every row and column, so placed that each missing diode gives different ghosts.
HALF = sum(1 << 8 * row + (row + step) % 8 for row in range(8) for step in (0, 1, 2, 4))
FIX = "Give each switch a diode (BAT54 or BAT85), and check for a solder bridge across it."


def check_diodes(sensors: Sensors, measured: Measurements) -> Dialogue[list[Finding]]:
    squares = {channel: name for name, channel in measured.channels.items()}
    quiet = ~(measured.unstable | measured.stuck)
    working = sum(1 << channel for channel in squares) & quiet
    findings: list[Finding] = []
    for done, half in enumerate((HALF & working, ~HALF & working)):
        keys = {ENTER: said(msg("they stand as shown")), "s": said(msg("skip"))}
        picture = draw({squares[channel]: "#" for channel in bits(half)})
        text = said(msg("Put a piece on each square marked #, and on no other."))
        prompt = Prompt(Screen(said(msg("Diodes")), text, keys, picture, (done, 2)), measured.scan_config)
        key, seen = None, -1
        while seen != half and not key:
            window = yield from sample(prompt, 0.3)
            key, seen = window.key, window.differing(measured.empty_levels, 0.5) & quiet
        if key == "s":
            return [*findings, note("diodes", "The diodes were not all checked.")]
        if seen != half:
            findings.append(_explain(sensors, squares, half | measured.stuck, seen ^ half, quiet))
    return list(dict.fromkeys(findings)) or [ok("diodes", "No piece shows as a ghost or hides another.")]


def _explain(sensors: Sensors, squares: dict[int, str], closed: int, wrong: int, quiet: int) -> Finding:
    effect = _hidden if sensors.idle_rows == "driven" else _ghosts
    effects = {n: effect(closed, n) & quiet for n in bits(closed) if n in squares}
    suspects = [n for n, misreads in effects.items() if misreads == wrong]
    suspects = suspects or [n for n, misreads in effects.items() if misreads and not misreads & ~wrong]
    does = (
        "pieces hide others in their column"
        if sensors.idle_rows == "driven"
        else "empty squares read as pieces"
    )
    if len(suspects) > 8:
        return fault("missing-diode", f"Most or all diodes are missing: {does}.", FIX)
    if suspects:
        return fault(
            "missing-diode", f"No diode works at {listed(squares[n] for n in suspects)}: {does}.", FIX
        )
    misread = listed(squares[n] for n in bits(wrong) if n in squares)
    return fault(
        "misread",
        f"With many pieces on, these squares read wrong: {misread}.",
        f"If the pieces stood as shown: {FIX}",
    )


def _ghosts(closed: int, shorted: int) -> int:
    """The empty channels that read as pieces when the switch `shorted` has no diode.

    Current runs backwards through that switch, so the pieces in its row also show in every row that has a
    piece in its column.
    """
    row, column = divmod(shorted, 8)
    beside = closed >> 8 * row & 0xFF
    return sum(beside << 8 * (other // 8) for other in bits(closed & COLUMN << column)) & ~closed


def _hidden(closed: int, shorted: int) -> int:
    """The pieces that vanish when the switch `shorted` has no diode, in a matrix behind a 74HC138.

    The decoder drives idle rows high, which holds the whole column high through that switch.
    """
    return closed & COLUMN << shorted % 8 & ~(1 << shorted)
