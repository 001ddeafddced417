"""A disk or a database that is not as it should be."""

import contextlib
import errno
import os
import resource
import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from firmware_host.config import Config
from firmware_host.errors import BoardlightError
from firmware_host.game.events import Notice
from firmware_host.storage import database, played, reserve, service
from tests.storage.running import saved, switched_on, until
from tests.storage.support import exported, lines, numbered_games, run
from tests.support.wood import Wood


def warning(wood, key="storage"):
    return wood.hub.state()["warnings"].get(key, "")


@contextlib.contextmanager
def no_room():
    """The kernel refuses to write to any file, for root too."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(autouse=True)
def _no_log_files(caplog, capsys):
    """Output is captured in memory, as `no_room` would refuse a file."""


async def test_play_goes_on_without_room_and_every_game_is_saved_later(tmp_path):
    async with switched_on(tmp_path) as wood:
        await saved(wood.play("e2e4"))
        with no_room():
            wood.play("e7e5")
            await until(lambda: "not being saved" in warning(wood))
            assert wood.hub.state()["saved"] == 1
            wood.start().play("d2d4")
        await saved(wood)
        assert warning(wood) == ""
        assert lines(tmp_path) == ["e2e4 e7e5", "d2d4"]


async def test_starting_without_room_resumes_the_game_from_the_log(tmp_path):
    async with switched_on(tmp_path / "live") as wood:
        await saved(wood.play("e2e4 e7e5"))
        shutil.copytree(tmp_path / "live", tmp_path / "cut", ignore=shutil.ignore_patterns("*-shm"))
    with contextlib.ExitStack() as disk:
        disk.enter_context(no_room())
        async with switched_on(tmp_path / "cut", wood.occupied) as wood:
            await until(lambda: warning(wood))
            assert wood.play("g1f3").moves == "e2e4 e7e5 g1f3"
            disk.close()
            await saved(wood)
    assert lines(tmp_path / "cut") == ["e2e4 e7e5 g1f3"]


async def test_a_full_database_is_called_a_full_disk(tmp_path, monkeypatch):
    def cramped(data_dir, open_to_write=database.open_to_write, **options):
        connection = open_to_write(data_dir, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(database, "open_to_write", cramped)
    async with switched_on(tmp_path) as wood:
        wood.start(moves=("e2e4",), clocks=(1.0,) * 2000)
        for _ in range(60):
            wood.start(moves=("e2e4",))
        await until(lambda: "the disk is full" in warning(wood))


async def test_a_full_disk_gives_up_the_reserve_and_games_are_still_saved(tmp_path, monkeypatch):
    def save_all(*args, save=played.save_all, **options):
        if (tmp_path / ".reserve").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(*args, **options)

    async with switched_on(tmp_path) as wood:
        await saved(wood.play("e2e4"))
        with monkeypatch.context() as patch:
            patch.setattr(played, "save_all", save_all)
            patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
            await saved(wood.play("e7e5"))
            await until(lambda: "Games are still saved" in warning(wood))
            assert lines(tmp_path) == ["e2e4 e7e5"]
        await until(lambda: not warning(wood))
        assert (tmp_path / ".reserve").stat().st_size == reserve.BYTES


async def test_a_disk_that_is_still_full_after_a_restart_is_still_warned_of(tmp_path, monkeypatch):
    async with switched_on(tmp_path) as wood:
        await saved(wood.play("e2e4"))
    (tmp_path / ".reserve").unlink()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=reserve.BYTES // 2))
    async with switched_on(tmp_path, wood.occupied) as wood:
        await saved(wood.play("e7e5"))
        await until(lambda: "Games are still saved" in warning(wood))
        monkeypatch.undo()
        await until(lambda: not warning(wood))


async def test_a_game_that_cannot_be_saved_is_spoken_of_once(tmp_path):
    async with switched_on(tmp_path) as wood:
        await saved(wood.play("e2e4"))
        heard = []
        wood.hub.listen(lambda events: heard.extend(e.message.text for e in events if isinstance(e, Notice)))
        with no_room():
            wood.play("e7e5")
            await until(lambda: "not being saved" in warning(wood))
            wood.play("g1f3")
        await saved(wood)
    assert [text[:27] for text in heard] == ["The game is not being saved"]


async def test_a_read_only_database(tmp_path, monkeypatch):
    async with switched_on(tmp_path) as wood:
        wood.play("e2e4")
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # permissions would not stop root
        async with switched_on(tmp_path, wood.occupied) as wood:
            await until(lambda: "read-only" in warning(wood))
            assert (wood.play("e7e5").hub.state()["saved"], lines(tmp_path)) == (1, ["e2e4"])
            patch.undo()
            await saved(wood)


async def test_a_data_folder_that_cannot_be_made_yet(tmp_path):
    (tmp_path / "card").touch()
    async with switched_on(tmp_path / "card" / "data") as wood:
        await until(lambda: "not being saved" in warning(wood))
        wood.play("e2e4")
        (tmp_path / "card").unlink()
        await saved(wood)


async def test_a_database_that_is_replaced_under_the_daemon(tmp_path):
    run("import", tmp_path / "backup", "-", input="1. a3 *")
    async with switched_on(tmp_path / "data") as wood:
        await saved(wood.play("e2e4"))
        shutil.rmtree(tmp_path / "data")
        (tmp_path / "backup").rename(tmp_path / "data")
        await saved(wood.play("e7e5"))
        assert lines(tmp_path / "data") == ["a2a3", "e2e4 e7e5"]


async def test_rubbish_is_set_aside_and_never_over_an_earlier_one(tmp_path):
    for number in (1, 2):
        (tmp_path / "games.db").write_text(f"rubbish {number}" * 100)
        async with switched_on(tmp_path) as wood:
            assert "has been set aside. " in warning(wood, "storage-damaged")
            await saved(wood.play("e2e4"))
    for number in (1, 2):
        assert (tmp_path / f"games-damaged-{number}.db").read_text() == f"rubbish {number}" * 100


async def test_another_programs_database_is_set_aside(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "games.db")) as connection:
        connection.execute("CREATE TABLE games (title)")
    before = (tmp_path / "games.db").read_bytes()
    async with switched_on(tmp_path) as wood:
        await saved(wood.play("e2e4"))
    assert (tmp_path / "games-damaged-1.db").read_bytes() == before


@pytest.mark.parametrize("cut_short", [False, True])
async def test_damage_among_old_games_is_found_and_the_others_are_kept(tmp_path, cut_short):
    run("import", tmp_path, "-", input=numbered_games(300))
    data = bytearray((tmp_path / "games.db").read_bytes())
    start = data.index(b"Player 200") // 4096 * 4096
    data[start : None if cut_short else start + 4096] = b"" if cut_short else b"\xff" * 4096
    (tmp_path / "games.db").write_bytes(data)
    async with switched_on(tmp_path) as wood:
        await until(lambda: warning(wood, "storage-damaged"))
        await saved(wood.play("d2d4"))
    names = [game.headers["White"] for game in exported(tmp_path)]
    assert "Player 1" in names and "Player 200" not in names and len(names) > (150 if cut_short else 270)
    assert lines(tmp_path)[-1] == "d2d4"
    assert (tmp_path / "games-damaged-1.db").read_bytes() == data


@pytest.mark.parametrize("still_open", [False, True])
def test_a_newer_database_is_refused_untouched(tmp_path, still_open):
    with contextlib.closing(database.open_to_write(tmp_path / "newer")) as connection:
        connection.execute("PRAGMA user_version = 99")
        if not still_open:
            connection.close()
        data_dir = shutil.copytree(tmp_path / "newer", tmp_path / "data")

    def files():
        return {path: path.read_bytes() for path in data_dir.iterdir() if "-shm" not in path.name}

    before = files()
    with pytest.raises(BoardlightError, match="newer Boardlight"):
        service.create(Wood(data_dir).hub, Config())
    assert files() == before


async def test_a_second_daemon_is_refused(tmp_path):
    async with switched_on(tmp_path) as wood:
        with pytest.raises(BoardlightError, match="already running"):
            service.create(Wood(tmp_path).hub, Config())
        await saved(wood.play("e2e4"))
