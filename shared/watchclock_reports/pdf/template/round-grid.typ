// A route's rounds against its points. The cells look like those of the heat map.

#import "fitting.typ": shortened, wrapped
#import "heat-map.typ": swatches
#import "style.typ": *

#let times-width = 36mm
#let verdict-width = 32mm
#let gap = 0.4mm
#let cell-height = 3.3mm
#let widest-cell = 16mm

#let cell-width(count) = calc.min((text-width - times-width - verdict-width) / count - gap, widest-cell)

// How each kind of cell is drawn, by the names of `CellClass` in ../../round_words.py.
#let visit-cell(kind, width, time: none) = block(
  width: width,
  height: cell-height,
  fill: if kind == "late" { white } else { hairline },
  stroke: if kind == "late" { 0.3mm + ink },
  if time != none { align(center + horizon, text(size: 6pt, time)) },
)

#let pictures(width) = {
  let hours = swatches(width, cell-height)
  (
    visited: visit-cell("visited", width),
    late: visit-cell("late", width),
    missed: hours.missed,
    unverified: hours.unverified,
    excused: hours.excused,
    open: hours.off,
    absent: block(width: width, height: cell-height),
  )
}

#let legend(entries) = {
  let drawn = pictures(5mm)
  let shown((kind, words)) = stack(dir: onward, spacing: 1.2mm, drawn.at(kind), small(words))
  stack(dir: onward, spacing: 3.5mm, ..entries.map(shown))
}

// One cell holds all of a round's points, because Typst is slow to lay out a grid with a cell for each.
#let across(cells) = stack(dir: onward, spacing: gap, ..cells)

#let row(round, width, drawn, words) = {
  let cell((index, kind)) = if round.visits != () and round.visits.at(index) != "" {
    visit-cell(kind, width, time: round.visits.at(index))
  } else {
    drawn.at(kind)
  }
  let notes = if round.notes != "" [#words.comma #wrapped(round.notes, verdict-width - 1mm)]
  let verdict = styles.at(round.verdict.style)(round.verdict.text)
  (faint(round.times.text), [#verdict#notes], across(round.cells.enumerate().map(cell)))
  if round.details != "" {
    let details = text(size: 6.5pt, wrapped(round.details, text-width - times-width))
    // With many reasons it could be taller than a page, and its end would then be lost.
    let breakable = round.details.len() > 2000
    (grid.cell(breakable: breakable)[], grid.cell(colspan: 2, breakable: breakable, inset: (bottom: 1.4mm), details))
  }
}

#let round-grid(words, sheet) = {
  let width = cell-width(sheet.columns.len())
  let drawn = pictures(width)
  let columns = sheet.columns.enumerate(start: sheet.first_column)
  // Over narrow cells the numbers would run together, so only every fifth is printed, as on a ruler.
  let number((number, _)) = block(width: width, height: cell-height, {
    if width >= 3.5mm or calc.rem(number, 5) == 0 { place(center + horizon, box(width: 8mm, bold[#number])) }
  })
  // Names go in a key, since one that was cut to fit a column could read like another.
  // Each is a box, or in Arabic a number would join the Latin name before it.
  let named((number, column)) = box[#bold[#number]~#wrapped(column.title, text-width - 10mm)]

  lead-in(small(columns.map(named).join([ #h(2mm) ])))
  set text(size: 7pt)
  set grid.cell(breakable: false)
  grid(
    columns: (times-width, verdict-width, 1fr),
    row-gutter: gap,
    align: horizon,
    grid.header(
      grid.cell(colspan: 3, inset: (y: 1.5mm), legend(sheet.legend)),
      // It names the route on each page that the grid runs on to.
      bold(shortened(sheet.title, times-width - 3mm)),
      faint(bold(words.verdict_and_who)),
      across(columns.map(number)),
    ),
    ..sheet.rows.map(round => row(round, width, drawn, words)).flatten(),
  )
}
