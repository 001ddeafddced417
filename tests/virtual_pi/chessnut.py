"""Runs inside the virtual Pi, as root: the installed service, with no config, plays on a modelled Chessnut.

The board is first a USB device on `uhid`, and then in range of a virtual radio under BlueZ.
"""

import contextlib
import json
import os
import select
import struct
import subprocess
import threading
import time
import tty
import urllib.request

import chess
from bluetooth_radio import ADDRESS, Radio

from firmware_host.config import SQUARES
from firmware_host.drivers import chessnut_wire as wire
from firmware_host.drivers.chessnut import ChessnutSensors
from firmware_host.drivers.models.chessnut import ChessnutCircuit

PATIENCE = 120
UHID_OUTPUT, UHID_CREATE2, UHID_INPUT2, BUS_USB = 6, 11, 12, 3
# It has the maker's usage page, and 64 bytes each way. A real board's descriptor is not published.
DESCRIPTOR = bytes.fromhex("0600ff 0901 a101 1500 26ff00 7508 9540 0901 8102 0901 9102 c0")
circuit, position = ChessnutCircuit(ChessnutSensors()), chess.Board()


def http(method, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"http://127.0.0.1:8080{path}", data, method=method)
    with urllib.request.urlopen(request, timeout=PATIENCE) as response:
        return json.load(response)


def until(what, holds):
    end = time.monotonic() + PATIENCE
    while not holds(state := http("GET", "/api/state")):
        if time.monotonic() > end:
            raise SystemExit(f"In vain: {what}. {state['phase']} {state['moves']} {state['warnings']}")
        time.sleep(0.3)
    print("ok:", what, flush=True)


def put(board):
    circuit.set_kinds("".join(str(board.piece_at(square) or ".") for square in chess.SQUARES))


def play(ucis):
    for move in map(chess.Move.from_uci, ucis.split()):
        lifted = position.copy()
        lifted.remove_piece_at(move.from_square)
        put(lifted)
        source, target = SQUARES[move.from_square], SQUARES[move.to_square]
        squares = move.from_square, move.to_square
        until(f"{source} and {target} are lit", lambda _, lit=squares: all(any(circuit.leds[n]) for n in lit))
        position.push(move)
        put(position)
        until(f"{move} is read", lambda state: state["moves"] == list(map(str, position.move_stack)))


@contextlib.contextmanager
def serving(descriptor, receive, tick):
    stop = threading.Event()

    def run():
        due = 0.0
        while not stop.is_set():
            if select.select([descriptor], [], [], 0.1)[0]:
                receive(os.read(descriptor, 8192))
            if time.monotonic() >= due:
                due = time.monotonic() + 0.1
                tick()

    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        os.close(descriptor)


def on_usb():
    uhid = os.open("/dev/uhid", os.O_RDWR)
    identity = len(DESCRIPTOR), BUS_USB, wire.USB_VENDOR, 0x8002, 0, 0
    os.write(uhid, struct.pack("<I128s128xHHIIII", UHID_CREATE2, b"Chessnut Air", *identity) + DESCRIPTOR)
    circuit.chessnut_on_usb()

    def receive(event):
        if struct.unpack_from("<I", event)[0] == UHID_OUTPUT:
            circuit.write(event[4 : 4 + struct.unpack_from("<H", event, 4100)[0]])

    def tick():
        while report := circuit.read():
            os.write(uhid, struct.pack("<IH", UHID_INPUT2, len(report)) + report)

    return serving(uhid, receive, tick)


@contextlib.contextmanager
def attached(controller):
    """Gives BlueZ a radio. `controller` makes it from the function that sends to the Pi."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    radio = controller(lambda packet: os.write(ours, packet))
    subprocess.run(["modprobe", "hci_uart"], check=True)
    with serving(ours, radio.receive, radio.tick):
        btattach = subprocess.Popen(["btattach", "-B", os.ttyname(theirs), "-P", "h4", "-N"])
        try:
            subprocess.run(["systemctl", "start", "bluetooth"], check=True)
            yield radio
        finally:
            btattach.terminate()


def is_away(state):
    return "sensors" in state["warnings"] and state["clock"]["running"] is None


def is_there(state):
    return state["phase"] == "playing" and state["battery"] and "sensors" not in state["warnings"]


def is_listed(_):
    print(found := http("POST", "/api/board/search"), flush=True)
    return [board["address"] for board in found["boards"]] == [ADDRESS]


def main():
    put(position)
    with on_usb():
        subprocess.run(["systemctl", "start", "boardlight"], check=True)
        until("the board is found on USB", is_there)
        http("POST", "/api/games", {"clock": {"seconds": 3600}})
        play("a2a4 b7b5 a4b5")
    until("the clock waits while the cable is out", is_away)
    with on_usb():
        until("the board is back on USB", is_there)
        play("a7a6 b5a6 c8b7 a6b7 b8c6 b7a8r")
    until("the cable is out again", is_away)
    with attached(lambda send: Radio(circuit, send)) as radio:
        until("the board is listed in Bluetooth range", is_listed)
        http("PUT", "/api/board", {"kind": "chessnut", "address": ADDRESS, "name": "Chessnut Air"})
        until("the board is connected over Bluetooth", is_there)
        play("e7e5 g2g4")
        radio.in_range = False
        until("the clock waits while the board is out of range", is_away)
        radio.in_range = True
        until("the board is back in range", is_there)
        play("g8f6 f2f3")
        subprocess.run(["systemctl", "restart", "boardlight"], check=True)
        until("the board is remembered after a restart", is_there)
        play("f6d5 h2h3 d8a8")


if __name__ == "__main__":
    main()
