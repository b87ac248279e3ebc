import io

import pytest
from fontTools.ttLib import TTFont

from tests.exports.reports import SCRIPTS
from watchclock_web.exports.paper.fonts import Fonts
from watchclock_web.exports.paper.sheet import BODY
from watchclock_web.exports.paper.typeset import Line, Typesetter

FONTS = Fonts("UTC")


def lines(text: str, width: float = 200) -> list[Line]:
    return Typesetter(FONTS).lines(text, BODY, width)


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_long_name_wraps_and_keeps_every_letter(script: str) -> None:
    name = SCRIPTS[script].replace(" ", "") * 20
    wrapped = lines(name, 30)
    runs = [run for line in wrapped for run in line.runs]
    assert len(wrapped) > 1
    assert max(line.width for line in wrapped) <= 31
    assert sorted("".join(run.text for run in runs)) == sorted(Typesetter(FONTS).legible(name))
    assert all(run.font.has(char) for run in runs for char in run.text if char.isprintable())


def test_right_to_left_words_are_ordered_within_a_sentence() -> None:
    [line] = lines("by \u2068שער 12 צפון\u2069, 9 Mar")
    assert [(run.text.strip(), run.backwards) for run in line.runs if run.text.strip()] == [
        ("by", False),
        ("צפון", True),
        ("12", False),
        ("שער", True),
        (", 9 Mar", False),
    ]


def test_a_right_to_left_name_wraps_from_its_first_word() -> None:
    assert [line.runs[0].text for line in lines("البوابة الشمالية", 14)] == ["البوابة", "الشمالية"]


def test_an_override_cannot_reverse_the_evidence_around_it() -> None:
    [line] = lines("Ravi\u202e 22:15")
    assert [run.text for run in line.runs] == ["Ravi[U+202E] 22:15"]


def test_han_characters_take_the_form_of_the_region() -> None:
    tokyo, shanghai, singapore = (
        TTFont(io.BytesIO(Fonts(f"Asia/{city}").cjk.cut_down({"直"}))).getTableData("glyf")
        for city in ("Tokyo", "Shanghai", "Singapore")
    )
    assert tokyo != shanghai == singapore
