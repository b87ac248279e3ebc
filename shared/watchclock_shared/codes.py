"""Reads QR codes in a photograph and paints them out, since whoever can read a label can scan from a desk."""

from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

CHECKED = b"no codes"
"""The comment in a JPEG that has been through `paint_out_every_code`, so that it need not go again."""


def paint_out_codes(picture: "Image", scale: int = 1) -> list[str]:
    """Gives the text of each code that could be read. One that is too damaged to read is painted out too."""
    import zxingcpp  # a site that uploads nothing is spared their memory
    from PIL import ImageDraw, ImageOps

    grey = picture.convert("L")
    if scale != 1:
        grey = ImageOps.scale(ImageOps.autocontrast(grey), scale)
    only_qr = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    codes = zxingcpp.read_barcodes(grey, formats=only_qr, return_errors=True)
    for code in codes:
        place = code.position
        corners = (place.top_left, place.top_right, place.bottom_right, place.bottom_left)
        ImageDraw.Draw(picture).polygon([(each.x / scale, each.y / scale) for each in corners], fill="grey")
    return sorted({code.text for code in codes if code.valid})


def paint_out_every_code(picture: "Image") -> None:
    """Paints out even a small or dim code, in a photograph that viewers and clients get."""
    paint_out_codes(picture)
    paint_out_codes(picture, scale=2)


def without_codes(jpeg: bytes) -> bytes:
    """A stored photograph, fit to be shown whichever release stored it."""
    from PIL import Image

    with Image.open(BytesIO(jpeg), formats=["JPEG"]) as stored:
        if stored.info.get("comment") == CHECKED:
            return jpeg
        picture = stored.convert("RGB")
    paint_out_every_code(picture)
    content = BytesIO()
    picture.save(content, "JPEG", quality=85)
    return content.getvalue()
