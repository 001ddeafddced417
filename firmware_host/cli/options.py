"""Options that several commands share."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from firmware_host.config import Config


def _default_data_dir() -> Path:
    from firmware_host.places import default_data_dir

    return default_data_dir()


data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=_default_data_dir,
    help="The folder for games and settings. Default: the service's, or your user data folder.",
)
config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The board's TOML file. Default: the service's or your own; the reference wiring if there is none.",
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The page's port; 0 takes a free one. Default: 8080."
)
fault_option = click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="FAULT",
    help="Break the simulated board, as in dead:e4, chatter:e4, floating or flaky:5. May be repeated.",
)
scramble_option = click.option(
    "--scramble",
    type=click.IntRange(min=0),
    metavar="SEED",
    help="Wire the simulated board's sensors and LEDs at random. The same seed gives the same board.",
)


def with_port(config: Config, port: int | None) -> Config:
    """The config, with what `--port` says."""
    return config if port is None else replace(config, web=replace(config.web, port=port))
