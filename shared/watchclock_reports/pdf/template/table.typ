// A table whose cells wrap, and whose header is repeated on each page.

#import "fitting.typ": wrapped
#import "style.typ": *

#let gutter = 2mm

// This much text fits on a page, even if every character is spelled out by its code.
#let safe-bytes-per-mm = 7

#let may-outgrow-a-page(lines, width) = {
  lines.map(line => line.text).join(default: "").len() > safe-bytes-per-mm * width.mm()
}

#let cell-body(lines, width) = {
  lines.map(line => styles.at(line.style)(wrapped(line.text, width - gutter))).join(linebreak())
}

// A row is kept on one page, unless it might be taller than one, when its end would be lost.
#let row-cells(row, widths, style: text) = {
  let cells = row.cells.zip(widths)
  let breakable = cells.any(cell => may-outgrow-a-page(..cell))
  cells.map(cell => table.cell(breakable: breakable, style(cell-body(..cell))))
}

// A section whose rows are each a `Row` of ../../document/parts.py.
#let ruled-table(section) = {
  let columns = section.columns
  let rest = text-width - columns.map(column => column.width * 1mm).sum()
  let widths = columns.map(column => if column.width == 0 { rest } else { column.width * 1mm })
  table(
    columns: widths,
    align: columns.map(column => if column.is_number { end } else { start }),
    inset: columns.map(column => (..sides(0mm, if column.is_number { 0mm } else { gutter }), y: 1.2mm)),
    stroke: (bottom: 0.15mm + hairline, rest: none),
    table.header(
      ..columns.zip(widths).map(((column, width)) => pad(
        ..sides(if column.is_number { 1mm } else { 0mm }, 0mm),
        small(bold(wrapped(column.title, width - 1mm))),
      )),
      table.hline(stroke: 0.3mm + ink),
    ),
    ..section.rows.map(row => row-cells(row, widths)).flatten(),
    ..if section.total != none { row-cells(section.total, widths, style: bold) },
  )
}
