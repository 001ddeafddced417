"""The drivers on their models, the config's checks, and what happens when a display fails."""

import asyncio
import contextlib
import sys

import pytest

from firmware_host.config import ConfigError, load_config, parse_config
from firmware_host.core.device import Device
from firmware_host.drivers import epaper
from firmware_host.drivers.displays import SIZES, DisplayHardware
from firmware_host.drivers.models.displays import ModelledDisplay
from firmware_host.features.display import service
from firmware_host.features.display.drawing import draw
from firmware_host.features.display.screen import Screen
from firmware_host.places import BOUGHT_CONFIGS
from systemd.interfaces import boot_lines

BARE = '[sensors]\nkind = "serial"\nport = "/dev/ttyACM0"\n[leds]\nkind = "none"\n'


def configured(kind):
    return parse_config(f'{BARE}[display]\nkind = "{kind}"\n[keys]\nok = 26\ndown = 13\n')


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def serving(wood, config, model):
    display = service.DisplayService(
        wood.hub, config, config.display, Device(wood.hub, lambda _: None), model
    )
    task = asyncio.create_task(display.serve())
    try:
        yield display
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def lines(wood):
    return " ".join((wood.hub.state()["sim_display"] or {"lines": []})["lines"])


@pytest.mark.parametrize("kind", SIZES)
def test_each_picture_arrives_whole_and_an_unchanged_one_is_not_sent(kind, monkeypatch):
    monkeypatch.setattr(epaper, "CLEAN_AFTER", 2)
    config = configured(kind)
    model = ModelledDisplay(config, config.display)
    driver = DisplayHardware(config, model).open_display(config.display)
    for text in ("White to move.", "Črni je na potezi.", "Check!", "Checkmate!"):
        picture = draw(Screen((text,)), SIZES[kind]).picture
        driver.show(picture)
        assert model.picture == (picture if kind == "epaper" else bytes(255 - byte for byte in picture))
    model.plugged_in = False
    driver.show(picture)  # It would raise if it sent anything.
    driver.close()


@pytest.mark.parametrize(("kind", "fix"), [("epaper", "cable"), ("ssd1306", "i2cdetect -y 1")])
async def test_an_unplugged_display_is_reported_and_comes_back(wood, kind, fix, monkeypatch):
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.01)
    config = configured(kind)
    model = ModelledDisplay(config, config.display)
    async with serving(wood.add("menu"), config, model) as display:
        await until(lambda: "White to move." in lines(wood))
        model.plugged_in = False
        wood.play("e2e4")
        await until(lambda: fix in wood.hub.state()["warnings"].get("display", ""))
        wood.play("e7e5")
        model.plugged_in = True
        await until(lambda: "e7-e5" in lines(wood))
        assert "display" not in wood.hub.warnings
        display.press_simulated("ok")
        await until(lambda: "This is the menu." in lines(wood))
    if kind == "epaper":
        assert model.picture == draw(Screen(("The board is switched off.",)), SIZES[kind]).picture


async def test_a_missing_extra_is_named(wood, monkeypatch):
    monkeypatch.setitem(sys.modules, "luma.oled.device", None)
    config = configured("ssd1306")
    async with serving(wood, config, ModelledDisplay(config, config.display)):
        await until(lambda: "extra named display" in wood.hub.state()["warnings"].get("display", ""))
        assert wood.play("e2e4").moves == "e2e4"


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("[display]\n[keys]\nok = 2\ndown = 13", "GPIO 2 is used twice, also by the I2C bus of the display"),
        ("[display]\n[keys]\nok = 13\ndown = 13", "also by keys.ok"),
        ('[display]\nkind = "epaper"\n[voice]\noutput = "i2s"', "needs GPIO 18, 19, 21"),
        ("[display]\naddress = 0x78", "marked 0x78 is at 0x3c"),
        ("[keys]\nok = 26\ndown = 13", "The keys need a display"),
        ("[display]\n[keys]\nup = 26", "Give a pin for ok and for down"),
    ],
)
def test_a_wrong_wiring_is_refused_with_its_fix(text, fix):
    with pytest.raises(ConfigError, match=fix):
        parse_config(BARE + text)


def test_the_installer_turns_the_buses_on():
    centaur = load_config(BOUGHT_CONFIGS / "centaur.toml")
    assert {"dtoverlay=spi1-1cs", "dtparam=spi=off"} <= set(boot_lines(centaur.uses()))
    assert "dtparam=i2c_arm=on" in boot_lines(configured("ssd1306").uses())
