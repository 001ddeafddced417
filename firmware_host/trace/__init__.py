"""The trace: raw readings and commands as JSON lines, which replay a game exactly."""
