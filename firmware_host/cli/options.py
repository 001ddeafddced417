"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path

import click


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
