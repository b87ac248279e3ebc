"""Cuts a site file into its entries, each with the comments that are its own, and joins them up again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from watchclock_shared.site.lines import TOKEN, statements

_COMMENT_LINE = r"[ \t]*#[^\n]*\n"


@dataclass(eq=False)
class Block:
    """An entry, or with no `table` some text between entries. In the file its four texts are in this order.

    An entry's own comments are those that touch it. One that touches two entries is about the second.
    """

    table: str | None = None  # in lower case
    gap: str = ""  # empty lines, and comments that belong to no entry
    above: str = ""
    body: str = ""
    below: str = ""
    is_inline: bool = False  # it is a {...} in a list, and `below` is the rest of its line
    has_comma: bool = False  # in `below`
    strays: list["Block"] = field(default_factory=list)  # such as its [device.map], after another table


@dataclass
class Layout:
    """A whole file."""

    blocks: list[Block] = field(default_factory=list)
    entries: dict[str, list[Block]] = field(default_factory=dict)  # by table
    spellings: dict[str, str] = field(default_factory=dict)  # of tables' names
    list_openings: dict[str, Block] = field(default_factory=dict)  # the `checkpoint = [` of an inline table


def cut_up(text: str) -> Layout:
    """Cuts a site file into its blocks. `text` is valid TOML, and ends with a line break."""
    layout = Layout()
    lines = re.split(r"(?<=\n)", text)
    done = 0
    last: Block | None = None
    under_header = False
    for statement in statements(text):
        remarks = "".join(lines[done : statement.line - 1])
        body = "".join(lines[statement.line - 1 : statement.last_line])
        done = statement.last_line
        if last and under_header and not statement.is_header:
            last.body += remarks + body
            continue
        under_header = statement.is_header
        table = statement.names[0].lower()
        layout.spellings[table] = statement.names[0]
        is_a_part = len(statement.names) > 1 and table in layout.entries
        if last and is_a_part and last.table == table:
            last.body += remarks + body
            continue
        block = Block(table, body=body)
        _share_out(remarks, last, block)
        if not statement.is_header and statement.tokens[1:3] == ["=", "["]:
            _add_list(layout, table, block)
            last = None
            continue
        if is_a_part:
            layout.entries[table][-1].strays.append(block)
        else:
            layout.entries.setdefault(table, []).append(block)
        layout.blocks.append(block)
        last = block
    end = Block()
    _share_out("".join(lines[done:]), last, end)
    layout.blocks.append(end)
    return layout


def join_up(blocks: Iterable[Block]) -> str:
    """Joins blocks into text, with any comma or line break that an inline entry's new neighbour needs."""
    blocks = list(blocks)
    texts = []
    in_comment = False
    for block, following in zip(blocks, [*blocks[1:], Block()], strict=True):
        comma = "," if block.is_inline and following.is_inline and not block.has_comma else ""
        for text in (block.gap, block.above, block.body, comma, block.below):
            if not text:
                continue
            if in_comment and not text.startswith(("\n", "\r\n")):
                texts.append("\n")
            texts.append(text)
            in_comment = text is not block.body and "#" in text.rpartition("\n")[2]
    return "".join(texts)


def _share_out(remarks: str, before: Block | None, after: Block) -> None:
    """Comments at the top of the file are about all of it, so they belong to no entry."""
    lines = re.findall(r"[^\n]*\n", remarks)
    while before and after.table and lines and lines[-1].strip():
        after.above = lines.pop() + after.above
    while before and lines and lines[0].strip():
        before.below += lines.pop(0)
    after.gap = "".join(lines)


def _add_list(layout: Layout, table: str, whole: Block) -> None:
    text = whole.body
    marks = list(_marks_in_list(text))
    done = marks[0].end()
    opening = Block(gap=whole.gap, above=whole.above, body=text[:done])
    entries: list[Block] = []
    for index, mark in enumerate(marks):
        if mark[0] != "{":
            continue
        closing, following = marks[index + 1 : index + 3]
        lead = text[done : mark.start()]
        own = re.search(rf"(?:\r?\n(?:{_COMMENT_LINE})*)?[ \t]*\Z", lead)
        assert own
        has_comma = following[0] == ","
        done = following.end() if has_comma else closing.end()
        if comment := re.compile(r"[ \t]*#[^\r\n]*").match(text, done):
            done = comment.end()
        entry = Block(
            table,
            gap=lead[: own.start()],
            above=own[0],
            body=text[mark.start() : closing.end()],
            below=text[closing.end() : done],
            is_inline=True,
            has_comma=has_comma,
        )
        entries.append(entry)
    layout.list_openings[table] = opening
    layout.entries[table] = entries
    layout.blocks += [opening, *entries, Block(body=text[done:])]


def _marks_in_list(text: str) -> Iterator[re.Match[str]]:
    """The list's own brackets and commas, and the braces of its entries."""
    depth = 0
    for token in TOKEN.finditer(text):
        depth -= token[0] in ("]", "}")
        if depth <= 1 and token[0] in ("[", "]", "{", "}", ","):
            yield token
        depth += token[0] in ("[", "{")
