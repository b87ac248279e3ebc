"""Fetches the report in each of its formats."""

import csv
import io
from html import unescape

from pypdf import PdfReader


def report(it, **query):
    reply = it.api("report", query_string=query)
    assert reply.status_code == 200, reply.text
    return reply


def rows(it, shape, **query):
    return list(csv.DictReader(io.StringIO(report(it, format=shape, **query).data.decode("utf-8-sig"))))


def pdf(it, **query):
    pages = PdfReader(io.BytesIO(report(it, format="pdf", **query).data)).pages
    return " ".join(word for page in pages for word in page.extract_text().split())


def page(it, **query):
    return unescape(it.api("/report", query_string=query).text)
