"""Runs Typst: two lines of JSON on standard input, the content and its photographs, and a PDF on output.

This is a program, never to be imported by a service. Typst takes hundreds of MiB for a long report and keeps
them in its caches, so only the end of its process gives them back. It writes no file and needs no home.
"""

import sys
from pathlib import Path

import typst

_TEMPLATE = Path(__file__).parent / "template" / "report.typ"


def main() -> None:
    content, photographs = sys.stdin.buffer.read().decode().split("\n")
    created_seconds, direction = sys.argv[1:]
    inputs = {"content": content, "photographs": photographs, "direction": direction}
    compiler = typst.Compiler(_TEMPLATE, sys_inputs=inputs)
    try:
        # Tags for screen readers would make a month's report nearly five times the size.
        pdf = compiler.compile(format="pdf", timestamp=int(created_seconds), pdf_tags=False)
    except typst.TypstError as error:
        sys.exit(error.diagnostic)
    assert isinstance(pdf, bytes)
    sys.stdout.buffer.write(pdf)


if __name__ == "__main__":
    main()
