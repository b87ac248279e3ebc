// A route's rounds against its points. The cells look like those of the heat map.

#import "fitting.typ": shortened, wrapped
#import "heat-map.typ": swatches
#import "style.typ": *

#let times-width = 36mm
#let verdict-width = 26mm
#let gap = 0.4mm
#let cell-height = 3.3mm
#let widest-cell = 16mm
#let verdict-styles = (missed: alarm, unverified: bold)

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
  let shown(entry) = stack(dir: ltr, spacing: 1.2mm, drawn.at(entry.kind), small(entry.words))
  stack(dir: ltr, spacing: 3.5mm, ..entries.map(shown))
}

// One cell holds all of a round's points, because Typst is slow to lay out a grid with a cell for each.
#let across(cells) = stack(dir: ltr, spacing: gap, ..cells)

#let row(round, width, drawn) = {
  let cell((index, kind)) = if round.visits != none and round.visits.at(index) != "" {
    visit-cell(kind, width, time: round.visits.at(index))
  } else {
    drawn.at(kind)
  }
  let style = if round.verdict == none { faint } else { verdict-styles.at(round.verdict, default: text) }
  let notes = if round.notes != "" { ", " + round.notes }
  (faint(round.times), [#style(round.verdict_words)#notes], across(round.cells.enumerate().map(cell)))
  if round.who != none {
    let who = text(size: 6.5pt, wrapped(round.who, text-width - times-width))
    // With many reasons it could be taller than a page, and its end would then be lost.
    let breakable = round.who.len() > 2000
    (grid.cell(breakable: breakable)[], grid.cell(colspan: 2, breakable: breakable, inset: (bottom: 1.4mm), who))
  }
}

#let round-grid(sheet) = {
  let width = cell-width(sheet.columns.len())
  let drawn = pictures(width)
  // Over narrow cells the numbers would run together, so only every fifth is printed, as on a ruler.
  let number(column) = block(width: width, height: cell-height, {
    if width >= 3.5mm or calc.rem(int(column.number), 5) == 0 {
      place(center + horizon, box(width: 8mm, bold(column.number)))
    }
  })
  // Names go in a key, since one that was cut to fit a column could read like another.
  let named(column) = [#bold(column.number)~#wrapped(column.name, text-width - 10mm)]

  heading(wrapped(sheet.name, text-width))
  lead-in[#sheet.headline.]
  lead-in(small(sheet.columns.map(named).join([ #h(2mm) ])))
  left-out(sheet.left_out)
  set text(size: 7pt)
  set grid.cell(breakable: false)
  grid(
    columns: (times-width, verdict-width, 1fr),
    row-gutter: gap,
    align: horizon,
    grid.header(
      grid.cell(colspan: 3, inset: (y: 1.5mm), legend(sheet.legend)),
      // It names the route on each page that the grid runs on to.
      bold(shortened(sheet.name, times-width - 3mm)),
      faint(bold[Verdict and flags]),
      across(sheet.columns.map(number)),
    ),
    ..sheet.rows.map(round => row(round, width, drawn)).flatten(),
  )
}
