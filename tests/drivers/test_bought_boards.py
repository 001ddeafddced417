"""The drivers of bought boards against their models, and against bytes from other people's captures."""

import sys
import time
from contextlib import closing
from pathlib import Path

import chess
import pytest

from firmware_host.config import SQUARES, Config, load_config, parse_config
from firmware_host.drivers import DriverError, centaur_wire, chessnut_wire, finding, serial_port
from firmware_host.drivers.centaur_wire import Packet
from firmware_host.drivers.dgt import DgtCircuit
from firmware_host.drivers.models.centaur import ADDRESS
from firmware_host.lights.frames import DARK
from firmware_host.places import BOUGHT_CONFIGS
from firmware_host.sim.circuits import build_circuit
from tests.drivers.boards import START, bits

ROOT = Path(__file__).parents[2]
HOME = "RNBQKBNR" + "P" * 8 + "." * 32 + "p" * 8 + "rnbqkbnr"
CAPTURED = bytes.fromhex("012458233185444444440000000000000000000000000000000077777777A6C99B6AFFFFFFFF")
BOARDS = {
    name: load_config(BOUGHT_CONFIGS / f"{name}.toml").sensors for name in ("chessnut", "dgt", "centaur")
}
BOARDS["bluetooth"] = parse_config(
    '[sensors]\nkind = "chessnut"\nlink = "bluetooth"\naddress = "00:1b:10:a2:3c:4d"\n[leds]\nkind = "none"'
).sensors


class Bench:
    """A driver on its model. Time passes only between scans, and all that the driver writes is kept."""

    def __init__(self, config, monkeypatch, faults=()):
        self.now, self.written, self.seen = 1000.0, [], []
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        self.config, self.circuit = config, build_circuit(config, faults=faults)
        self.circuit.clock = time.monotonic
        self.circuit.set_kinds(HOME)
        name = "write" if config.kind == "chessnut" else "_loop"
        receive = getattr(self.circuit, name)
        setattr(
            self.circuit, name, lambda data: (data and self.written.append((self.now, data)), receive(data))
        )
        self.driver = self.circuit.open(config)

    def run(self, seconds):
        for _ in range(round(seconds / 0.005)):
            self.now += 0.005
            if self.config.kind != "chessnut":
                time.sleep(0.0005)  # A pseudo-terminal takes real time.
            if (levels := self.driver.scan()) is not None:
                reading = self.driver.pieces() if self.config.senses_pieces else levels
                self.seen += [reading] * (self.seen[-1:] != [reading])
        return self

    def light(self, names):
        self.driver.show([(9, 9, 9) if name in names.split() else DARK for name in SQUARES])

    def lit(self):
        return " ".join(name for name, led in zip(SQUARES, self.circuit.leds, strict=True) if led != DARK)

    def close(self):
        self.driver.close()
        self.circuit.close()


@pytest.fixture
def bench(monkeypatch):
    made = []
    yield lambda name, *faults: made.append(Bench(BOARDS[name], monkeypatch, faults)) or made[-1]
    for each in made:
        each.close()


def changed(**squares):
    return "".join(squares.get(name, letter) for name, letter in zip(SQUARES, HOME, strict=True))


@pytest.mark.parametrize("name", ["chessnut", "dgt", "centaur"])
def test_the_wheel_has_the_same_config_as_the_clone(name):
    assert (BOUGHT_CONFIGS / f"{name}.toml").read_text() == (
        ROOT / f"hardware/boards/{name}.toml"
    ).read_text()


@pytest.mark.parametrize("name", ["chessnut", "bluetooth", "dgt"])
def test_each_kind_of_piece_is_read_and_an_unknown_one_too(name, bench):
    board = bench(name).run(0.3)
    board.circuit.set_kinds(swapped := changed(b8="R", e4="?"))
    assert board.run(0.3).seen == [HOME, swapped]


def test_a_board_that_poses_as_a_dgt_keeps_giving_only_occupancy():
    assert not load_config(ROOT / "hardware/boards/qcontinuum.toml").sensors.senses_pieces


def test_a_chessnut_position_is_as_picochess_has_it():
    assert chessnut_wire.encode_position(HOME)[:34] == CAPTURED[:34]
    for report in (CAPTURED, CAPTURED[:36], CAPTURED.ljust(64, b"\0")):
        assert chessnut_wire.decode_position(chessnut_wire.from_report(report)) == HOME


@pytest.mark.parametrize(
    ("answer", "battery"),
    [("2a025800", (88, False)), ("2a026401", (100, True)), ("2a02d500", (85, True)), ("2a020000", None)],
)
def test_both_forms_of_a_chessnuts_battery_are_read(answer, battery):
    assert chessnut_wire.decode_battery(chessnut_wire.from_report(bytes.fromhex(answer))) == battery


@pytest.mark.parametrize("name", ["chessnut", "bluetooth"])
def test_a_chessnut_gets_five_commands_a_second_and_the_newest_lights(name, bench):
    board = bench(name).run(1)
    board.light("e2 e4")
    assert board.run(0.005).lit() == "e2 e4"
    for square in SQUARES:
        board.light(square)
        board.driver.obey("move")
        board.run(0.02)
    assert board.run(0.2).lit() == "h8"
    times, commands = zip(*board.run(61).written, strict=True)
    assert min(later - t for t, later in zip(times, times[1:], strict=False)) >= 0.2 - 1e-6  # noqa: RUF007
    assert {command[0] for command in commands} == {0x21, 0x29, 0x0A, 0x0B}


def test_a_chessnut_that_reports_only_changes_is_kept_and_a_silent_one_is_lost(bench):
    board = bench("bluetooth").run(0.5)
    send = board.circuit.send
    board.circuit.send = lambda report: report[0] != chessnut_wire.POSITION and send(report)
    assert board.run(30).seen == [HOME]
    board.circuit.send = lambda report: None
    with pytest.raises(DriverError, match="off and on"):
        board.run(5.1)


def test_a_chessnut_whose_positions_are_all_cut_short_is_an_error(bench):
    board = bench("bluetooth")
    send = board.circuit.send
    board.circuit.send = lambda report: send(report[:20])
    with pytest.raises(DriverError, match="does not say where"):
        board.run(5.1)
    assert board.seen == []


def test_no_chessnut_is_taken_over_bluetooth_until_it_is_chosen():
    with pytest.raises(DriverError, match="choose it"):
        build_circuit(BOARDS["chessnut"], faults=["unplugged"]).open(BOARDS["chessnut"])


@pytest.mark.parametrize("name", ["chessnut", "centaur"])
def test_the_battery_is_news_and_closing_darkens_the_board(name, bench):
    board = bench(name, "battery:10")
    board.light("a1 h8 c7")
    assert board.run(1).driver.news() == [("battery", 10, False)]
    assert board.lit() == "a1 c7 h8"
    board.driver.close()
    if name == "centaur":
        time.sleep(0.05)
        board.circuit.poll()
    assert board.lit() == ""


def test_a_centaur_gets_the_bytes_that_universal_chess_sends(bench):
    board = bench("centaur").run(0.2)
    board.light("e2 e4")
    board.driver.obey("wrong")
    board.run(0.1).driver.sleep()
    sent = b"".join(data for _, data in board.run(0.02).written).hex()
    assert sent.startswith("4d4e8700000787000007b000070650000d9406506a83065059")
    for packet in ("b0000c065005030005342477", "b1000a06504e0c481043", "b2000706500a19"):
        assert packet in sent
    assert board.circuit.asleep


def test_a_centaur_shows_a_capture_that_fell_between_two_polls(bench):
    board = bench("centaur").run(0.2)
    for occupied in (START ^ bits("d7"), START ^ bits("d7 d1"), START ^ bits("d1")):
        board.circuit.set_magnets(occupied)
    assert board.run(0.2).seen == [START, START ^ bits("d7 d1"), START ^ bits("d1")]


def test_a_centaurs_time_that_looks_like_a_lift_moves_no_piece(bench):
    board = bench("centaur").run(0.2)
    board.circuit._time = lambda: bytes((centaur_wire.LIFTED, 3))
    board.circuit.set_magnets(START ^ bits("e2"))
    assert board.run(0.2).seen == [START, START ^ bits("e2")]


def test_a_centaur_drops_old_keys_and_gives_each_new_press_once(bench):
    board = bench("centaur")
    board.circuit.press("play")
    board.run(0.5).driver.news()
    for key in ("ok", "ok", *centaur_wire.KEY_BITS):
        board.circuit.press(key)
    assert [key for _, key in board.run(1).driver.news()] == ["ok", "ok", *centaur_wire.KEY_BITS]
    help_down = bytes(Packet(centaur_wire.KEYS, ADDRESS, bytes.fromhex("00140a0540000000006d")))
    board.circuit.send(help_down * 2)
    assert board.run(0.1).driver.news() == [("key", "help")]


@pytest.mark.parametrize(("name", "fix"), [("chessnut", "off and on"), ("centaur", "socket")])
def test_only_the_boards_own_silence_counts_against_it(name, fix, bench):
    board = bench(name).run(0.3)
    board.circuit.send = lambda message: None
    board.now += 60
    board.run(1)
    with pytest.raises(DriverError, match=fix):
        board.run(5)


def spoilers(kind):
    """For each protocol: a whole message of another position, and one of a type that we do not know."""
    other = changed(e2=".", a8=".", d5="q")
    if kind == "chessnut":
        return chessnut_wire.encode_position(other), bytes.fromhex("230100")
    if kind == "dgt":
        return b"\x86\x00\x43" + bytes(64), bytes.fromhex("8d000a00000000000020")
    return bytes(Packet(centaur_wire.BOARD, ADDRESS, bytes(64))), bytes(Packet(0xB4, ADDRESS, b"DGT\x40\x04"))


@pytest.mark.parametrize("name", BOARDS)
def test_torn_repeated_and_unknown_messages_move_no_piece(name, bench):
    board = bench(name).run(0.3)
    send, (other, unknown) = board.circuit.send, spoilers(board.config.kind)
    board.circuit.send = lambda message: (send(message), send(unknown), send(message))
    for cut in range(1, min(len(other), 36 if board.config.kind == "chessnut" else 99)):
        send(other[:cut])
        board.run(0.105 if board.config.kind == "chessnut" else 0.02)
        send(other[:cut])
        send(unknown)
    board.circuit.set_kinds(moved := changed(e2="."))
    expected = [HOME, moved] if board.config.senses_pieces else [START, START ^ bits("e2")]
    assert board.run(0.3).seen == expected


@pytest.mark.parametrize("name", BOARDS)
def test_a_change_whose_message_was_torn_is_found_later(name, bench):
    board = bench(name).run(0.3)
    send = board.circuit.send
    board.circuit.send = lambda message: send(message[:4])
    board.circuit.set_kinds(moved := changed(e2="."))
    board.run(0.2).circuit.send = send
    assert board.run(1.1).seen[1:] == [moved if board.config.senses_pieces else START ^ bits("e2")]


class SerialDevice:
    def __init__(self, device, vid):
        self.device, self.vid, self.description = str(device), vid, "Some adapter"


@pytest.mark.parametrize(
    ("vendor", "pieces", "kind", "seen"),
    [(0x0403, True, "dgt", ""), (0x0403, False, None, "only poses"), (0x2341, True, None, "is no DGT board")],
)
def test_a_dgt_board_is_found_on_usb_or_what_was_seen_is_said(
    vendor, pieces, kind, seen, tmp_path, monkeypatch
):
    config = parse_config(f'[sensors]\nkind = "dgt"\nport = "auto"\npieces = {str(pieces).lower()}').sensors
    with closing(DgtCircuit(config, link=tmp_path / "tty")) as board:
        board.set_kinds(HOME)
        monkeypatch.setitem(sys.modules, "hidraw", None)
        monkeypatch.setitem(sys.modules, "hid", None)
        monkeypatch.setattr(serial_port, "usb_ports", lambda: [SerialDevice(tmp_path / "tty", vendor)])
        monkeypatch.setattr(time, "sleep", lambda seconds, sleep=time.sleep: (sleep(seconds), board.poll()))
        look = finding.on_usb(Config())
    assert look.kind == kind
    assert kind or (seen in look.seen[1] and "hidapi and bleak" in look.seen[0])


def test_lights_are_numbered_as_the_maker_says():
    assert chessnut_wire.encode_leds(chess.BB_E8 | chess.BB_H1).hex() == "0a080800000000000001"
