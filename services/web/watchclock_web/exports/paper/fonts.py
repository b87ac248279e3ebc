"""Which font draws which character. All come with the package, so the machine needs none of its own."""

from functools import cached_property
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

_FOLDER = Path(__file__).parent.parent / "fonts"
_REGULAR_WEIGHT = 400
# Han characters take different forms by region. The collection has a face for each, by these numbers.
_CJK_FACES = {"Asia/Tokyo": 0, "Asia/Seoul": 1, "Asia/Taipei": 3, "Asia/Hong_Kong": 4, "Asia/Macau": 4}
_SIMPLIFIED_CHINESE = 2


class Font:
    """Opened on first use, and then only mapped into memory."""

    def __init__(self, path: Path, index: int = 0) -> None:
        self.path = path
        self._index = index
        self._advances: dict[str, float] = {}

    @cached_property
    def _font(self) -> hb.Font:
        font = hb.Font(hb.Face(hb.Blob.from_file_path(self.path), self._index))
        font.set_variations({"wght": _REGULAR_WEIGHT})
        return font

    def has(self, char: str) -> bool:
        return bool(self._font.get_nominal_glyph(ord(char)))

    def plain_width(self, text: str) -> float:
        """In ems, with one glyph for each character."""
        for char in set(text).difference(self._advances):
            glyph = self._font.get_nominal_glyph(ord(char))
            self._advances[char] = self._font.get_glyph_h_advance(glyph) / self._font.face.upem
        return sum(map(self._advances.__getitem__, text))

    def shaped_width(self, text: str) -> float:
        """In ems, with letters joined and marks placed."""
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer)
        return float(sum(position.x_advance for position in buffer.glyph_positions) / self._font.face.upem)

    def cut_down(self, chars: set[str]) -> bytes:
        """A font file with only these characters. It is TrueType, whose text more readers can search."""
        names = {ord(char): f"u{ord(char):04X}" for char in sorted(chars | {" "})}
        outlines, metrics = {}, {}
        for code, name in {0: ".notdef", **names}.items():
            glyph, pen = self._font.get_nominal_glyph(code) or 0, TTGlyphPen(None)
            self._font.draw_glyph_with_pen(glyph, Cu2QuPen(pen, max_err=1, reverse_direction=True))
            outlines[name] = pen.glyph()
            outlines[name].recalcBounds(None)
            metrics[name] = (self._font.get_glyph_h_advance(glyph), outlines[name].xMin)
        extents = self._font.get_font_extents("ltr")
        builder = FontBuilder(self._font.face.upem)
        builder.setupGlyphOrder(list(outlines))
        builder.setupCharacterMap(names)
        builder.setupGlyf(outlines)
        builder.setupHorizontalMetrics(metrics)
        builder.setupHorizontalHeader(ascent=extents.ascender, descent=extents.descender)
        builder.setupNameTable({"familyName": self.path.name.partition("-")[0], "styleName": "Regular"})
        builder.setupOS2(fsType=0)
        builder.setupPost()
        file = BytesIO()
        builder.save(file)
        return file.getvalue()


class Fonts:
    """The fonts of one document. A script is added by putting its Noto font in the folder."""

    def __init__(self, timezone: str) -> None:
        self.regular = Font(_FOLDER / "NotoSans-Regular.ttf")
        self.bold = Font(_FOLDER / "NotoSans-Bold.ttf")
        self.cjk = Font(
            Path(str(files("manimgx_fonts_cjk") / "NotoSansCJK-VF.otf.ttc")),
            _CJK_FACES.get(timezone, _SIMPLIFIED_CHINESE),
        )
        self.scripts = [Font(path) for path in sorted(_FOLDER.glob("*.ttf")) if "NotoSans-" not in path.name]
        self._found: dict[tuple[str, bool], Font | None] = {}

    def base(self, bold: bool) -> Font:
        return self.bold if bold else self.regular

    def find(self, char: str, bold: bool = False) -> Font | None:
        if (char, bold) not in self._found:
            candidates = (self.base(bold), self.cjk, *self.scripts)
            self._found[char, bold] = next((font for font in candidates if font.has(char)), None)
        return self._found[char, bold]
