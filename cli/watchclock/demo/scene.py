"""Drawings that stand in for a camera's picture and a guard's photograph."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter


def fallen_figure() -> bytes:
    """A JPEG of someone lying in a corridor, inside the frame that a detector would draw."""
    image = Image.new("RGB", (640, 480), "#555b61")
    draw = ImageDraw.Draw(image)
    draw.polygon([(0, 480), (170, 230), (500, 230), (640, 480)], fill="#7d8389")  # the floor
    draw.rectangle((170, 30, 500, 230), fill="#686e75")  # the far wall
    draw.rectangle((290, 80, 380, 230), fill="#3c4146")  # its door
    draw.line([(250, 362), (350, 372)], fill="#23303f", width=38)  # the body
    for limb in (
        [(345, 372), (400, 352), (452, 366)],
        [(345, 376), (405, 388), (460, 392)],
        [(262, 368), (250, 402), (212, 412)],
    ):
        draw.line(limb, fill="#23303f", width=16, joint="curve")
    draw.ellipse((204, 336, 244, 374), fill="#c9ab90")  # the head
    image = image.filter(ImageFilter.GaussianBlur(1.2))
    draw = ImageDraw.Draw(image)
    draw.rectangle((188, 320, 478, 430), outline="#ff5147", width=4)
    draw.text((16, 12), "Simulated camera", fill="white", font_size=22)
    output = BytesIO()
    image.save(output, "JPEG", quality=80)
    return output.getvalue()


def broken_gate() -> bytes:
    """A JPEG of a gate at night, which hangs by its lower hinge."""
    image = Image.new("RGB", (640, 480), "#1d2733")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 370, 640, 480), fill="#4a4e52")  # the road
    for left in (0, 530):
        draw.rectangle((left, 110, left + 110, 390), fill="#7a6253")  # a pillar
    gate = Image.new("RGBA", image.size)
    bars = ImageDraw.Draw(gate)
    bars.rectangle((116, 140, 510, 350), outline="#b9c2c9", width=10)
    for x in range(155, 500, 40):
        bars.line([(x, 140), (x, 350)], fill="#b9c2c9", width=6)
    gate = gate.rotate(-9, Image.Resampling.BICUBIC, center=(116, 350))
    image.paste(gate, mask=gate)
    for hinge_y in (150, 335):
        draw.rectangle((100, hinge_y, 124, hinge_y + 14), fill="#b9c2c9")
    draw.polygon([(250, 455), (280, 365), (310, 455)], fill="#f07020")  # a cone
    draw.polygon([(262, 420), (269, 400), (291, 400), (298, 420)], fill="white")
    image = image.filter(ImageFilter.GaussianBlur(1.2))
    ImageDraw.Draw(image).text((16, 12), "Simulated photograph", fill="white", font_size=22)
    output = BytesIO()
    image.save(output, "JPEG", quality=80)
    return output.getvalue()
