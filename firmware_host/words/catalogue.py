"""Loads the gettext catalogues: every `locale/<language>/*.po`, compiled in memory on first use."""

from __future__ import annotations

import functools
import gettext
import io
from pathlib import Path

LOCALE = Path(__file__).with_name("locale")


@functools.cache
def languages() -> tuple[str, ...]:
    """English, which the source is written in, and each language that has a folder."""
    return ("en", *sorted(folder.name for folder in LOCALE.iterdir() if any(folder.glob("*.po"))))


@functools.lru_cache(maxsize=16)
def catalogue(language: str) -> gettext.NullTranslations:
    """All of one language's sentences. An unknown language or sentence falls back to English."""
    merged = gettext.NullTranslations()
    if language != "en" and language in languages():
        import polib

        for path in sorted((LOCALE / language).glob("*.po")):
            merged.add_fallback(gettext.GNUTranslations(io.BytesIO(polib.pofile(str(path)).to_binary())))
    return merged
