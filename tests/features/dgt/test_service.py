"""Real ptys, around a hub on a virtual clock."""

import asyncio
import contextlib
import fcntl
import os
import random
import termios
import time

import chess
import pytest
import serial

from firmware_host.config import Config, Dgt
from firmware_host.core.mode import Entered, Mode
from firmware_host.core.scratch_table import ScratchTable
from firmware_host.features.dgt.service import DgtService, create
from firmware_host.game.record import Player, Record
from tests.features.dgt.host import UPDATE, Host, until

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR"


@contextlib.asynccontextmanager
async def serving(wood, **config):
    """The service spaces its updates by the hub's clock, so that clock must move."""

    async def pass_time():
        while True:
            wood.wait(0.02)
            await asyncio.sleep(0.002)

    service = DgtService(wood.hub, Dgt(**{key: str(path) for key, path in config.items()}))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(service.serve()), group.create_task(pass_time())]
        yield
        for task in tasks:
            task.cancel()


@contextlib.asynccontextmanager
async def linked(wood):
    link = wood.hub.data_dir / "run" / "dgt"
    async with serving(wood, link=link):
        await until(link.exists)
        yield link


def warnings(wood):
    return " ".join(wood.hub.state()["warnings"].values())


async def test_it_is_off_without_its_section(wood):
    assert create(wood.hub, Config()) is None


async def test_a_host_follows_moves_and_nothing_is_left_behind(wood):
    files = len(os.listdir("/dev/fd"))
    async with linked(wood) as link:
        with Host(link) as host:
            assert await host.dump("4B 4D 42") == chess.STARTING_BOARD_FEN
            wood.play("e2e4")
            await host.read_until(lambda: host.fen == E4)
    assert not link.is_symlink()
    assert len(os.listdir("/dev/fd")) == files


async def test_pyserial_can_open_it_again_and_again(wood):
    def version(link):
        with serial.Serial(str(link), 9600, timeout=20) as port:
            port.write(b"\x4d")
            return port.read(5).hex(" ")

    async with linked(wood) as link:
        for _ in range(20):
            assert await asyncio.to_thread(version, link) == "93 00 05 03 01"


async def test_a_host_that_stopped_reading_catches_up_with_whole_messages(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.send(b"\x44" + b"\x42" * 30_000)
            wood.play("e2e4 e7e5 g1f3")
            await host.read_until(lambda: host.fen == wood.view.wood.board_fen())
            assert host.moves() == "e2e4 e7e5 g1f3"
            assert len(host.messages) < 30_000


async def test_the_next_host_inherits_nothing(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.send(b"\x44" + b"\x42" * 2000 + bytes.fromhex("60 04 01 34 24 00 2B 0C"))
            await until(lambda: wood.lit("to") == "e4")
            mode = termios.tcgetattr(host.fd)
            mode[3] |= termios.ECHO | termios.ICANON
            termios.tcsetattr(host.fd, termios.TCSANOW, mode)
        await until(lambda: wood.lit("to") == "")
        wood.play("e2e4")
        with Host(link) as host:
            assert await host.dump() == E4
            assert len(host.messages) == 1


async def test_a_host_that_locked_the_line_does_not_lock_out_the_next(wood, caplog):
    async with linked(wood) as link:
        with Host(link) as host:
            fcntl.ioctl(host.fd, termios.TIOCEXCL)
            await host.dump("60 04 01 34 24 00 42")
            await until(lambda: wood.lit("to") == "e4")
        await until(lambda: wood.lit("to") == "" and link.exists())
        with Host(link) as host:
            assert await host.dump() == chess.STARTING_BOARD_FEN
    assert not caplog.records


async def test_a_host_that_reconnects_at_once_gets_no_half_message(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.send(b"\x42" * 2000 + bytes.fromhex("60 04 01 34 24 00"))
            await until(lambda: wood.lit("to") == "e4")
        with Host(link, flush=True) as host:
            await host.dump("40 45 4D 42")
            assert host.kinds == [0x91, 0x93, 0x86]


async def test_rubbish_disturbs_nothing(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.send(random.Random(1).randbytes(30_000) + bytes(70))
            wood.play("e2e4")
            await host.send("40 60 04 01 34 24 00")
            await until(lambda: wood.lit("to") == "e4")
            termios.tcflush(host.fd, termios.TCIFLUSH)
            assert await host.dump() == E4
    assert (wood.moves, warnings(wood), wood.lit("to")) == ("e2e4", "", "")


async def test_nobody_there_costs_no_work(wood, monkeypatch):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("60 04 01 34 24 00 42")
        await until(lambda: wood.lit("to") == "")
        reads, read, end = [], os.read, time.monotonic() + 0.1
        monkeypatch.setattr(os, "read", lambda *arguments: reads.append(1) or read(*arguments))
        await until(lambda: time.monotonic() > end)
    assert len(reads) <= 2


async def test_a_programs_move_is_not_lit_on_lichess(wood):
    wood.start(black=Player(kind="lichess"), link="abcdefgh")
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("60 04 01 34 24 00 42")
            await host.dump()  # The move has been offered to the game by the time of a second answer.
            assert wood.lit("to") == ""


def text(words):
    return "2B 0C 03 0C" + words.rjust(8).encode().hex() + "03 00"


async def test_a_move_on_the_clock_is_shown_and_lit_until_it_is_made(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("4B 42" + text("Nf3") + text("book"))
            await until(lambda: wood.hub.state()["dgt_clock"] == "book")
            assert (wood.lit("from"), wood.lit("to")) == ("g1", "f3")
            wood.play("g1f3")
            await until(lambda: wood.lit("to") == "")
        await until(lambda: wood.hub.state()["dgt_clock"] == "")


async def test_an_under_promotion_on_the_clock_is_taken_over(wood):
    wood.start("4k3/8/8/8/8/8/1p5P/4K3 b - - 0 1")
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("4B 42" + text("b1=N"))
            await until(lambda: wood.lit("to") == "b1")
            wood.play("b2b1q")
            await host.read_until(lambda: host.fen == "4k3/8/8/8/8/8/7P/1n2K3")
    assert wood.moves == "b2b1n"
    assert not any("q" in position for position in host.positions)


class Rehearsal(Mode):
    """A mode with a game of its own, as a play-through has."""

    name = "rehearsal"

    def step(self, event, now):
        if isinstance(event, Entered):
            self.table = ScratchTable(Record(), now)
        self.table.step(event, now)
        return self.table.scene()


async def test_a_host_follows_a_modes_own_game_and_then_the_waiting_one(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("44 42")
            wood.hub.enter(Rehearsal())
            wood.wait(2).hands("-e2 +e4 |")
            await host.read_until(lambda: host.fen == E4)
            wood.hub.leave("rehearsal")
            await host.read_until(lambda: host.fen == "rnbqkbnr/pppppppp/8/8/8/8/PPPP1PPP/RNBQKBNR")
            wood.hands("-e4 +e2 |")
            await host.read_until(lambda: host.fen == chess.STARTING_BOARD_FEN)


async def test_a_programs_move_is_not_lit_over_a_mode(wood):
    async with linked(wood) as link:
        with Host(link) as host:
            await host.dump("60 04 01 34 24 00 42")
            await until(lambda: wood.lit("to") == "e4")
            wood.hub.enter(Rehearsal())
            await until(lambda: wood.lit("to") == "")
            wood.hub.leave("rehearsal")
            await until(lambda: wood.lit("to") == "e4")


async def test_the_link_of_a_killed_daemon_is_replaced(wood, tmp_path):
    link = tmp_path / "dgt"
    link.symlink_to("/dev/pts/999999")
    async with serving(wood, link=link):
        await until(link.exists)
        with Host(link) as host:
            assert await host.dump() == chess.STARTING_BOARD_FEN


@pytest.mark.parametrize("name", ["notes", "link-to-notes", "notes/dgt"])
async def test_a_file_in_the_links_place_is_kept(wood, tmp_path, name):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "link-to-notes").symlink_to(tmp_path / "notes")
    async with serving(wood, link=tmp_path / name):
        await until(lambda: "DGT link cannot be made" in warnings(wood))
    assert (tmp_path / "link-to-notes").read_text() == "mine"


async def test_a_file_is_no_port(wood, tmp_path):
    (tmp_path / "notes").write_text("mine")
    async with serving(wood, port=tmp_path / "notes"):
        await until(lambda: "does not work" in warnings(wood))
    assert (tmp_path / "notes").read_text() == "mine"


async def test_a_serial_port_may_be_plugged_in_late_and_again(wood, tmp_path, monkeypatch):
    monkeypatch.setattr("firmware_host.features.dgt.service.RETRY_SECONDS", 0.01)
    port = tmp_path / "ttyUSB0"
    async with serving(wood, port=port):
        for move in ("e2e4", "e7e5"):
            await until(lambda: "DGT port does not work" in warnings(wood))
            pc, board = os.openpty()
            port.symlink_to(os.ttyname(board))
            await until(lambda: not warnings(wood))
            assert termios.tcgetattr(board)[4] == termios.B9600
            os.close(board)
            with Host(fd=pc) as host:
                await host.dump("44 42")
                wood.play(move)
                await host.read_until(lambda host=host: host.kinds.count(UPDATE) == 2)
                assert host.fen == wood.view.wood.board_fen()
                port.unlink()
