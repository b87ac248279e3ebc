// The heat map. Each kind of hour differs in shade, pattern or sign, so that it survives a photocopier.

#import "style.typ": *

#let label-width = 22mm
#let gap = 0.5mm
#let hour-width = (text-width - label-width) / 24 - gap
#let week = 7
#let month = 31
#let mid-grey = rgb(160, 167, 177)

// Straight lines, each given as a pair of points.
#let strokes(stroke, lines) = place(top + left, curve(
  stroke: stroke,
  ..for (from, to) in lines { (curve.move(from), curve.line(to)) },
))

// Drawn as lines, because viewers and printers blur a tiled pattern this fine.
#let hatching(width, height, colour, pitch: 1mm, rising: true) = {
  let point(x, reach) = (x, if rising { reach - x } else { height - (reach - x) })
  let lines = range(1, int((width + height) / pitch) + 1).map(step => {
    let reach = step * pitch
    (point(calc.max(0mm, reach - height), reach), point(calc.min(reach, width), reach))
  })
  strokes(0.18mm + colour, lines)
}

// The picture of each kind of hour, by the names of `HourClass` in ../../words.py.
#let swatches(width, height) = {
  let swatch = block.with(width: width, height: height)
  let from-centre(x, y) = (width / 2 + x, height / 2 + y)
  let arm = 0.7mm
  let falling = (from-centre(-arm, -arm), from-centre(arm, arm))
  let rising = (from-centre(-arm, arm), from-centre(arm, -arm))
  let level = (from-centre(-arm, 0mm), from-centre(arm, 0mm))
  (
    missed: swatch(fill: red, strokes(0.35mm + white, (falling, rising))),
    unverified: swatch(fill: rgb(226, 229, 233), hatching(width, height, ink, pitch: 0.9mm)),
    excused: swatch(fill: mid-grey, strokes(0.35mm + ink, (level,))),
    blind: swatch(fill: tint, hatching(width, height, grey, pitch: 1.7mm, rising: false)),
    visited: swatch(fill: hairline),
    quiet: swatch(fill: rgb(238, 240, 243)),
    off: swatch(place(center + horizon, square(size: 0.4mm, fill: mid-grey))),
  )
}

#let legend(entries) = {
  let pictures = swatches(5mm, 3.4mm)
  let shown((kind, words)) = stack(dir: onward, spacing: 1.2mm, pictures.at(kind), small(words))
  stack(dir: onward, spacing: 3.8mm, ..entries.map(shown))
}

// One cell holds the whole day, because Typst is slow to lay out a grid with a cell for every hour of a year.
#let across(hours) = stack(dir: onward, spacing: gap, ..hours)

#let hour-numbers() = across(range(24).map(hour => {
  let digits = if hour < 10 { "0" + str(hour) } else { str(hour) }
  block(width: hour-width, align(center, digits))
}))

#let day-label(day) = {
  let words = [#day.weekday #h(1fr) #day.date]
  pad(..sides(0mm, 2mm), if day.starts_month { bold(fill: ink, words) } else { words })
}

#let row-height(day-count) = {
  if day-count <= week { return 5.5mm }
  if day-count <= month { return 3.5mm }
  2.7mm
}

#let day-grid(data) = {
  let height = row-height(data.rows.len())
  let pictures = swatches(hour-width, height)
  set text(size: 7pt, fill: grey)
  grid(
    columns: (label-width, 1fr),
    rows: (7mm, 4mm, height),
    gutter: gap,
    align: horizon,
    grid.header(grid.cell(colspan: 2, legend(data.legend)), [], hour-numbers()),
    ..for day in data.rows { (day-label(day), across(day.hours.map(kind => pictures.at(kind)))) },
  )
}

// A month is kept on one page.
#let heat-map(section) = block(breakable: section.rows.len() > month, day-grid(section))
