"""Kills the real daemon at random moments, and checks that no move that it had called saved is lost.

    python -m benchmarks.kills --kills 200

Simulated hands play quick random games, with takebacks and new games among the moves. One kill in ten comes
during start-up. A kill leaves the kernel's cache alone, so it is milder than a power cut.
"""

import http.client
import io
import random
import subprocess
import tempfile
import threading
import time
import urllib.error
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import click

from benchmarks.running import BOARDLIGHT, Simulator, simulator
from firmware_host.sim.hands import Hands

GAME_PLIES = 40


class Witness:
    """Plays, and remembers what the daemon has promised."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.promised: list[str] = []  # of the game on the board
        self.finished: list[list[str]] = []
        self.leaving = False  # a new game was asked for, and may or may not have reached the disk
        self.moves = self.takebacks = self.losses = 0

    def check(self, board: Simulator) -> None:
        state = board.call("GET", "/api/state")
        if self.leaving and not state["moves"]:
            self._left()
        if state["moves"][: len(self.promised)] != self.promised:
            self.losses += 1
            click.echo(f"LOST: promised {self.promised}, found {state['moves']}")
        self.leaving = False

    def act(self, board: Simulator) -> None:
        state = self._look(board)
        wood = chess.Board(state["wood_fen"])
        if state["phase"] == "setup" or int(state["occupied"], 16) != wood.occupied:
            self._touch(board, wood.occupied)
        elif state["result"] or len(state["moves"]) >= GAME_PLIES:
            self._new_game(board, state)
        elif len(state["moves"]) > 2 and self.chance.random() < 0.1:
            del self.promised[len(state["moves"]) - 1 :]
            board.call("POST", "/api/game/takeback")
            self.takebacks += 1
        else:
            for touch in Hands().move(wood, self.chance.choice(list(wood.legal_moves))):
                self._touch(board, touch.occupied)
            self.moves += 1

    def _new_game(self, board: Simulator, state: Any) -> None:
        if state["saved"] == len(state["moves"]):
            self.leaving = True
            board.call("POST", "/api/games")

    def _left(self) -> None:
        self.finished.append(self.promised)
        self.promised, self.leaving = [], False

    def _touch(self, board: Simulator, occupied: int) -> None:
        board.call("PUT", "/api/sim/sensors", {"occupied": f"{occupied:016x}"})
        until = time.monotonic() + 0.08
        while int(self._look(board)["occupied"], 16) != occupied or time.monotonic() < until:
            time.sleep(0.003)

    def _look(self, board: Simulator) -> Any:
        state = board.call("GET", "/api/state")
        if self.leaving:
            self._left()
        self.promised = state["moves"][: state["saved"]]
        return state


def _one_life(data_dir: Path, witness: Witness, kill_at_start: bool) -> None:
    with simulator(data_dir) as board:
        if not kill_at_start:
            board.wait_until_ready()
            witness.check(board)
        killer = threading.Timer(witness.chance.uniform(0, 1.2), board.process.kill)
        killer.start()
        try:
            while not kill_at_start:
                witness.act(board)
        except urllib.error.HTTPError:
            raise
        except (OSError, http.client.HTTPException):
            pass
        finally:
            killer.join()
        if board.process.wait() != -9:
            raise click.ClickException("The daemon ended by itself.")


def _exported(data_dir: Path) -> list[list[str]]:
    text = io.StringIO(subprocess.check_output([*BOARDLIGHT, "export", "--data-dir", data_dir], text=True))
    games = iter(lambda: chess.pgn.read_game(text), None)
    return [[move.uci() for move in game.mainline_moves()] for game in games]


@click.command()
@click.option("--kills", default=200)
@click.option("--seed", default=1)
def main(kills: int, seed: int) -> None:
    witness = Witness(random.Random(seed))
    with tempfile.TemporaryDirectory() as scratch:
        data_dir = Path(scratch)
        for number in range(kills):
            _one_life(data_dir, witness, kill_at_start=number % 10 == 0)
        with simulator(data_dir) as board:
            board.wait_until_ready()
            witness.check(board)
        stored = _exported(data_dir)
        missing = sum(game not in stored for game in witness.finished)
        damaged = len(list(data_dir.glob("games-damaged-*.db")))
    click.echo(
        f"{kills} kills, {witness.moves} moves, {witness.takebacks} takebacks, "
        f"{len(witness.finished)} games. Restarts lacking a saved move: {witness.losses}. "
        f"Games missing from the export: {missing}. Damaged databases: {damaged}."
    )
    raise SystemExit(bool(witness.losses or missing or damaged or not witness.moves))


if __name__ == "__main__":
    main()
