import pytest

from firmware_host.drivers import pi


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Starts as a laptop. Call it with a Pi's model and chip to become that."""
    monkeypatch.setattr(pi, "DEVICE_TREE", tmp_path)

    def become(model, chip):
        (tmp_path / "model").write_text(f"Raspberry Pi {model} Rev 1.0\0")
        (tmp_path / "compatible").write_text(f"raspberrypi,board\0brcm,{chip}\0")

    return become
