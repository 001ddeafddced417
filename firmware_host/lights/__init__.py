"""From the state of the game to the colours of the strip. No I/O."""
