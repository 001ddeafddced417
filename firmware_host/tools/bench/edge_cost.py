"""Measures the CPU time per sensor edge (debounce, inference, rules and lights) on messy simulated play."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence
from pathlib import Path

import chess

from firmware_host.core.hub import Hub
from firmware_host.game.events import Event, Sensed
from firmware_host.sim.hands import MESSY, Hands
from firmware_host.tools.bench.figures import Figure, Section, percentile

PLIES = 100


def random_move(board: chess.Board, rng: random.Random) -> chess.Move:
    """A random legal move. Under-promotions are left out, as the sensors cannot tell them from queens."""
    return rng.choice([move for move in board.legal_moves if move.promotion in (None, chess.QUEEN)])


class _TimedHub:
    """A hub on a virtual clock. An edge is charged with all the work until the next one."""

    def __init__(self) -> None:
        self.costs: list[float] = []
        self._now = 0.0
        self._spent = 0.0
        self._sensed = False
        self.hub = Hub(lambda: self._now, Path())
        self.hub.listen(self._on_events)

    def touch(self, after: float, occupied: chess.Bitboard) -> None:
        end = self._now + after
        started = time.thread_time()
        while (due := self.hub.deadline) is not None and due <= end:
            self._now = max(self._now, due)
            self.hub.tick()
        self._spent += time.thread_time() - started
        if self._sensed:
            self.costs.append(self._spent)
            self._spent, self._sensed = 0.0, False
        self._now = end
        started = time.thread_time()
        self.hub.sense(end, occupied)
        self._spent += time.thread_time() - started

    def _on_events(self, events: Sequence[Event]) -> None:
        self._sensed |= any(isinstance(event, Sensed) for event in events)
        _ = self.hub.view.lights  # The LED service reads the lights after each event too.


def measure_edge_cost(games: int) -> Section:
    costs, exact = [], 0
    for seed in range(games):
        timed, board, hands, rng = _TimedHub(), chess.Board(), Hands(MESSY, seed), random.Random(seed)
        timed.touch(0, board.occupied)
        timed.touch(2, board.occupied)
        timed.costs.clear()  # The first reading is not an edge.
        while board.ply() < PLIES and not board.is_game_over():
            move = random_move(board, rng)
            for touch in hands.move(board, move):
                timed.touch(touch.after, touch.occupied)
            board.push(move)
        timed.touch(10, board.occupied)  # This waits until the last move has settled.
        costs += timed.costs
        exact += timed.hub.view.record.moves == tuple(move.uci() for move in board.move_stack)
    figures = [
        Figure("Processor time per sensor edge, median", 1000 * percentile(costs, 50), "ms"),
        Figure("Processor time per sensor edge, p99", 1000 * percentile(costs, 99), "ms", 2),
    ]
    return Section(
        "Reading messy hands", figures, f"{len(costs)} edges; {exact} of {games} games read exactly"
    )
