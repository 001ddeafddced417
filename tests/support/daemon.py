"""The real `boardlight` command as a subprocess, on a free port."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request

import chess

PATIENCE = 30  # seconds; only a failing test waits that long


def private_home(folder):
    """Variables that keep a daemon's voice silent, and its sound library out of the real home."""
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    return homes | {"PULSE_SERVER": "unix:/nonexistent", "ALSA_CONFIG_PATH": os.devnull}


def boardlight(*arguments, env=None):
    """Run a command to its end."""
    command = [sys.executable, "-m", "firmware_host", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | private_home(home) | (env or {})
        return subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)


class Daemon:
    """`with Daemon("sim", data_dir=tmp_path) as daemon:` is entered once the page is served."""

    def __init__(self, command, *arguments, data_dir, env=None):
        line = [sys.executable, "-m", "firmware_host", command, "--port", "0", "--data-dir", data_dir]
        line += ["--no-browser"] * (command == "sim") + list(arguments)
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._last_output = ""
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.process = subprocess.Popen(
            list(map(str, line)),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | private_home(self._home.name) | (env or {}),
        )
        try:
            self.url = self.wait_for(lambda: re.search(r"ready at (http://[\d.:]+)/", self.output))[1]
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.kill()
            self._last_output = self.output
            self._log.close()
            self._home.cleanup()

    @property
    def output(self):
        """All that it has printed, on stdout and stderr."""
        if self._log.closed:
            return self._last_output
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"})
        request.method = method
        with self._http.open(request, timeout=PATIENCE) as response:
            text = response.read().decode()
            return json.loads(text) if response.headers.get_content_type() == "application/json" else text

    def state(self):
        return self.request("GET", "/api/state")

    def wait_for(self, condition, explain=lambda: ""):
        """The first true value of `condition()`."""
        end = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert self.process.poll() is None, f"the daemon has ended:\n{self.output}"
            assert time.monotonic() < end, f"waited in vain: {explain()}\n{self.output}"
            time.sleep(0.01)
        return value

    def until(self, condition):
        """The first state for which `condition(state)` holds."""
        return self.wait_for(lambda: state if condition(state := self.state()) else None, self.state)

    def set(self, occupied, move_magnets=None):
        """Put the magnets on these squares of the game, and wait until the daemon has read them."""
        state = self.state()
        built = occupied
        if state["settings"]["turned"]:
            built = chess.flip_vertical(chess.flip_horizontal(occupied))
        if move_magnets:
            move_magnets(built)
        else:
            self.request("PUT", "/api/sim/sensors", {"occupied": f"{built:016x}"})
        faulty = sum(chess.BB_SQUARES[chess.parse_square(name)] for name in state["faults"])
        return self.until(lambda now: not (int(now["occupied"], 16) ^ occupied) & ~faulty)

    def play(self, ucis, move_magnets=None):
        """Make these moves tidily, a player's own or the opponent's. `move_magnets` stands in for the
        simulator's route on another board."""
        from firmware_host.sim.hands import Hands

        for uci in ucis.split():
            state = self.until(lambda now: now["phase"] == "playing")
            board = chess.Board(state["wood_fen"], chess960=state["chess960"])
            for touch in Hands().move(board, board.parse_uci(uci)):
                self.set(touch.occupied, move_magnets)
                time.sleep(0.05)  # no hand is quicker, and a shorter touch may count as a bounce
            state = self.until(lambda now, before=state: now["played"] > before["played"])
        return state
