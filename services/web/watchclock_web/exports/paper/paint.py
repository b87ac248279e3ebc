"""Laid-out pages become a PDF file, which holds only the fonts and glyphs that they use."""

import logging
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from fpdf import FPDF
from fpdf.enums import TextDirection
from fpdf.line_break import Fragment

from .fonts import Font, Fonts
from .sheet import PAGE_HEIGHT, PAGE_WIDTH, Bookmark, Box, Mark, Stroke, Text
from .typeset import Run, Style

# It would log some fifty lines for each font of each report.
logging.getLogger("fontTools").setLevel(logging.WARNING)


def paint(pages: list[list[Mark]], fonts: Fonts, title: str, created: datetime) -> bytes:
    pdf = FPDF(unit="mm", format=(PAGE_WIDTH, PAGE_HEIGHT))
    pdf.set_title(title)
    pdf.set_creator("Watchclock")
    pdf.set_lang("en")
    pdf.set_creation_date(created)
    used = _characters_by_font(pages)
    for font in used:
        if font is not fonts.cjk:
            pdf.add_font(font.path.stem, fname=font.path)
    if fonts.cjk not in used:
        return _paint_pages(pdf, pages)
    # fpdf would read all 65,535 glyphs of the whole font, and it takes fonts only from files.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "cjk.ttf")
        path.write_bytes(fonts.cjk.cut_down(used[fonts.cjk]))
        pdf.add_font(fonts.cjk.path.stem, fname=path)
        return _paint_pages(pdf, pages)


def _characters_by_font(pages: list[list[Mark]]) -> dict[Font, set[str]]:
    used: dict[Font, set[str]] = defaultdict(set)
    for page in pages:
        for mark in page:
            if isinstance(mark, Text):
                for run in mark.line.runs:
                    used[run.font].update(run.text)
    return used


def _paint_pages(pdf: FPDF, pages: list[list[Mark]]) -> bytes:
    for page in pages:
        pdf.add_page()
        for mark in page:
            _paint_mark(pdf, mark)
    return bytes(pdf.output())


def _paint_mark(pdf: FPDF, mark: Mark) -> None:
    match mark:
        case Text(x, baseline, line):
            pdf.set_text_color(*line.style.colour)
            for run in line.runs:
                _paint_run(pdf, run, line.style, x, baseline)
                x += run.width * line.style.em
        case Box(x, y, width, height, fill):
            pdf.set_fill_color(*fill)
            pdf.rect(x, y, width, height, style="F")
        case Stroke(x1, y1, x2, y2, colour, weight):
            pdf.set_draw_color(*colour)
            pdf.set_line_width(weight)
            pdf.line(x1, y1, x2, y2)
        case Bookmark(y, title):
            pdf.set_y(y)
            pdf.start_section(title)


def _paint_run(pdf: FPDF, run: Run, style: Style, x: float, baseline: float) -> None:
    pdf.set_font(run.font.path.stem, size=style.points)
    if not run.shaped:
        pdf.text(x, baseline, run.text)
        return
    # `text` never shapes, and `cell` cuts a word at each vowel mark or joiner, which unjoins Arabic and
    # breaks Indic conjuncts. So an empty `text` selects the font, and the run is shaped as one fragment.
    pdf.text(x, baseline, "")
    state = pdf._get_current_graphics_state()
    direction = TextDirection.RTL if run.backwards else TextDirection.LTR
    state.text_shaping = {"features": {}, "fragment_direction": direction}
    glyphs = Fragment(run.text, state, pdf.k).render_with_text_shaping(x, baseline, pdf.h, 0)
    colour = " ".join(f"{part / 255:.3f}" for part in style.colour)
    pdf._out(f"q {colour} rg BT {x * pdf.k:.2f} {(pdf.h - baseline) * pdf.k:.2f} Td {glyphs} ET Q")
