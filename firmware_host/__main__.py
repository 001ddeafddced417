"""`python -m firmware_host` is the `boardlight` command."""

from firmware_host.cli import main

main(prog_name="boardlight")
