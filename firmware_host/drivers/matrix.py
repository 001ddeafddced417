"""An 8x8 matrix of reeds with diodes, its rows on GPIO pins or behind a 74HC138."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from firmware_host.config import MatrixSensors
from firmware_host.drivers.channels import scan_order
from firmware_host.drivers.ports import Ports
from firmware_host.drivers.strobe import Step, Strobe

if TYPE_CHECKING:
    from gpiozero import Pin


class Matrix(Strobe):
    def __init__(self, config: MatrixSensors, ports: Ports) -> None:
        super().__init__(config, ports)
        order = scan_order(config)
        columns = [self._claim(number, pulled=True) for number in config.column_pins]
        selects = self._count(config.row_pins, order) if config.decoded else self._one_row(config, order)
        self._steps = [
            Step(changes, [(pin, 1 << 8 * row + column) for column, pin in enumerate(columns)])
            for row, changes in zip(order, selects, strict=True)
        ]

    def _one_row(self, config: MatrixSensors, order: Sequence[int]) -> list[list[tuple[Pin, str, object]]]:
        """Idle rows are let go. Driven high, one missing diode would short two of the Pi's outputs."""
        rows = [self._claim(number) for number in config.row_pins]
        return [
            [
                (rows[before], "function", "input"),
                (rows[now], "function", "output"),
                (rows[now], "state", not config.active_low),
            ]
            for before, now in zip((order[-1], *order), order, strict=False)
        ]
