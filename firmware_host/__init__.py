"""Boardlight: reads the moves on a sensor chess board and lights its LEDs."""

__version__ = "0.1.0"
