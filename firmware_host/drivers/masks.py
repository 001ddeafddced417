"""Masks of squares or channels, for the scanner's process, which stays small by not importing `chess`."""

START = 0xFFFF00000000FFFF  # The pieces stand on these squares at the start of a game.


def bits(mask: int) -> list[int]:
    """The numbers of the bits that are set, from the lowest up."""
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return found
