"""The command on modelled boards, with simulated hands that see only the prompts and the lights."""

import contextlib
import json
import signal

import pytest
from click.testing import CliRunner

from firmware_host.calibration.leds import LedMapper, learn_strip, unknown_strip
from firmware_host.calibration.progress import Progress, describe_board
from firmware_host.cli import main
from firmware_host.config import Config, Leds, SerialSensors, load_config, parse_config
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.drivers.liboard import LiBoardCircuit
from firmware_host.sim.circuits import scrambled_leds, scrambled_sensors
from firmware_host.tools.host import Host
from firmware_host.tools.simulated_builder import SimulatedBuilder
from tests.tools.doctor.boards import KINDS, run
from tests.tools.doctor.console import Console

SERIAL = '[sensors]\nkind = "serial"\nport = "/dev/ttyACM0"\n'
NO_LEDS = '[leds]\nkind = "none"\n'
WIRINGS = {
    "mux16": "",
    "mux8": "[sensors]\nselect_pins = [22, 23, 24]\nsignal_pins = [5, 6, 12, 13, 16, 17, 26, 27]\n",
    "matrix": '[sensors]\nkind = "matrix"\nrow_pins = [2, 3, 4, 14, 15, 22, 23, 24]\n',
    "matrix138": '[sensors]\nkind = "matrix"\n',
    "mcp23017": '[sensors]\nkind = "mcp23017"\n',
    "serial": SERIAL,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "board.toml"


def calibrate(path, *arguments):
    done = CliRunner().invoke(main, ["calibrate", "--config", str(path), *arguments], catch_exceptions=False)
    return done.exit_code, " ".join(done.output.split())


@contextlib.contextmanager
def ctrl_c_at(text):
    """Yields the texts of the prompts that were shown."""
    act, shown = SimulatedBuilder.act, []

    def acting(hands, screen):
        if text and text in screen.text:
            raise KeyboardInterrupt
        shown.append(screen.text)
        return act(hands, screen)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SimulatedBuilder, "act", acting)
        yield shown


def assert_learnt(path, seed):
    config = load_config(path)
    assert config.sensors == scrambled_sensors(config.sensors, seed)
    assert config.leds == scrambled_leds(config.leds, seed)
    assert [file.name for file in path.parent.iterdir()] == [path.name]


@pytest.mark.parametrize(("layout", "seed"), [("squares", 7), ("corners", 8)])
@pytest.mark.parametrize("kind", WIRINGS)
def test_it_learns_scrambled_wiring(path, kind, layout, seed):
    path.write_text(f'# mine\n{WIRINGS[kind]}[leds]\nlayout = "{layout}"\ncolour_order = "BGR"\n')
    status, output = calibrate(path, "--scramble", str(seed))
    assert (status, "Sensors: 32 of 64" in output) == (0, True)
    assert_learnt(path, seed)
    assert path.read_text().startswith("# mine\n")


@pytest.mark.parametrize("layout", ["squares", "corners"])
def test_broken_sensors_are_listed_as_dead_and_still_get_their_lights(path, layout):
    path.write_text(f'{SERIAL}[leds]\nlayout = "{layout}"\n')
    faults = ["--fault", "dead:a1", "--fault", "stuck:e4", "--fault", "chatter:h8"]
    assert calibrate(path, "--scramble", "3", *faults)[0] == 0
    config = load_config(path)
    truth = scrambled_sensors(config.sensors, 3).squares
    assert config.sensors.dead == ("a1", "e4", "h8")
    assert config.sensors.squares == tuple("-" if name in config.sensors.dead else name for name in truth)
    assert config.leds == scrambled_leds(config.leds, 3)


def test_a_mended_square_comes_back_and_the_lights_are_left_alone(path):
    path.write_text(SERIAL)
    calibrate(path, "--scramble", "7", "--fault", "dead:e4")
    assert "e4" in load_config(path).sensors.squares
    with ctrl_c_at("light"):
        assert calibrate(path, "--scramble", "7", "--only", "sensors")[0] == 0
    assert_learnt(path, 7)


def test_slow_lines_get_a_longer_wait(path):
    path.write_text(WIRINGS["mux8"] + NO_LEDS)
    assert "settle_us is now 100" in calibrate(path, "--scramble", "2", "--fault", "slow:40")[1]
    sensors = load_config(path).sensors
    assert (sensors.settle_us, sensors.squares) == (100, scrambled_sensors(sensors, 2).squares)


def test_a_broken_circuit_is_named_and_only_its_squares_are_walked_again(path):
    status, output = calibrate(path, "--scramble", "4", "--fault", "open-select:1@2")
    assert (status, "S1 (GPIO 23) does not reach multiplexer 2" in output, path.exists()) == (1, True, False)
    assert "Going on after 48 squares" in calibrate(path, "--scramble", "4")[1]
    assert_learnt(path, 4)


def test_it_stops_and_goes_on_later(path):
    path.write_text(SERIAL)
    with ctrl_c_at("on e3."):
        assert calibrate(path, "--scramble", "7")[0] == 130
    assert path.read_text() == SERIAL
    with ctrl_c_at("Light 30.") as second:
        assert "it is not proved" in calibrate(path, "--scramble", "7")[1]
    with ctrl_c_at(None) as third:
        assert calibrate(path, "--scramble", "7")[0] == 0
    assert next(text for text in second if "Put the piece" in text) == "Put the piece on e3."
    assert next(text for text in third if "Put the piece" in text).startswith("Light 30.")
    assert_learnt(path, 7)


@pytest.mark.parametrize("again", [["--scramble", "8"], ["--scramble", "7", "--restart"]])
def test_progress_is_dropped_for_another_board_or_on_request(path, again):
    path.write_text(SERIAL)
    with ctrl_c_at("on e3."):
        calibrate(path, "--scramble", "7")
    assert "Going on" not in calibrate(path, *again)[1]
    assert_learnt(path, int(again[1]))


def test_a_cable_that_comes_out_loses_no_progress(path):
    path.write_text(WIRINGS["mcp23017"])
    status, output = calibrate(path, "--scramble", "7", "--fault", "flaky:30")
    assert (status, "from where you were" in output) == (1, True)
    assert "Going on after" in calibrate(path, "--scramble", "7")[1]
    assert_learnt(path, 7)


@pytest.mark.parametrize(
    ("stored", "told"),
    [
        ('{"version": 2}', "newer Boardlight"),
        ('{"version": 1, "board": "', "damaged"),
        ('{"board": "", "answers": {"z9": 1}}', "damaged"),
        ("[" * 50_000, "damaged"),
    ],
    ids=["newer", "cut", "wrong", "deep"],
)
def test_progress_that_cannot_be_used_is_left_untouched(path, stored, told):
    progress = path.with_name("board.toml.calibrating")
    progress.write_text(stored)
    status, output = calibrate(path, "--sim")
    assert (status, told in output, "--restart" in output) == (1, True, True)
    assert progress.read_text() == stored


@pytest.mark.parametrize(
    ("config", "stored", "goes_on"),
    [
        ('kind = "mcp23017"', {"addresses": [32, 33, 34, 35, 36], "bus": 1, "kind": "mcp23017"}, True),
        (
            'kind = "mcp23017"\nbus = 3',
            {"addresses": [32, 33, 34, 35, 36], "bus": 1, "kind": "mcp23017"},
            False,
        ),
        ('kind = "dgt"\nport = "/dev/serial0"', {"baud": 9600, "kind": "dgt", "port": "/dev/serial0"}, True),
        ("", {"gpio": "lgpio", "kind": "mux", "select_pins": [22, 23, 24, 25]}, True),
        ("", {"kind": "mcp23017", "bus": 1}, False),
        ("", 7, False),
    ],
)
def test_a_calibration_that_an_earlier_release_began_goes_on(config, stored, goes_on):
    board = describe_board(parse_config(f"[sensors]\n{config}").sensors, ["sensors"])
    assert Progress(board=json.dumps([stored, ["sensors"]])).is_for(board) == goes_on


@pytest.mark.parametrize("colours", ["RGB", "RBG", "GRB", "GBR", "BRG", "BGR"])
@pytest.mark.parametrize("layout", ["squares", "corners"])
def test_any_colour_order_with_hidden_and_missing_leds(layout, colours):
    places = Leds(layout=layout).places[::-1]
    order = ("-", *places[:9], "-", "-", *places[10:])
    truth = Config(sensors=KINDS["serial"], leds=Leds(layout=layout, order=order, colour_order=colours))
    progress = Progress(board="")

    def lights():
        yield from learn_strip(Leds(), progress, lambda: None)
        yield from LedMapper(truth.sensors, Leds(), Measurements(truth.sensors, 0, 0, False), progress).run(
            lambda: None
        )

    run(lights(), truth, leds=unknown_strip(Leds()))
    assert (progress.layout, progress.colour_order) == (layout, colours)
    assert " ".join(progress.order).rstrip("- ") == " ".join(order)


def test_a_second_led_under_a_square_is_kept():
    truth, progress = Config(sensors=KINDS["serial"]), Progress(board="", layout="squares", order=["b1"])
    measured = Measurements(truth.sensors, 0, 0, False)
    run(
        LedMapper(truth.sensors, Leds(), measured, progress).run(lambda: None),
        truth,
        leds=unknown_strip(Leds()),
    )
    assert progress.order[:3] == ["b1", "b1", "c1"]


def test_refusals_change_nothing(path, monkeypatch):
    assert "needs a terminal" in calibrate(path)[1]
    assert "Cannot write" in calibrate(path.parent / __file__ / "board.toml", "--sim")[1]
    assert "Add --config" in CliRunner().invoke(main, ["calibrate", "--sim"]).output
    monkeypatch.setattr(Host, "output", lambda self, *command: "active")
    assert "sudo systemctl stop boardlight" in calibrate(path)[1]
    assert list(path.parent.iterdir()) == []


def test_a_machine_without_the_gpio_chip_says_why(path):
    path.write_text('[sensors]\nchip = "no-such-chip"\n' + NO_LEDS)
    with Console("calibrate", "--config", path) as console:
        assert console.end() == 1
    assert "Cannot reach GPIO" in console.output


def test_real_keys_a_real_serial_port_and_ctrl_c(path):
    link = path.with_name("tty")
    path.write_text(f'[sensors]\nkind = "serial"\nport = "{link}"\n{NO_LEDS}')
    wiring = scrambled_sensors(SerialSensors(port=str(link)), 2)
    with (
        contextlib.closing(LiBoardCircuit(wiring, link=link)) as board,
        contextlib.ExitStack() as stack,
    ):
        board.set_magnets(0xFF)
        console = stack.enter_context(Console("calibrate", "--config", path))
        console.expect("Put a few pieces").type("\n")
        console.expect("Take every piece")
        board.set_magnets(0)
        console.type("\n")
        console.expect("Put the piece on a1.")
        board.set_magnets(1)
        console.expect("Put the piece on b1.").type("S")
        console.expect("Put the piece on c1.").process.send_signal(signal.SIGINT)
        assert console.end() == 130
    stored = json.loads(path.with_name("board.toml.calibrating").read_text())
    assert (stored["version"], stored["answers"]) == (1, {"a1": 1 << wiring.squares.index("a1"), "b1": 0})
