import subprocess
import sys

import pytest

from tests.support.needs import ROOT, program

UNIT = (ROOT / "systemd/boardlight.service").read_text()
DROP_IN = (ROOT / "systemd/pwm-pcm-leds.conf").read_text()


def analyse(folder, text, *arguments):
    """`verify` wants the program on disk, so the copy starts this Python instead."""
    unit = folder / "boardlight.service"
    unit.write_text(text.replace("/opt/boardlight/current/bin/boardlight", sys.executable))
    command = [program("systemd-analyze", package="systemd"), *arguments, unit]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def values(key):
    return [line.split("=", 1)[1] for line in UNIT.splitlines() if line.startswith(f"{key}=")]


@pytest.mark.parametrize("text", [UNIT, UNIT + DROP_IN], ids=["alone", "with the drop-in"])
def test_it_verifies(tmp_path, text):
    done = analyse(tmp_path, text, "verify", "--recursive-errors=no")
    assert done.returncode == 0, done.stderr


def test_a_misspelt_key_would_not_verify(tmp_path):
    misspelt = UNIT.replace("ProtectHome=", "ProtectHoem=")
    assert analyse(tmp_path, misspelt, "verify", "--recursive-errors=no").returncode != 0


def test_its_exposure_is_at_most_2_5(tmp_path):
    security = ("security", "--offline=true", "--threshold=25")
    done = analyse(tmp_path, UNIT, *security)
    assert done.returncode == 0, done.stdout
    assert analyse(tmp_path, f"[Service]\nExecStart={sys.executable}\n", *security).returncode != 0


def test_it_is_watched_restarted_and_not_root():
    assert (values("Type"), values("Restart"), values("User")) == (["notify"], ["on-failure"], ["boardlight"])
    assert int(values("WatchdogSec")[0]) > 0


def test_the_sandbox_leaves_the_hardware_in_reach():
    needed = {
        f"char-{kind} rw" for kind in ("gpiochip", "*gpiomem*", "spi", "i2c", "ttyACM", "ttyUSB", "alsa")
    }
    assert needed <= set(values("DeviceAllow"))
    assert not values("PrivateDevices") and not values("ProcSubset")
    assert f"LG_WD=/run/{values('RuntimeDirectory')[0]}" in values("Environment")
