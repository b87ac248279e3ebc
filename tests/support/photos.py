"""Photographs as a phone would take them."""

from base64 import b64encode
from io import BytesIO
from random import Random

import segno
from PIL import Image, ImageEnhance, ImageFilter


def jpeg(picture, **options):
    content = BytesIO()
    picture.save(content, "JPEG", **options)
    return content.getvalue()


def photograph(*texts, size=(1280, 960), seed=0):
    """Of a label for each text on a grainy wall: dim, tilted and a little blurred."""
    random = Random(seed)
    scene = Image.frombytes("L", size, random.randbytes(size[0] * size[1])).convert("RGB")
    for number, text in enumerate(texts):
        code = BytesIO()
        segno.make(text, micro=False).save(code, kind="png", scale=size[0] // 140)
        label = Image.open(code).convert("RGB").rotate(random.uniform(-25, 25), expand=True, fillcolor="grey")
        scene.paste(label, (size[0] // 12 + number * size[0] // 2, size[1] // 5))
    return jpeg(ImageEnhance.Brightness(scene.filter(ImageFilter.GaussianBlur(1.5))).enhance(0.35))


def grainy(seed, size=(640, 480)):
    return b64encode(
        jpeg(Image.frombytes("RGB", size, Random(seed).randbytes(size[0] * size[1] * 3)))
    ).decode()
