"""An 8x8 matrix of switches and diodes. A missing diode is a plain wire, which conducts both ways."""

from __future__ import annotations

from firmware_host.config import MatrixSensors
from firmware_host.sim.circuits.header import HeaderCircuit

ALL = (1 << 64) - 1


class MatrixCircuit(HeaderCircuit):
    def __init__(self, wiring: MatrixSensors) -> None:
        super().__init__(wiring, wiring.column_pins)
        self._row_pins, self._decoded = wiring.row_pins, wiring.decoded
        self._bare = 0  # the channels without a diode
        self._columns: int | None = None  # those that are pulled; None until they are read

    def set_magnets(self, occupied: int) -> None:
        super().set_magnets(occupied)
        self._columns = None

    def _rewire(self) -> None:
        everywhere = any(fault.square is None for fault in self._of_kind("missing-diode"))
        self._bare = ALL if everywhere else self._channels("missing-diode")
        super()._rewire()

    def _select(self) -> None:
        self._columns = None

    def _pulled(self, line: int) -> bool:
        columns = self._columns
        if columns is None:
            columns = self._columns = self._solve()
        return bool(columns >> line & 1)

    def _rows(self) -> tuple[list[int], list[int]]:
        """The rows that are driven to the active level, and those driven against it."""
        if self._decoded:
            row = self._address(self._row_pins, 0)
            return [row], [other for other in range(8) if other != row]
        active = ~self._high if self.wiring.active_low else self._high
        driven = [
            (row, active >> pin & 1) for row, pin in enumerate(self._row_pins) if self._driven >> pin & 1
        ]
        return [row for row, on in driven if on], [row for row, on in driven if not on]

    def _solve(self) -> int:
        active, opposed = self._rows()
        columns = 0
        for row in active:
            columns |= self._sensors(0xFF << 8 * row) >> 8 * row
        if not self._bare:
            return columns
        closed = self._closed ^ self._flipped
        switches, wires = closed.to_bytes(8, "little"), (closed & self._bare).to_bytes(8, "little")
        # A row that is let go follows a pulled column through a wire, and pulls its other columns: a ghost.
        loose = [row for row in range(8) if row not in active and row not in opposed]
        while reached := [row for row in loose if wires[row] & columns]:
            for row in reached:
                loose.remove(row)
                columns |= switches[row]
        # A row that is driven the other way fights for the column, which then stays above the threshold.
        for row in opposed:
            columns &= ~wires[row]
        return columns
