"""The game: its record, rules, clock and what the board asks of the players. No I/O."""
