"""The page speaks to families, so no sentence names a flag, a config key or one of the board's files.

`Message.with_detail` gives those to the log and the commands.
"""

import re

import polib
import pytest

from tests.words.faults import PACKAGE
from tests.words.sentences import sentences

FLAG_OR_FILE = re.compile(
    r"(?<![\w-])--[a-z]|(?<![\w/}])/[a-z]+/|\w\.(json|jsonl|toml|db|txt|zip|pgn|csv|md|py|log|rules|service)\b"
    r"|\b(sensors|leds|web|lichess)\.(?!org)[a-z]|\[[a-z]+\]|\b(pip|systemctl|rfkill|apt) [a-z]"
)
BLANK_FOR_A_FILE = re.compile(r"\{(files?|path|folder|directory|command)\}")
# A blank for a file is allowed in these sources alone.
NAMES_THE_USERS_OWN_FILE = (  # They have just chosen, downloaded or written it.
    "pgn/",
    "features/library/static/upload.js",
    "features/puzzles/",
    "features/lessons/static/",
    "features/backup/static/",
)
ONLY_A_COMMAND_SAYS_IT = (
    "features/backup/saving.py",
    "features/backup/restoring.py",
    "features/engine/install.py",
)
MEANS_A_FILE_OF_SQUARES = ("calibration/",)


def test_no_catalogue_has_a_flag_or_a_files_name():
    texts = [
        text
        for path in PACKAGE.glob("**/locale/*.po")
        for entry in polib.pofile(str(path))
        for text in (entry.msgid, entry.msgid_plural, entry.msgstr, *entry.msgstr_plural.values())
    ]
    assert len(texts) > 1000
    assert [text for text in texts if FLAG_OR_FILE.search(text)] == []


def test_no_sentence_has_a_blank_for_one_of_the_boards_files():
    allowed = NAMES_THE_USERS_OWN_FILE + ONLY_A_COMMAND_SAYS_IT + MEANS_A_FILE_OF_SQUARES
    found = [each for each in sentences(PACKAGE) if BLANK_FOR_A_FILE.search(each.text or "")]
    assert [each for each in found if not each.place.startswith(allowed)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Choose --encoding cp1250.",
        "It holds players.json.",
        "See /etc/udev.",
        "Set web.port.",
        "Run pip install.",
    ],
)
def test_a_flag_or_a_files_name_is_recognised(text):
    assert FLAG_OR_FILE.search(text)
