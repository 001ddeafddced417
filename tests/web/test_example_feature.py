"""The example in "Write a feature" works as docs/contributing.md says: one folder, and one line."""

import shutil
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.browser import open_page, tap
from tests.support.daemon import Daemon
from tests.words.faults import PACKAGE, faults

EXAMPLE = Path(__file__).parents[2] / "examples/square_quiz"


@pytest.mark.slow
async def test_a_folder_and_one_line_add_a_mode_a_route_a_panel_and_sentences(tmp_path, monkeypatch):
    package = shutil.copytree(PACKAGE, tmp_path / "firmware_host")
    shutil.copytree(EXAMPLE, package / "features/square_quiz", dirs_exist_ok=True)
    names = package / "app/features.py"
    names.write_text(names.read_text().replace('    "lessons",\n', '    "lessons",\n    "square_quiz",\n'))
    assert set(faults(package)) <= set(faults(PACKAGE))
    monkeypatch.chdir(tmp_path)  # `python -m` takes the package from the working folder.

    with Daemon("sim", data_dir=tmp_path / "data") as daemon:
        daemon.play("e2e4")
        daemon.request("PATCH", "/api/settings", {"language": "sl"})
        async with open_page(daemon.url, phone=True) as page:
            await page.get_by_role("tab", name="Kviz").tap()
            await page.get_by_role("button", name="Vprašaj me za polje").tap()
            await expect(page.get_by_role("button", name="Vprašaj me za polje")).to_be_disabled()
            asked = daemon.state()["quiz_square"]
            await expect(page.locator(".headline")).to_contain_text(f"Poišči polje {asked}")
            await expect(page.locator('#table [data-light="hint"]')).to_have_count(8)

            await tap(page, asked)
            await expect(page.locator("#status")).to_contain_text("To je pravo polje!")
            await tap(page, asked)
            assert daemon.until(lambda state: state["phase"] == "playing")["moves"] == ["e2e4"]

            await page.get_by_role("button", name="Vprašaj me za polje").tap()
            await page.get_by_role("button", name="Končaj kviz").tap()
            await expect(page.get_by_role("button", name="Vprašaj me za polje")).to_be_enabled()
