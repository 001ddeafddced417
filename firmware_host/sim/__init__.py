"""The simulated board: a modelled circuit, and hands to move its magnets."""
