import pytest

from tests.support.made_up_reports import SCRIPTS, figures, lapse, report
from tests.support.pdf_reading import fonts, pages, text

NOTICE = "Some characters are printed as their Unicode codes"


@pytest.fixture
def no_system_fonts(tmp_path, monkeypatch):
    config = tmp_path / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))


def test_a_character_that_has_no_shape_is_spelled_out():
    said = text(report(site="A\U0010fffd\x00\ud800B"))
    assert "A[U+10FFFD][U+0000][U+D800]B" in said
    assert NOTICE not in said


def test_only_the_character_that_no_font_has_is_spelled_out():
    first = pages(report(site="东\U0003fffd门"))[0]
    assert "东[U+3FFFD]门" in first
    assert NOTICE in first


def test_a_latin_report_needs_no_font_of_the_system(no_system_fonts):
    latin = report(items=[figures(name=SCRIPTS["Latin"])], lapses=[lapse()])
    assert all(name.startswith("LibertinusSerif") for name in fonts(latin))
    said = text(latin)
    assert SCRIPTS["Latin"] in said
    assert NOTICE not in said


def test_the_first_page_says_which_characters_lack_a_font_and_what_to_install(no_system_fonts):
    first, second = pages(report(site="东 🚪", items=[figures(name="ที่ 4")]))
    assert "[U+4E1C] [U+1F6AA] March 2026" in first
    assert "[U+0E17][U+0E35][U+0E48] 4 60 min" in second
    assert "For [U+4E1C], install Noto Sans CJK (on Debian, fonts-noto-cjk)." in first
    assert "For [U+1F6AA], install Noto Color Emoji" in first
    assert "For [U+0E17][U+0E35][U+0E48], install the Noto font of that script" in first


def test_hindi_is_spelled_out_rather_than_printed_unjoined(no_system_fonts):
    assert "[U+0926][U+094D][U+0935] March 2026" in text(report(site="द्व"))


def test_many_missing_characters_are_counted(no_system_fonts):
    name = "".join(chr(0x4E00 + number) for number in range(30))
    said = text(report(items=[figures(name=name)]))
    assert "[U+4E17] and 6 more, install Noto Sans CJK" in said
    assert "[U+4E1D] 60 min" in said


def test_punctuation_and_stray_marks_are_spelled_out_too(no_system_fonts):
    said = text(report(site="（A）。 \u0e35 a\u0e35"))
    assert "[U+FF08]A[U+FF09][U+3002] [U+0E35] [U+0061][U+0E35]" in said
