import contextlib

import chess
import pytest

from firmware_host.app.features import supervising
from firmware_host.core.spoken_lights import lights_in_words
from firmware_host.features.drills import mode
from firmware_host.features.drills.service import Drills
from firmware_host.features.engine.programs import BUILT_IN, Program
from firmware_host.features.questions.service import Questions
from tests.features.engine.fakes import until
from tests.features.engine.test_service import opponent
from tests.support.needs import program


@contextlib.asynccontextmanager
async def drilling(wood, monkeypatch, position, engine=BUILT_IN):
    ending = mode.ENDINGS["queen"]
    monkeypatch.setitem(mode.ENDINGS, "queen", mode.Ending(ending.title, ending.advice, (position,)))
    pieces = wood.add("drills", "questions").play("e2e4").view.wood.piece_map()
    async with opponent(wood, engine) as analyser, supervising(wood.hub) as start:
        wood.hub.services.append(analyser)
        await start(wood.hub.service(Questions))
        wood.hub.service(Drills).begin("queen")
        yield wood.follow_the_lights(pieces).wait(1)
    assert wood.moves == "e2e4"


async def defend(wood):
    await until(lambda: wood.lit("from"))
    return wood.play(wood.hub.shown.record.moves[-1])


async def test_the_moves_to_mate_are_counted(wood, monkeypatch):
    async with drilling(wood, monkeypatch, "7k/8/5K2/8/8/8/8/Q7"):
        await defend(wood.play("a1a6", then=3))
        assert wood.hub.state()["status"] == "Move 2."
        await defend(wood.play("a6a7" if wood.hub.shown.record.moves[-1] == "h8g8" else "a6a2", then=3))
        assert wood.hub.state()["drill"] == {"id": "queen", "title": "Queen", "moves": 2, "won": None}


async def test_a_mate_is_praised_and_can_be_tried_again(wood, monkeypatch):
    async with drilling(wood, monkeypatch, "7k/8/5K2/8/8/8/8/6Q1"):
        assert wood.play("g1g7", then=3).speech == ["Well done!", "Checkmate in 1 move!"]
        wood.hub.press("drill-again")
        assert (wood.lit("illegal"), wood.hub.state()["drill"]["moves"]) == ("g7", 0)


async def test_a_stalemate_is_explained(wood, monkeypatch):
    async with drilling(wood, monkeypatch, "7k/8/5K2/8/8/8/8/6Q1"):
        state = wood.play("g1g6", then=3).hub.state()
        assert "talemate" in state["problem"]  # The page shows it first.
        assert state["status"].startswith("The king is not in check. The king has no safe")
        assert (wood.lit("danger"), state["drill"]["won"]) == ("g7 g8 h7", False)
        said = " ".join(each.render() for each in lights_in_words(wood.hub.view.lights, {}))
        assert "The attack comes from f6, g6." in said and "check" not in said


async def test_the_defence_takes_a_piece_that_hangs(wood, monkeypatch):
    async with drilling(wood, monkeypatch, "7k/8/8/8/8/8/8/K5Q1"):
        state = (await defend(wood.play("g1g7", then=3))).hub.state()
        assert state["status"].startswith("The king has taken your piece")


async def test_a_promotion_is_answered_without_a_word_from_the_player(wood, monkeypatch):
    async with drilling(wood, monkeypatch, "8/P7/8/4k3/8/8/8/4K3"):
        assert len((await defend(wood.play("a7a8q", then=6))).hub.shown.record.moves) == 2


async def test_every_position_is_won(wood):
    async with opponent(wood, Program("Stockfish", (program("stockfish", package="stockfish"),))) as engine:
        for position in (position for ending in mode.ENDINGS.values() for position in ending.positions):
            (best,) = await engine.analyse(chess.Board(position), nodes=100_000)
            assert best.rank > 300, position


@pytest.mark.parametrize("then", ["a new game's pieces", "the button"])
def test_it_can_be_left_during_the_set_up(wood, then):
    wood.add("drills").hub.service(Drills).begin("rook")
    wood.set(0, then=2)
    if then == "the button":
        wood.hub.press("leave")
    assert wood.set(chess.Board().occupied, then=2).play("d2d4").moves == "d2d4"
