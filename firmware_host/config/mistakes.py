"""One thing wrong in a config, told as the key, the value and the fix."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import MISSING, dataclass

from firmware_host.errors import BoardlightError

LONGEST = 60
MOST_LISTED = 100


@dataclass(frozen=True)
class Mistake:
    key: str
    value: object  # MISSING when the key is absent
    fix: str

    def __str__(self) -> str:
        key = _short(self.key if self.key.isprintable() else ascii(self.key))
        if self.value is MISSING:
            return f"{key}: {self.fix}"
        value = json.dumps(self.value, default=str, ensure_ascii=False)
        return f"{key} = {_short(value)}: {self.fix}"


def _short(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + "..."


class ConfigError(BoardlightError):
    def __init__(self, source: str, mistakes: Sequence[Mistake]) -> None:
        count = "a mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        lines = [f"{source} has {count}:", *(f"  {mistake}" for mistake in mistakes[:MOST_LISTED])]
        if len(mistakes) > MOST_LISTED:
            lines.append(f"  and {len(mistakes) - MOST_LISTED} more")
        super().__init__("\n".join(lines))
        self.mistakes = tuple(mistakes)
