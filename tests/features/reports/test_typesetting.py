"""Names in any script. These need Debian's fonts-noto-core and fonts-noto-cjk."""

from collections import Counter

import pytest

from tests.support.made_up_reports import SCRIPTS, at, figures, lapse, report
from tests.support.pdf_reading import fonts, letters, only, text
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.durations import MINUTE

START = at("2026-03-09 22:00")
NAME_COLUMN_ENDS_MM = 55


def test_every_script_can_be_read_back():
    said = text(report(items=[figures(name=name) for name in SCRIPTS.values()]))
    assert "[U+" not in said
    for script in ("Latin", "Cyrillic", "Greek", "Chinese", "Japanese", "Korean", "Georgian", "Ethiopic"):
        assert SCRIPTS[script] in said


def test_only_the_fonts_that_are_needed_are_embedded():
    assert set(fonts(report())) == {"NotoSans-Regular", "NotoSans-Bold"}
    assert len(fonts(report(items=[figures(name=f"{SCRIPTS['Thai']} {SCRIPTS['Korean']}")]))) == 4


def test_a_conjunct_with_a_joiner_is_drawn_as_one():
    embedded = fonts(report(items=[figures(name="ප්\u200dර")]))
    # Unjoined, there would be a glyph for each of the two letters, and one for the mark between them.
    glyphs = embedded["NotoSansSinhala-Regular"]["/ToUnicode"].get_data()
    assert b"0DCA200D0DBB>" in glyphs
    assert b"<0DBB>" not in glyphs


@pytest.mark.parametrize(
    "word", [*SCRIPTS.values(), "W", "ก", "1"], ids=[*SCRIPTS, "wide", "no word", "digits"]
)
def test_a_long_name_wraps_and_keeps_every_letter(word):
    name = word.replace(" ", "") * (200 // len(word))
    printed = letters(report(items=[figures(name=f"{name}§")]))
    lost = Counter(filter(str.isprintable, name)) - Counter(letter.char for letter in printed)
    assert not lost
    of_name = [letter for letter in printed if letter.char in name and not letter.char.isascii()]
    for letter in [*of_name, only("§", printed)]:
        assert letter.right <= NAME_COLUMN_ENDS_MM


def test_right_to_left_words_are_ordered_within_a_sentence():
    mute = Mute("east", START, START + MINUTE, "שער § צפון", "¶", is_break=False)
    printed = letters(report(lapses=[lapse(mutes=[mute])]))
    top = only("§", printed).top
    line = sorted((letter for letter in printed if abs(letter.top - top) < 2), key=lambda letter: letter.left)
    assert "Mutedbyןופצ§רעש,9Mar22:00:00" in "".join(letter.char for letter in line)


def test_a_number_in_a_right_to_left_name_stays_with_it():
    alert = Alert("a", "patrol", "east", "שער: 77 min", "", "warning", "resolved", START, START, START)
    printed = letters(report(items=[figures(name="שער")], withdrawals=[alert]))
    first_letter_in_title = max(letter.left for letter in printed if letter.char == "ש")
    minutes = [letter for letter in printed if letter.char == "7"][-1]
    assert first_letter_in_title < minutes.left


def test_a_right_to_left_name_wraps_from_its_first_word():
    printed = letters(report(items=[figures(name="אבבב " + "גגגג " * 10 + "דדדת")]))
    assert only("א", printed).top + 3 < only("ת", printed).top


def test_an_override_cannot_reverse_the_evidence_around_it():
    mute = Mute("east", START, START + MINUTE, "Ravi\u202e", "", is_break=False)
    assert "Muted by Ravi[U+202E], 9 Mar 22:00:00" in text(report(lapses=[lapse(mutes=[mute])]))


@pytest.mark.parametrize(("city", "region"), [("Tokyo", "jp"), ("Shanghai", "sc"), ("Singapore", "sc")])
def test_han_characters_take_the_form_of_the_region(city, region):
    embedded = fonts(report(timezone=f"Asia/{city}", items=[figures(name="直")]))
    assert any(name.startswith(f"NotoSansCJK{region}") for name in embedded)
