"""The catalogues that ship, and one that somebody adds."""

import subprocess
import sys

import pytest
from markupsafe import Markup

from tests.support.languages import catalogue, only_catalogues
from tests.support.mosquitto import PROJECT
from watchclock_shared.text.language import catalogues, languages, later, say, say_counted, speaking
from watchclock_shared.text.translation import mistake_in

SHIPPED = [each.stem for each in catalogues()]
FRENCH = r"""msgid ""
msgstr ""
"Language-Team: Français <team@example.com>\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"
"Content-Type: text/plain; charset=utf-8\n"

msgid "Go to {place}."
msgstr "Allez à {place}."

msgid "{count} round"
msgid_plural "{count} rounds"
msgstr[0] "{count} ronde"
msgstr[1] "{count} rondes"

msgid "Empty"
msgstr ""

#, fuzzy
msgid "Unsure"
msgstr "Incertain"

msgid "By {name}"
msgstr "Par {nom}"

msgid "For {name}"
msgstr "Pour {name.__class__}"

msgid "To {name}"
msgstr "À {name"
"""


@pytest.fixture
def french(tmp_path):
    with only_catalogues(tmp_path, fr=FRENCH.encode()), speaking("fr"):
        yield


def test_they_are_up_to_date_with_the_source():
    check = [sys.executable, PROJECT / "scripts/update-languages", "--check"]
    finished = subprocess.run(check, capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")


def test_each_language_is_named_in_itself():
    assert languages() == {"en": "English", "ar": "العربية", "es": "Español", "hi": "हिन्दी", "zh": "简体中文"}


@pytest.mark.parametrize("code", SHIPPED)
def test_each_is_whole_has_the_gaps_of_the_english_and_says_who_made_it(code):
    messages = [each for each in catalogue(code) if each.id]
    assert [each.id for each in messages if each.fuzzy or not each.string or not all(each.string)] == []
    mistakes = {each.id: mistake_in(each, catalogue(code).plural_expr) for each in messages}
    assert {english: mistake for english, mistake in mistakes.items() if mistake} == {}
    assert "model-translated, and not yet read by a native speaker" in catalogue(code).header_comment


@pytest.mark.parametrize("saved", [FRENCH, "\ufeff" + FRENCH.replace("\n", "\r\n")], ids=["clean", "Notepad"])
def test_one_file_adds_a_language(tmp_path, saved):
    with only_catalogues(tmp_path, fr=saved.encode()), speaking("fr"):
        assert languages() == {"en": "English", "fr": "Français"}
        assert say("Go to {place}.", place="Roof") == "Allez à Roof."
        counted = [say_counted("{count} round", "{count} rounds", count) for count in (0, 2, 1200)]
        assert counted == ["0 ronde", "2 rondes", "1\u202f200 rondes"]


@pytest.mark.parametrize("english", ["Absent", "Empty", "Unsure", "By {name}", "For {name}", "To {name}"])
def test_what_is_missing_or_wrong_stays_english(french, english):
    assert say(english, name="Mei") == english.format(name="Mei")


def test_a_name_is_never_translated_and_stays_text(french):
    assert say("Go to {place}.", place="Go to {place}.") == "Allez à Go to {place}.."
    assert say("{a} {b}", a=Markup("<b>1</b>"), b="<i>") == Markup("<b>1</b> &lt;i&gt;")


def test_what_is_marked_for_later_is_english_until_it_is_said(french):
    marked = later("Go to {place}.", place="Roof")
    assert (marked, say(marked)) == ("Go to Roof.", "Allez à Roof.")


def test_a_latin_name_cannot_pull_an_arabic_sentence_out_of_order():
    with speaking("ar"):
        assert "\u2068Gate 2\u2069" in say("Go to {place}.", place="Gate 2")
