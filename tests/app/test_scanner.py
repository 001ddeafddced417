import contextlib
import itertools
import os
import subprocess
import sys
import time

import pytest

from firmware_host.app import scanner as scanner_module
from firmware_host.app.backoff import Backoff
from firmware_host.app.board import RealBoard
from firmware_host.app.features import supervising
from firmware_host.app.notify import Notifier
from firmware_host.app.scan_loop import StrayFilter
from firmware_host.app.scan_rate import Pace, RateMeter
from firmware_host.app.scanner import Scanner
from firmware_host.config import Config
from firmware_host.drivers.mux import MuxSensors
from firmware_host.errors import BoardlightError
from firmware_host.inference.tuning import Tuning
from firmware_host.sensing.debounce import Debouncer, Reading
from tests.app.drivers import Counting, Obedient
from tests.support.needs import ROOT


class Watchdog(Notifier):
    feeds = 0

    def __init__(self, supervised):
        super().__init__("/nowhere" if supervised else None, watchdog_interval=0.03)

    def status(self, text):
        pass

    def feed(self):
        self.feeds += 1


@pytest.fixture
def orders(tmp_path):
    (tmp_path / "orders").write_text("1")
    return tmp_path / "orders"


@pytest.fixture
def scanning(hub, monkeypatch):
    """Runs a real scanner process on a driver. `readings` is what reached the hub."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=":")

    @contextlib.asynccontextmanager
    async def run(driver, scan_hz=200, supervised=False):
        board = RealBoard(Config(sensors=MuxSensors(active_low=False, scan_hz=scan_hz)))
        board.opener = lambda sensors: driver
        watchdog = Watchdog(supervised)
        scanner = Scanner(hub, board, watchdog, lambda: None)
        scanner.readings, scanner.watchdog = [], watchdog
        hub.sense = lambda t, occupied, white=None: scanner.readings.append((t, occupied))
        async with supervising(hub) as start:
            await start(scanner)
            await scanner.opened()
            yield scanner

    return run


def seen(scanner):
    return [occupied for _, occupied in scanner.readings]


async def test_a_busy_daemon_holds_up_no_scan_and_loses_no_change(scanning, until, tmp_path):
    count, done = 4000, tmp_path / "done"  # twice what a pipe holds
    async with scanning(Counting(count, done), scan_hz=20_000) as scanner:
        patience = time.monotonic() + 30
        while not done.exists() and time.monotonic() < patience:
            time.sleep(0.01)  # the event loop stands still
        woke = time.monotonic()
        await until(lambda: seen(scanner)[-1] == count)
    assert seen(scanner) == list(range(1, count + 1))
    times = [t for t, _ in scanner.readings]
    assert times == sorted(times) and times[-1] < woke


async def test_only_changes_are_sent_but_every_gap_is_counted(scanning, until, orders):
    async with scanning(Obedient(orders)) as scanner:
        await until(lambda: scanner.gaps.total() > 30)
    assert seen(scanner) == [1]
    assert scanner.watchdog.feeds


async def test_a_serial_board_that_has_said_nothing_is_ready_and_alive(scanning, until, orders, hub):
    orders.write_text("")
    async with scanning(Obedient(orders)) as scanner:
        await until(lambda: scanner.watchdog.feeds > 1)
    assert (scanner.readings, hub.state()["warnings"]) == ([], {})


@pytest.mark.parametrize(
    ("order", "cause"), [("fail", "cable is out"), ("crash", "oops"), ("die", "status 9")]
)
async def test_a_failure_at_the_start_is_a_refusal(scanning, orders, order, cause):
    orders.write_text(order)
    with pytest.raises(BoardlightError, match=cause):
        async with scanning(Obedient(orders)):
            pass


@pytest.mark.parametrize(
    ("order", "cause"), [("fail", "cable is out"), ("crash", "oops"), ("die", "status 9")]
)
async def test_a_later_failure_is_reported_once_and_retried(
    scanning, until, orders, hub, caplog, order, cause
):
    def openings():
        return [float(t) for t in orders.with_suffix(".opened").read_text().split()]

    async with scanning(Obedient(orders)) as scanner:
        orders.write_text(order)
        await until(lambda: hub.state()["warnings"])
        feeds = scanner.watchdog.feeds
        await until(lambda: len(openings()) >= 4)
        assert scanner.watchdog.feeds > feeds
        assert "cannot feel" in hub.state()["warnings"]["sensors"]
        orders.write_text("2")
        await until(lambda: seen(scanner)[-1] == 2 and not hub.state()["warnings"])
    assert (caplog.text.count(cause), caplog.text.count("cannot feel")) == (1, 1)
    waits = [later - earlier for earlier, later in itertools.pairwise(openings())]
    assert all(wait >= least for wait, least in zip(waits, [0.1, 0.2, 0.4], strict=False))


async def test_the_game_hears_of_a_failure_and_gets_the_same_reading_again_after_it(
    scanning, until, orders, hub
):
    async with scanning(Obedient(orders)) as scanner:
        orders.write_text("fail")
        await until(lambda: hub.state()["warnings"])
        orders.write_text("1")
        await until(lambda: seen(scanner) == [1, 1])
    assert hub.trace().count("sensors-lost") == 1


async def test_a_hung_scanner_is_replaced(scanning, until, orders, hub, monkeypatch):
    async with scanning(Obedient(orders)) as scanner:
        hung = scanner.process.popen
        monkeypatch.setattr(scanner_module, "SILENT_SECONDS", 1.0)
        await until(lambda: scanner.gaps.total() > 50)
        orders.write_text("hang")
        await until(lambda: scanner.process is None)
        monkeypatch.setattr(scanner_module, "SILENT_SECONDS", 30)
        orders.write_text("2")
        await until(lambda: seen(scanner)[-1] == 2)
    assert hung.returncode is not None


@pytest.mark.skipif(sys.platform != "linux", reason="real-time priority is taken on Linux only")
async def test_real_time_priority_is_taken_if_allowed_and_cannot_hold_a_core(
    scanning, until, orders, monkeypatch
):
    probe = "import os; os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))"
    allowed = subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0
    monkeypatch.setattr(scanner_module, "SILENT_SECONDS", 3600)
    async with scanning(Obedient(orders)) as scanner:
        first = scanner.process.popen
        assert (os.sched_getscheduler(first.pid) == os.SCHED_FIFO) == allowed
        if allowed:
            orders.write_text("spin")
            await until(lambda: first.returncode is not None)
            orders.write_text("1")


@pytest.mark.parametrize(
    ("scan_hz", "cost", "period"),
    [(200, 0.0002, 0.005), (50, 0.004, 0.02), (200, 0.004, 0.016), (200, 0.006, 1 / 60), (200, 0.03, 0.06)],
)
def test_scanning_slows_to_a_quarter_of_a_core_and_takes_half_of_one_to_keep_up_60(scan_hz, cost, period):
    pace = Pace(scan_hz)
    assert [pace.period(cost) for _ in range(400)][-1] == pytest.approx(period, rel=0.01)


def test_one_dear_scan_opens_no_gap():
    pace = Pace(200)
    assert [pace.period(cost) for cost in [0.0002] * 40 + [0.02]][-1] == 0.005


@pytest.mark.parametrize("hertz", [8, 20, 50, 100, 200])
@pytest.mark.parametrize(
    ("scans", "felt"),
    [([0, 1, 0, 0], [0]), ([0, 1, 1, 0, 0], [0, 1, 0]), ([1, 0, 1, 0, 1, 1], [1]), ([0, 3, 2, 2], [0, 2])],
)
def test_a_change_passes_the_debounce_only_if_two_scans_saw_it(hertz, scans, felt):
    strays, debouncer, steady = StrayFilter(), Debouncer(Tuning().debounce_seconds, Reading(scans[0])), []
    readings = [reading for n, scan in enumerate(scans) for reading in strays.feed(n / hertz, scan)]
    for t, occupied in [*readings, (10, readings[-1][1])]:
        debouncer.advance(t)
        steady.append(debouncer.steady.occupied)
        debouncer.read(t, Reading(occupied))
    assert [value for value, _ in itertools.groupby(steady)] == felt
    assert {occupied for _, occupied in readings} == set(scans)  # The trace still shows the stray.


def test_one_stall_is_not_a_slow_board():
    meter = RateMeter()
    for scans, seconds in [(40, 0.2)] * 15 + [(1, 9.0)] + [(40, 0.2)] * 20:
        meter.add(scans, seconds)
        assert not meter.too_low
    assert meter.hertz == 200


async def test_a_slow_scan_is_measured_and_its_remedy_is_named(
    scanning, until, orders, hub, caplog, monkeypatch
):
    monkeypatch.setattr(RateMeter, "WINDOW_SECONDS", 0.8)
    async with scanning(Obedient(orders), scan_hz=20) as scanner:
        await until(lambda: hub.state()["warnings"])
        assert 0 < hub.state()["scan_hz"] < 25
        assert "Raise the scan rate" in hub.state()["warnings"]["scan-rate"]
        scanner.reopen(MuxSensors(active_low=False), Obedient(orders))
        await until(lambda: hub.state()["scan_hz"] > 50 and not hub.state()["warnings"])
    assert caplog.text.count("may miss a capture") == 1


async def test_a_service_stays_up_and_explains_sensors_that_are_missing_at_the_start(
    scanning, until, orders, hub
):
    orders.write_text("fail")
    async with scanning(Obedient(orders), supervised=True) as scanner:
        assert "The cable is out." in hub.state()["warnings"]["sensors"] and hub.state()["scan_hz"] == 0
        await until(lambda: scanner.watchdog.feeds > 3)
        orders.write_text("2")
        await until(lambda: seen(scanner) == [2] and not hub.state()["warnings"])


async def test_a_watcher_gets_raw_scans_of_another_wiring_that_the_game_does_not(
    scanning, until, orders, tmp_path
):
    (tmp_path / "other").write_text("6")
    async with scanning(Obedient(orders)) as scanner:
        raw = []
        unwatch = scanner.watch(lambda scan: raw.append(scan.levels))
        await until(lambda: raw.count(1) > 2)
        scanner.reopen(MuxSensors(), Obedient(tmp_path / "other"), for_game=False)
        del raw[:]
        await until(lambda: len(raw) > 2)
        unwatch()
    assert (set(raw), seen(scanner)) == ({6}, [1])


def test_waits_double_up_to_a_second_and_start_afresh_after_a_good_while():
    backoff = Backoff()
    assert [backoff.failed(t) for t in (0, 1, 2, 3, 4, 5, 100)] == [0.1, 0.2, 0.4, 0.8, 1, 1, 0.1]
