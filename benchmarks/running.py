"""The real `boardlight sim` as a subprocess, for benchmarks that stand outside it."""

import json
import re
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BOARDLIGHT = [sys.executable, "-m", "firmware_host"]


class Simulator:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self._url = ""
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        said = ""
        for line in self.process.stdout:
            if found := re.search(r"ready at (http://[\d.:]+)/", line):
                self._url = found[1]
                return
            said += line
        raise ConnectionError(f"The simulator ended before it was ready.\n{said}")

    def call(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with self._http.open(
            urllib.request.Request(self._url + path, data, method=method), timeout=30
        ) as answer:
            return json.loads(answer.read() or "null")


@contextmanager
def simulator(data_dir: Path) -> Iterator[Simulator]:
    command = [*BOARDLIGHT, "sim", "--no-browser", "--port", "0", "--data-dir", str(data_dir)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield Simulator(process)
        finally:
            process.terminate()
