"""What the config calls the places where a sensor or an LED can sit."""

from __future__ import annotations

# In python-chess's order, spelt out so that the scanner process need not import it.
SQUARES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")
# A corner is named after the square whose lower left corner it is, so there is an i-file and a ninth rank.
CORNERS = tuple(file + rank for rank in "123456789" for file in "abcdefghi")
# A channel with no sensor, or an LED under no square.
UNUSED = "-"


def snake(places: tuple[str, ...], width: int) -> tuple[str, ...]:
    """From a1 along the first rank, back along the second, and so on."""
    ranks = (places[start : start + width] for start in range(0, len(places), width))
    return tuple(place for number, rank in enumerate(ranks) for place in (rank[::-1] if number % 2 else rank))
