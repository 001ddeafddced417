"""Chooses the model for a kind of wiring."""

from __future__ import annotations

from collections.abc import Iterable

from firmware_host.config import MatrixSensors, Mcp23017Sensors, MuxSensors, Sensors
from firmware_host.sim.circuits.circuit import Circuit
from firmware_host.sim.circuits.faults import Fault
from firmware_host.sim.circuits.scramble import scrambled_sensors


def build_circuit(
    config: Sensors, *, scramble: int | None = None, faults: Iterable[Fault | str] = ()
) -> Circuit:
    """An empty board, wired as `config` says or scrambled by a seed. Refuses a fault that does not fit."""
    circuit = _model(config if scramble is None else scrambled_sensors(config, scramble))
    circuit.set_faults(faults)
    return circuit


def _model(wiring: Sensors) -> Circuit:
    if isinstance(wiring, MuxSensors):
        from firmware_host.sim.circuits.mux import MuxCircuit

        return MuxCircuit(wiring)
    if isinstance(wiring, MatrixSensors):
        from firmware_host.sim.circuits.matrix import MatrixCircuit

        return MatrixCircuit(wiring)
    if isinstance(wiring, Mcp23017Sensors):
        from firmware_host.sim.circuits.mcp23017 import ExpanderCircuit

        return ExpanderCircuit(wiring)
    from firmware_host.sim.circuits.liboard import LiBoardCircuit

    return LiBoardCircuit(wiring)
