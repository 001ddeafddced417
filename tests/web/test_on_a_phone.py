"""What a small or an old phone shows."""

import chess
import pytest
from playwright.async_api import expect

from tests.support.browser import hands_free, open_page, tap
from tests.support.daemon import Daemon

pytestmark = pytest.mark.slow
SMALL = {"phone": True, "viewport": {"width": 360, "height": 640}}
WHITE, BLACK = "Nepomniachtchi, Ian Alexandrovich", "Vachier-Lagrave, Maxime"


@pytest.fixture
def daemon(tmp_path):
    with Daemon("sim", data_dir=tmp_path) as running:
        yield running


async def in_view(page, *selectors):
    for selector in selectors:
        await expect(page.locator(selector).first).to_be_in_viewport(ratio=0.99)


async def test_the_card_the_legend_and_the_buttons_need_no_scrolling(daemon):
    async with open_page(daemon.url, **SMALL) as page:
        tops = await page.get_by_role("tab").evaluate_all("(tabs) => tabs.map((tab) => tab.offsetTop)")
        assert len(tops) >= 7 and len(set(tops)) == 1
        await tap(page, "g1", "g3")
        await expect(page.locator("#status .problem")).to_be_visible()
        await in_view(page, "#table .board", "#status", ".legend li")
        await tap(page, "g3", "g1")

        daemon.request("PUT", "/api/lesson", {"id": "rook"})
        await in_view(page, ".scene-buttons button", "#status", ".legend li")
        await page.get_by_role("button", name="for me").tap()
        await hands_free(page)
        await in_view(page, ".scene-buttons button", "#status .headline")
        assert await page.evaluate("scrollY") == 0


async def test_a_book_position_is_corrected_without_scrolling(daemon):
    daemon.request("PUT", "/api/book")
    occupied = 0
    for square, asked in ((0, "white king"), (chess.BB_G1, "black king"), (chess.BB_G8, "white queens")):
        daemon.set(occupied := occupied | square)
        daemon.until(lambda state, asked=asked: asked in state["status"])
    daemon.set(occupied | chess.BB_A1)  # It is a rook, though queens are asked for.
    daemon.until(lambda state: "Q" in state["book"]["placement"])
    while "book-computer" not in (buttons := [button["id"] for button in daemon.state()["buttons"]]):
        daemon.request("POST", f"/api/buttons/{buttons[0]}")
    async with open_page(daemon.url, **SMALL) as page:
        piece = page.locator(".understood").get_by_role("button", name="a1, white queen")
        box, foot = await piece.bounding_box(), await page.locator("#status > .foot").bounding_box()
        assert box["y"] + box["height"] <= foot["y"] + 1
        await piece.tap()
        await page.get_by_role("dialog").last.get_by_role("button", name="white rook").tap()
        await expect(page.locator(".understood").get_by_role("button", name="a1, white rook")).to_be_visible()


async def test_a_wrong_config_comes_first_and_an_unpaired_phone_is_told_that_much(tmp_path):
    (config := tmp_path / "config.toml").write_text("[sensors]\nsetle_us = 10\n")
    with Daemon("run", "--config", config, data_dir=tmp_path, env={"NOTIFY_SOCKET": "/nowhere"}) as service:
        async with open_page(service.url, **SMALL) as page:
            await expect(page.get_by_text("Did you mean settle_us?")).to_be_in_viewport()
        async with open_page(service.url, elsewhere=True, **SMALL) as page:
            await expect(page.get_by_text("until its config is mended")).to_be_in_viewport()
            await expect(page.get_by_text("setle_us")).to_have_count(0)


async def test_the_viewer_shows_whole_names_and_a_corrected_name_is_found(daemon):
    moves = "Nf3 Nf6 Ng1 Ng8 e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7"
    daemon.request("POST", "/api/library", f'[White "{WHITE}"]\n[Black "{BLACK}"]\n\n{moves} *\n'.encode())
    async with open_page(f"{daemon.url}/#games", **SMALL) as page:
        await page.locator(".games .item").first.tap()
        title = page.locator(".viewer h2")
        await expect(title).to_contain_text(BLACK)
        assert await title.evaluate("(title) => title.scrollWidth <= title.clientWidth")
        await in_view(page, ".viewer .board", ".move-sheet")
        line = (await page.locator(".ply").first.bounding_box())["height"]
        assert (await page.locator(".move-sheet").bounding_box())["height"] >= 7 * line

        await page.get_by_role("button", name="Edit", exact=True).tap()
        await page.get_by_role("dialog").last.get_by_label("Black", exact=True).fill("Žiga Novak")
        await page.get_by_role("button", name="Save", exact=True).tap()
        await expect(title).to_contain_text("Žiga Novak")
        assert daemon.request("GET", "/api/library?q=ziga")["total"] == 1


@pytest.mark.parametrize("module", ["start.js", "parts/status.js"])
async def test_a_browser_that_cannot_parse_a_module_is_told_so(daemon, module):
    async with open_page(daemon.url, faultless=False, **SMALL) as page:
        notice = page.locator("#too-old")
        await expect(notice).to_be_hidden()
        await page.route(
            f"**/static/{module}", lambda route: route.fulfill(body="a ?! b", content_type="text/javascript")
        )
        await page.reload()
        await expect(notice.get_by_text("too old")).to_be_in_viewport()
        await expect(notice.get_by_text("prestar")).to_be_in_viewport()


async def test_a_changed_name_reaches_the_name_plate_and_a_doubtful_one_is_shown_both_ways(daemon):
    player = daemon.state()["player"]
    daemon.request("PATCH", f"/api/players/{player}", {"name": "Cilka"})
    daemon.request("POST", "/api/games", {"white": "human", "black": "engine"})
    daemon.play("e2e4")
    async with open_page(f"{daemon.url}/#settings", **SMALL) as page:
        await page.locator("#panel-settings .item", has_text="Cilka").tap()
        form = page.get_by_role("dialog")
        await expect(form.get_by_label("Language")).to_have_value("en")
        await form.get_by_label("Name", exact=True).fill("Cecilija")
        await form.get_by_role("button", name="Save").tap()
        await expect(page.locator('[data-side="white"] .name')).to_have_text("Cecilija")
        assert daemon.request("GET", "/api/library?q=cecilija")["total"] == 1

        await page.get_by_role("tab", name="Games").tap()
        game = {"name": "club.pgn", "mimeType": "text/plain", "buffer": b'[White "Ma\xe8ek"]\n\n1. d4 *\n'}
        await page.locator("#panel-games input[type=file]").set_input_files(game)
        await expect(page.locator(".remarks button", has_text="Maèek")).to_be_visible()
        await page.locator(".remarks button", has_text="Maček").tap()
        await expect(page.locator(".games")).to_contain_text("Maček")
