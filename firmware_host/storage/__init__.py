"""Keeps every game in SQLite, and reads and writes PGN."""
