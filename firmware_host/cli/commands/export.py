"""`boardlight export`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from firmware_host.cli.options import data_dir_option


@click.command()
@data_dir_option
def command(data_dir: Path) -> None:
    """Print every stored game as PGN.

    The oldest comes first, and the text is UTF-8. The board may be running meanwhile.
    """
    from firmware_host.storage.database import path_in
    from firmware_host.storage.exporter import export

    export(data_dir, sys.stdout.buffer)
    if not path_in(data_dir).exists():
        click.echo(f"No games are stored in {data_dir}. --data-dir chooses another folder.", err=True)
