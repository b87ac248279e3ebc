"""Reads the report's page and files, for one day."""

import csv
import io
import re
from html import unescape

from pypdf import PdfReader

DAY = "from=2026-03-09&to=2026-03-10"


def said(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def page(site, query):
    return said(site.api(f"/report?{query}").text)


def section(site, query, name):
    html = site.api(f"/report?{query}").text
    return re.search(f'<section[^>]* id="{name}">(.*?)</section>', html, re.DOTALL)[1]


def pdf(site, query):
    pages = PdfReader(io.BytesIO(site.api(f"report?{query}&format=pdf").data)).pages
    return " ".join(" ".join(each.extract_text() for each in pages).split())


def rows(site, query, file_format):
    text = site.api(f"report?{query}&format={file_format}").data.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))
