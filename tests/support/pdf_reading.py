"""Reads a report's PDF back: its text, its fonts, and where each letter is."""

import io
from dataclasses import dataclass

import pypdfium2
from pypdf import PdfReader

from watchclock_reports.pdf.render import render_pdf

MM_PER_POINT = 25.4 / 72


@dataclass
class Letter:
    """Lengths are in millimetres, from the top left corner of the page."""

    char: str
    left: float
    right: float
    top: float


def pages(report):
    reader = PdfReader(io.BytesIO(render_pdf(report)))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def text(report):
    return " ".join(pages(report))


def fonts(report):
    """Those of every page, by name."""
    all_pages = PdfReader(io.BytesIO(render_pdf(report))).pages
    found = [font.get_object() for page in all_pages for font in page["/Resources"]["/Font"].values()]
    return {font["/BaseFont"].split("+")[1]: font for font in found}


def letters(report):
    """Of every page, without spaces."""
    found = []
    for page in pypdfium2.PdfDocument(render_pdf(report)):
        page_text = page.get_textpage()
        for index in range(page_text.count_chars()):
            char = chr(pypdfium2.raw.FPDFText_GetUnicode(page_text, index))
            left, _, right, top = page_text.get_charbox(index)
            from_top = page.get_height() - top
            if char.isprintable() and char != " ":
                found.append(Letter(char, left * MM_PER_POINT, right * MM_PER_POINT, from_top * MM_PER_POINT))
    return found


def only(char, among):
    [letter] = [letter for letter in among if letter.char == char]
    return letter
