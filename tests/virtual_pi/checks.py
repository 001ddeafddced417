"""The checks. Each boots a card of its own, with the real installer, unit, sandbox and drivers."""

import array
import json
import random
import re

import chess
from board import CONFIG, Board
from image import CHECKOUT, HERE
from lab import INSTALL, UNFINISHED_GAME, UNPACK, Lab
from machine import require
from radios import Radios

from firmware_host.config import SQUARES, load_config
from firmware_host.storage.schema import VERSION

CHECKS = {}
GAME = "e2e4 d7d5 e4d5 d8d5"
CUTS = 20
OWN = "10.42.0.1"
CLUB = "Šah: klub", ' -my "pass" $word\\ '  # A name and a password that a shell or a parser might spoil.
PYTHON = "/opt/boardlight/current/bin/python"
RUN = "/root/boardlight/firmware_host/cli/commands/run.py"
STORED = "cd /var/lib/boardlight; stat -c '%n %U %a' *; sha256sum *.json /dev/null 2>&1 || true"
DIES_LATER = """

async def announce(daemon):
    import asyncio, sqlite3
    await asyncio.sleep(2)
    print("It has migrated the games to format %d." % sqlite3.connect(daemon.hub.data_dir / "games.db")
          .execute("PRAGMA user_version").fetchone())
    os._exit(3)
"""


def check(function):
    CHECKS[function.__name__.replace("_", "-")] = function
    return function


def faults(state) -> dict[str, str]:
    """Only the check of speech has a sound card."""
    return {key: text for key, text in state["warnings"].items() if key != "voice"}


def run_inside(pi, script: str) -> None:
    for name in ("app.py", "chessnut.py", "bluetooth_controller.py", "bluetooth_radio.py"):
        pi.write(f"/tmp/{name}", (HERE / name).read_text())
    print(pi.sh(f"{PYTHON} /tmp/{script}"))


@check
def install(lab: Lab):
    """A fresh install on a blank card."""
    lab.installed.unlink(missing_ok=True)
    with lab.power_on(card := lab.card(lab.blank)) as board:
        pi = board.pi
        said = pi.sh(f"{UNPACK}; {INSTALL} --network")
        require("sudo reboot" in said and "http://raspberrypi.local:8080/" in said, said)
        board.ready()
        board.until("the page says that SPI is still off", lambda state: "leds" in state["warnings"])
        require("i2c_arm=on" not in pi.sh("grep -v '^#' /boot/firmware/config.txt"), "I2C was turned on")
        exposure = pi.sh(
            "systemd-analyze security --offline=true /etc/systemd/system/boardlight.service | tail -1"
        )
        print(exposure)
        require(float(re.search(r"\d\.\d", exposure)[0]) <= 2.5, exposure)
        pi.shut_down()
    card.rename(lab.installed)


@check
def gpio(lab: Lab):
    """A game read from GPIO and lit over SPI, the scan's cost, and its rate by the daemon and `doctor`."""
    with lab.power_on() as board:
        pi = board.pi
        board.ready()
        board.shows_targets()
        state = board.play(GAME)
        require(not faults(state) and state["scan_hz"] >= 50, state)

        pi.circuit(slow_us=400)
        board.until("a slow scan is reported", lambda state: "scan-rate" in state["warnings"])
        pi.sh("sleep 4")
        slow_hz = board.state()["scan_hz"]
        require("may miss a capture" in board.log(), "the log does not warn of the slow scan")
        pi.sh("systemctl stop boardlight")
        require(board.lit() == set(), "the strip stays lit")
        doctor = pi.sh("boardlight doctor --only sensors", check=False)
        doctor_hz = int(re.search(r"FAULT +The sensors are scanned (\d+)|$", doctor)[1] or 0)
        print(f"{state['scan_hz']} scans a second. With slow lines {slow_hz}, and by doctor {doctor_hz}.")
        require(abs(doctor_hz - slow_hz) <= 0.15 * slow_hz and "/dev/gpiochip1 can be used" in doctor, doctor)

        pi.circuit(slow_us=0)
        pi.write("/tmp/scan_cost.py", (HERE / "scan_cost.py").read_text())
        (grouped, levels), (plain, same) = json.loads(pi.sh(f"{PYTHON} /tmp/scan_cost.py 100")).values()
        require(levels == same == board.position.occupied ^ chess.BB_ALL, "the two paths read other levels")
        calls = pi.sh(
            f"strace -e trace=ioctl,faccessat -o /tmp/calls {PYTHON} /tmp/scan_cost.py 1; cat /tmp/calls"
        )
        counts = [part.count("ioctl(") for part in calls.split('"/mark"')[1::2]]
        print(f"Grouped and by gpiozero: {counts} ioctls, {grouped * 1e3:.2f} and {plain * 1e3:.2f} ms.")
        print(f"The CPU ratio is {plain / grouped:.1f}.")
        require(0 < counts[0] <= 32 and plain / grouped >= 2.5, "the grouped lines save too little")


def play_on(lab: Lab, config_text: str):
    """The installer must turn the bus on, which takes a reboot."""
    (path := lab.scratch / "board.toml").write_text(config_text)
    config = load_config(path)
    with lab.power_on(card := lab.card()) as board:
        board.pi.sh("systemctl stop boardlight")
        board.pi.write("/tmp/board.toml", config_text)
        require("sudo reboot" in board.pi.sh(f"{INSTALL} --configure --board /tmp/board.toml"), "no reboot")
    with lab.power_on(card, chess.Board(None)) as board:
        board = Board(board.pi, channels=[config.sensors.squares.index(name) for name in SQUARES])
        board.show(board.position)
        board.ready()
        board.until("the pieces are felt", lambda state: state["phase"] == "playing")
        board.shows_targets(config.leds.places)
        state = board.play(GAME)
        require(not faults(state), state)
        print(f"{state['scan_hz']} scans a second, on a bus that takes no time.")
        if config.sensors.senses_colour:  # The queen replaces the pawn, and a2 never reads empty.
            board.play("b1c3")
            board.show(board.without(chess.D5))
            board.position.push_uci("d5a2")
            board.show(board.position)
            board.play("")


@check
def expanders(lab: Lab):
    """A game read from five MCP23017 on I2C."""
    play_on(lab, '[sensors]\nkind = "mcp23017"\n')


@check
def adc(lab: Lab):
    """A game read from the tiles, through four multiplexers and an ADS7828."""
    play_on(lab, (CHECKOUT / "hardware/boards/tiles.toml").read_text())


@check
def chessnut(lab: Lab):
    """A Chessnut found with no config: on USB through `uhid`, and on Bluetooth through BlueZ."""
    with lab.power_on(position=chess.Board(None)) as board:
        pi = board.pi
        # A board that has worked is never replaced by one that is found, and `install` has left such a mark.
        pi.sh("systemctl stop boardlight; rm /var/lib/boardlight/*; modprobe -a uhid hid-generic hci_uart")
        run_inside(pi, "chessnut.py")


@check
def app(lab: Lab):
    """A phone's app takes the board for a Chessnut, through BlueZ."""
    with lab.power_on() as board:
        board.ready()
        run_inside(board.pi, "app.py")


@check
def appliance(lab: Lab):
    """Sensors missing at boot, a late network, lights that sleep, and switching off from the page."""
    with lab.power_on(card := lab.card(), unplugged=True) as board:
        pi = board.pi
        pi.sh(
            f"printf '[leds]\\nsleep_minutes = 0.1\\n' >> {CONFIG}"
        )  # The daemon takes seconds to get to it.
        require(
            "Reading the GPIO pins failed" in board.ready()["warnings"].get("sensors", ""), "no cause shown"
        )
        pid = board.service("MainPID")
        pi.sh("sleep 40")
        require(board.state() and board.service("MainPID") == pid, "the watchdog took the page away")

        require("There is no network" in board.log(), "the log does not say that there is no network")
        pi.sh(
            "modprobe dummy numdummies=0; busybox ip link add wlan0 type dummy; busybox ip link set wlan0 up"
        )
        for number in ("192.0.2.7", "192.0.2.8"):
            pi.sh(f"busybox ifconfig wlan0 {number}")
            line = f"open http://raspberrypi.local:8080/ or http://{number}:8080/"
            pi.until(f"{number} is announced", lambda line=line: line in board.log())

        pi.circuit(unplugged=False)
        board.until("the sensors are back", lambda state: not faults(state))
        board.play("e2e4")
        pi.until("the last move is lit", board.lit)
        pi.until("the lights go dark", lambda: not board.lit())
        board.show(board.without(chess.E7))
        pi.until("a touch wakes the lights", lambda: {"e7", "e6", "e5"} <= board.lit())
        pi.http("POST", "/api/power/off")
        pi.switches_itself_off()
    require("Power down" in card.with_suffix(".console").read_text(), "the machine did not power down")
    require(not lab.needs_recovery(card), "the card was not unmounted")


@check
def speech(lab: Lab):
    """Speech from inside the sandbox reaches the chosen one of two sound cards."""
    recording = lab.scratch / "speaker.wav"
    speaker = ["-audiodev", f"wav,id=out,path={recording}", "-device", "intel-hda,msi=off"]

    def loud_seconds() -> float:
        data = recording.read_bytes()[44:]
        return sum(abs(sample) > 100 for sample in array.array("h", data[: len(data) & ~1])) / (2 * 44100)

    with lab.power_on(extra=[*speaker, "-device", "hda-output,audiodev=out,mixer=off"]) as board:
        pi = board.pi
        pi.sh("modprobe snd-aloop")
        board.ready()
        cards = [card["id"] for card in pi.http("GET", "/api/voice/cards")["cards"]]
        require(len(cards) == 2 and cards[1] == "Loopback", cards)
        pi.http("PUT", "/api/voice/card", {"card": "Loopback"})
        pi.until(
            "the other card plays", lambda: "RUNNING" in pi.sh("cat /proc/asound/Loopback/pcm0p/sub0/status")
        )
        pi.sh("sleep 3")
        require(loud_seconds() == 0, "the card that was not chosen made a sound")
        pi.http("PUT", "/api/voice/card", {"card": cards[0]})
        pi.until("the speaker sounds", lambda: loud_seconds() > 0.3)
        pi.sh("sleep 2")
        require(not board.state()["warnings"], board.state()["warnings"])
        doctor = " ".join(pi.sh("boardlight doctor --only sound", check=False).split())
        require(f"was played on plughw:CARD={cards[0]}" in doctor, doctor)


@check
def engine(lab: Lab):
    """A game against Trixie's Stockfish within the memory, and its death by the OOM killer."""

    def move_and_reply():
        plies = len(board.position.move_stack) + 2
        board.move(next(move for move in board.position.legal_moves if move.from_square < 16).uci())
        state = board.until("the engine replies", lambda state: len(state["moves"]) == plies, 120)
        board.play(state["moves"][-1])

    def killed() -> list[str]:
        return re.findall(r"Killed process (\d+)", pi.sh("dmesg"))

    with lab.power_on() as board:
        pi = board.pi
        board.ready()
        daemon = board.service("MainPID")
        pi.http("POST", "/api/games", {"white": "human", "black": "engine"})
        for _ in range(3):
            move_and_reply()
        stockfish = pi.sh("grep -ls 'games/stockfis[h]' /proc/[0-9]*/cmdline", check=False).split("/")[2]
        print(*pi.sh(f"grep -h 'VmHWM\\|MemAvailable' /proc/{stockfish}/status /proc/meminfo").split())
        require(not killed(), "the game did not fit in the memory")
        pi.sh(
            "echo f > /proc/sysrq-trigger"
        )  # The kernel chooses its victim as it does when memory runs out.
        require(pi.until("the OOM killer strikes", killed) == [stockfish], "its victim was not the engine")
        move_and_reply()
        require(board.service("MainPID") == daemon, "the engine took the daemon with it")


@check
def upgrade(lab: Lab):
    """From the release: a version that migrates and then fails, an upgrade, a cut in it, an uninstall."""
    position, card = chess.Board(), lab.card(lab.released())
    for uci in UNFINISHED_GAME.split():
        position.push_uci(uci)

    def is_the_release(state) -> bool:
        return "game_id" not in state and "storage" not in state["warnings"]

    with lab.power_on(card, position) as board:
        pi = board.pi
        require(is_the_release(board.ready()), "this is not the release")
        config, games, stored = pi.sh(f"cat {CONFIG}"), pi.sh("boardlight export"), pi.sh(STORED)

        # This version migrates the games, tells systemd that it is ready, and dies two seconds later.
        pi.sh(f"{UNPACK}; cp {RUN} /root/run.py")
        pi.write(RUN, pi.sh(f"cat {RUN}") + DIES_LATER)
        board.unplug()
        said = pi.sh(INSTALL, check=False)
        require(pi.status and "the version before is running again" in said, said)
        require(
            f"has migrated the games to format {VERSION}" in board.log(),
            "the version that failed had not migrated",
        )
        require(pi.sh(STORED) == stored and pi.sh("boardlight export") == games, "the data is not as it was")
        board.plug_in()
        require(is_the_release(board.play("c2c4")), "the release did not come back")

        board.unplug()
        pi.sh(f"cp /root/run.py {RUN}; ({INSTALL}; echo Ended with $?) > /tmp/said 2>&1 &")

        def installer_says(words: str) -> str:
            return pi.sh(f"until grep -q '{words}\\|Ended with' /tmp/said; do sleep 1; done; cat /tmp/said")

        installer_says("Watching")
        require(not is_the_release(board.state()), "the release still runs")
        pi.sh("sync; test -d /var/lib/boardlight-upgrade")
        cut, position_then = pi.card_after_a_cut(lab.scratch / "cut.qcow2"), position.copy()
        said = installer_says("Ended with")
        require("installed and running" in said and said.endswith("with 0"), said)
        require(pi.sh(f"cat {CONFIG}") == config, "the config has changed")
        board.plug_in()
        board.play("e7e6")
        games = pi.sh("boardlight export")
        require("2. g4 Qh4# 0-1" in games and "1. d4 d5 2. c4 e6" in games, games)

        pi.sh(f"{INSTALL} --uninstall; test -s /var/lib/boardlight/games.db -a -s {CONFIG}")
        left = pi.sh(
            "find /opt /usr/local/bin /etc/systemd/system /etc/udev -name '*boardlight*'; "
            "grep -ls 'opt/boardligh[t]' /proc/[0-9]*/cmdline || true; "
            "grep -i 'boardlight\\|^dtparam=spi' /boot/firmware/config.txt || true"
        )
        require(not left and board.state() is None, f"the uninstall left: {left}")

    with lab.power_on(cut, position_then, unplugged=True) as board:  # Moves can come only from the card.
        state = board.ready()
        require(is_the_release(state), "the release did not come back after the power cut")
        require(state["moves"] == ["d2d4", "d7d5", "c2c4"], state["moves"])


@check
def wifi(lab: Lab):
    """Away from home, with no clock: the board's own network, a phone's time, and a network handed over."""
    with lab.power_on(extra=["-rtc", "base=2000-01-01"]) as board:
        pi, radios = board.pi, Radios(board.pi)
        pi.sh("systemctl start NetworkManager")
        board.ready()
        board.play("e2e4")
        require('[Date "????.??.??"]' in pi.sh("boardlight export"), "a date was made up")

        def own_network_opens():
            return board.until("its own network opens", lambda state: state["wifi"]["own"], 90)

        said = own_network_opens()["notice"]["text"]
        name, squares = re.search(r"network (.+)\. Its password is (.+)\.", said).groups()
        own = name, squares.replace(", ", "")
        radios.phone_joins(*own)
        require(radios.phone_asks(OWN, "GET", "/api/wifi")[0] == 403, "a phone needs no pairing")
        radios.phone_pairs(OWN, board)
        require(radios.phone_asks(OWN, "GET", "/api/library")[0] == 200, "the phone cannot see the games")

        require(radios.phone_asks(OWN, "PUT", "/api/time", {"seconds": 2e9})[1] == {"known": True}, "no time")
        board.play("e7e5")
        require('[Date "2033.05.18"]' in pi.sh("boardlight export"), "the game has not the phone's date")

        board.unplug()
        radios.router_opens(*CLUB)
        radios.phone_asks(
            OWN, "POST", "/api/wifi/networks", {"name": CLUB[0], "password": "not the password"}
        )
        problem = board.until("the try ends", lambda state: state["wifi"]["problem"], 90)["wifi"]["problem"]
        require("is wrong" in problem, problem)
        own_network_opens()
        radios.phone_joins(*own)
        require(radios.phone_asks(OWN, "GET", "/api/wifi")[1]["added"] == [], "the wrong password is kept")

        radios.phone_asks(OWN, "POST", "/api/wifi/networks", {"name": CLUB[0], "password": CLUB[1]})
        state = board.until("the try ends", lambda state: not state["wifi"]["joining"], 90)
        require(not state["wifi"]["problem"], state["wifi"])
        radios.phone_joins(*CLUB)
        require(
            radios.phone_asks(radios.board_address(), "GET", "/api/state")[0] == 200, "no page at the club"
        )
        saved = pi.sh("cat /etc/NetworkManager/system-connections/*")
        require("mode=infrastructure" in saved and "autoconnect=false" not in saved, saved)
        require(CLUB[1] not in pi.sh("journalctl -b -o cat"), "the password is in the log")

        # The router is off for longer than the board waits, as after a power cut, and then comes back.
        radios.phone_leaves()
        radios.router_closes()
        pi.until("its own network opens", lambda: radios.board_address() == OWN, 150)
        radios.router_opens(*CLUB)
        pi.until(
            "the board goes back to the club", lambda: radios.board_address().startswith("192.0.2."), 180
        )
        board.plug_in()
        require(not faults(board.play("g1f3")), "the game did not go on")
        refused = pi.sh(
            "setpriv --reuid=nobody --regid=nogroup --clear-groups test -w /run/boardlight-helper.sock", False
        )
        require(pi.status == 1, f"another user can reach the helper: {refused}")


@check
def power_cuts(lab: Lab):
    """Twenty power cuts in one game lose no move that was reported as saved."""
    chance, position, card, saved = random.Random(1), chess.Board(), lab.card(), []
    for cut in range(CUTS + 1):
        # The sensors are out at first, or the board could read a lost move from the pieces again.
        with lab.power_on(card, position, unplugged=True) as board:
            stored = board.ready()["moves"]
            require(stored[: len(saved)] == saved, f"after cut {cut}, {saved} has become {stored}")
            board.pi.circuit(unplugged=False)
            board.until("the sensors are back", lambda state: not faults(state) and state["scan_hz"])
            board.play("")
            print(f"After {cut} cuts: {len(saved)} moves reported as saved, {len(stored)} found.")
            if cut == CUTS:
                return
            saved = board.play(quiet_move(position, chance))["moves"]
            if cut % 2:  # The other cuts come the moment a move is reported, and these while one is stored.
                move = position.parse_uci(quiet_move(position, chance))
                board.show(board.without(move.from_square))
                position.push(move)
                board.pi.circuit(pieces=position.occupied)
                board.pi.sh(f"sleep {chance.uniform(0, 0.15):.3f}")


def quiet_move(position: chess.Board, chance: random.Random) -> str:
    """It can be read afterwards from the pieces alone, and leaves both kings alone."""
    moves = [move for move in position.legal_moves if not position.is_capture(move) and not move.promotion]
    moves = [move for move in moves if not position.gives_check(move) and not position.is_castling(move)]
    return chance.choice(moves).uci()
