"""A new child at the simulator, on a small phone, who presses only what the page offers as next."""

import asyncio
import re

import chess
import pytest
from playwright.async_api import expect

from firmware_host.features.course.path import PARTS
from firmware_host.features.lessons.catalogue import builtin_lesson
from firmware_host.features.puzzles.builtin import builtin
from firmware_host.tactics.material import exchange
from tests.support.browser import open_page, tap
from tests.support.daemon import Daemon
from tests.support.needs import program

HELPING_HAND = re.compile("^(Set the pieces up|Clear the board|Make this move) for me$")
# Headless Chromium has no voices. This one notes what it is asked to say.
SYNTHESISER = """() => {
  window.heard = [];
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  Object.assign(speechSynthesis, {
    getVoices: () => [{ lang: "en-GB", localService: true }],
    speak: (line) => (heard.push(line.text), setTimeout(() => line.onend?.(new Event("end")))),
    cancel: () => {},
  });
}"""


class Child:
    def __init__(self, daemon, page):
        self.daemon, self.page = daemon, page

    async def until(self, condition):
        """The simulator's helping hand sets the pieces up, and makes the other side's moves."""
        hand = self.page.get_by_role("button", name=HELPING_HAND)
        for _ in range(240):
            if condition(state := self.daemon.state()):
                return state
            if not await self.page.locator('#table [aria-busy="true"]').count():
                await hand.evaluate_all("(found) => found.forEach((each) => each.click())")
            await asyncio.sleep(0.5)
        raise AssertionError(state)

    async def press(self, label):
        await self.page.get_by_role("button", name=label).first.click()

    async def move(self, uci):
        await tap(self.page, uci[:2], uci[2:4])

    async def lesson(self, id):
        for number, step in enumerate(builtin_lesson(id).steps, start=1):
            if step.task:
                asked = {"id": id, "step": number, "stage": "task"}.items()
                await self.until(lambda state, asked=asked: asked <= (state["lesson"] or {}).items())
                lifted = step.lift and chess.square_name(chess.lsb(step.lift))
                await self.move(step.moves[0].uci() if step.moves else lifted * 2)
        await self.until(lambda state: id in state["lessons_done"])

    async def puzzle(self, last):
        state = await self.until(lambda state: state["puzzle"] and state["puzzle"]["id"] != last)
        id, solved = state["puzzle"]["id"], state["puzzles"]["solved"]
        for ply, uci in list(enumerate(builtin()[id].moves.split()))[::2]:
            await self.until(
                lambda state, ply=ply: not state["scene"]["arranging"] and state["played"] >= ply
            )
            await self.move(uci)
        await self.until(lambda state: state["puzzles"]["solved"] > solved)
        return id

    async def throw_the_queen_away(self):
        for number, uci in enumerate(["e2e4", "d1h5", None, None]):
            state = await self.until(
                lambda state, ply=2 * number: not state["scene"] and state["played"] >= ply
            )
            board = chess.Board(state["fen"])
            if uci not in (legal := [move.uci() for move in board.legal_moves]):
                uci = min(legal, key=lambda uci, board=board: exchange(board, chess.Move.from_uci(uci)))
            await self.move(uci)
        await self.until(lambda state: state["played"] >= 8)


@pytest.mark.slow
async def test_from_the_last_rule_to_the_lesson_on_the_worst_move(tmp_path):
    program("stockfish", package="stockfish")
    with Daemon("sim", data_dir=tmp_path) as daemon:
        for step in PARTS[0].steps[:-1]:
            daemon.request("POST", "/api/course/skip", {"id": step.id})
        async with open_page(daemon.url, phone=True, viewport={"width": 360, "height": 640}) as page:
            child = Child(daemon, page)
            await page.evaluate(SYNTHESISER)
            await child.press("What is next? Lesson: Setting up a game")
            await child.lesson("set-up")
            await child.press("What is next? Lesson: What the pieces are worth")
            for id in ("values", "free-pieces"):
                await child.lesson(id)
                await child.press("Next step")
            last = None
            for label in ("Next puzzle", "Next puzzle", "Go on with the course"):
                last = await child.puzzle(last)
                assert builtin()[last].has("hangingPiece")
                await child.press(label)
            await child.throw_the_queen_away()
            await child.press("Resign")
            await child.press("White resigns")
            state = await child.until(lambda state: state["worst_move"])
            why, offer = state["worst_move"]["sentence"], state["next_step"]
            assert state["worst_move"]["fault"]["reason"]["summary"] in why
            await expect(page.get_by_text(why)).to_be_visible()
            await page.wait_for_function(
                "() => heard.join(' ').includes('Your next step is a lesson on this')"
            )
            assert why.lower() in await page.evaluate("heard.join(' ').toLowerCase()")
            assert offer["why"] == "This lesson is about a mistake from your own games."
            await child.press("See the course")
            await page.get_by_role("progressbar").wait_for()
            await child.press("Close this window")
            await child.press(f"What is next? {offer['title']}")
            await expect(
                page.get_by_role("heading", name=offer["title"].removeprefix("Lesson: "))
            ).to_be_visible()
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360
