"""Multiplexers that share their select lines, each with a resistor on its common pin."""

from __future__ import annotations

from firmware_host.config import MuxSensors
from firmware_host.sim.circuits.header import HeaderCircuit


class MuxCircuit(HeaderCircuit):
    def __init__(self, wiring: MuxSensors) -> None:
        super().__init__(wiring, wiring.signal_pins)
        self._select_pins, self._width = wiring.select_pins, wiring.inputs
        self._known: dict[int, list[int]] = {}
        self._connected: list[int] = []  # for each chip, the bit of the channel on its common pin

    def _rewire(self) -> None:
        self._known = {}
        super()._rewire()

    def _select(self) -> None:
        # Worked out once for each state of the pins: this runs 3200 times a second.
        known = self._known
        if self._high not in known:
            chips = range(len(self._inputs))
            known[self._high] = [1 << n * self._width + self._address(self._select_pins, n) for n in chips]
        self._connected = known[self._high]

    def _pulled(self, line: int) -> bool:
        return bool(self._sensors(self._connected[line]))
