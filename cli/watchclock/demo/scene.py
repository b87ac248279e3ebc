"""A drawing that stands in for a camera's picture."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter


def fallen_figure() -> bytes:
    image = Image.new("RGB", (640, 480), "#555b61")
    draw = ImageDraw.Draw(image)
    draw.polygon([(0, 480), (170, 230), (500, 230), (640, 480)], "#7d8389")
    draw.rectangle((170, 30, 500, 230), "#686e75")
    draw.rectangle((290, 80, 380, 230), "#3c4146")
    draw.line([(250, 362), (350, 372)], "#23303f", 38)
    for limb in (
        [(345, 372), (400, 352), (452, 366)],
        [(345, 376), (405, 388), (460, 392)],
        [(262, 368), (250, 402), (212, 412)],
    ):
        draw.line(limb, "#23303f", 16, "curve")
    draw.ellipse((204, 336, 244, 374), "#c9ab90")
    image = image.filter(ImageFilter.GaussianBlur(1.2))
    draw = ImageDraw.Draw(image)
    draw.rectangle((188, 320, 478, 430), outline="#ff5147", width=4)
    draw.text((16, 12), "Simulated camera", "white", font_size=22)
    output = BytesIO()
    image.save(output, "JPEG", quality=80)
    return output.getvalue()
