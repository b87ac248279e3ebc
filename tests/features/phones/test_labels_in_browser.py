"""Labels as Chromium draws and prints them, read back as a phone would."""

import subprocess

import zxingcpp
from PIL import Image

from tests.support.browser import chromium, signed_in
from tests.support.sites import HEADER, tag, tagged

URL = "http://guard-pc.test:8080"
NAMES = {f"p{number}": f"Start{number}x End{number}x" for number in range(20)} | {
    "p4": f"Start4x {'W' * 180} End4x",
    "p10": f"Start10x {'the stairs behind the loading bay ' * 5} End10x",
}


def codes_in(picture):
    return {code.text for code in zxingcpp.read_barcodes(Image.open(picture))}


def test_each_label_reads_from_the_screen_and_is_whole_on_paper(install, tmp_path):
    points = [tagged(point, name=name, area="Block A") for point, name in NAMES.items()]
    site = install(*points, header=f'{HEADER}url = "{URL}"\n').add_people("admin").start()
    with chromium() as browser:
        page = signed_in(browser, site, "admin", 390, 844, color_scheme="dark")
        page.goto(f"{site.web}/labels")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.locator("[data-checkpoint=p4]").screenshot(path=tmp_path / "screen.png")
        page.get_by_text("Address for an NFC sticker").first.click()
        for paper in ("A4", "Letter"):
            page.pdf(path=tmp_path / f"{paper}.pdf", format=paper)
    assert codes_in(tmp_path / "screen.png") == {f"{URL}/t/{tag('p4')}"}

    for paper in ("A4", "Letter"):
        pdf = tmp_path / f"{paper}.pdf"
        subprocess.run(["pdftoppm", "-gray", "-r", "100", pdf, tmp_path / paper], check=True)
        texts = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split("\f")[:-1]
        printed = []
        for picture, text in zip(sorted(tmp_path.glob(f"{paper}-*.pgm")), texts, strict=True):
            words = "".join(text.split())
            here = [point for point, name in NAMES.items() if "".join(name.split()) in words]
            assert codes_in(picture) == {f"{URL}/t/{tag(point)}" for point in here}
            assert words.count("MapleCourt") == len(here)
            assert "-tag-" not in words
            printed += here
        assert printed == list(NAMES)
        assert len(texts) == 3
