// Page one, which never runs on to a second. Its lists are cut until it fits, and say how many more there are.

#import "fitting.typ": wrapped
#import "heat-map.typ": hatching, mid-grey
#import "style.typ": *

#let calendar-width = 66mm
#let gutter = 8mm

#let title-lines(front, words) = {
  let site-size = if front.site.clusters().len() < 80 { 21pt } else { 14pt }
  block(below: 0mm, bold(size: 10pt, fill: grey, words.heading))
  block(spacing: 0mm, bold(size: site-size, wrapped(front.site, text-width)))
  if front.route != none {
    block(spacing: 0mm, text(size: 12pt, filled(words.only_route, route: bold(wrapped(front.route, text-width)))))
  }
  if front.guard != none {
    block(spacing: 0mm, text(size: 12pt, filled(words.only_guard, name: bold(wrapped(front.guard, text-width)))))
  }
  block(above: 0mm, text(size: 12pt, front.period))
  par(faint(words.as_of))
}

#let one-figure(figure) = {
  let value = figure.value.text
  block(spacing: 0mm, bold(fill: grey, figure.label))
  block(spacing: 0mm, bold(size: if value.clusters().len() <= 14 { 20pt } else { 13pt }, value))
  figure.notes.map(note => styles.at(note.style)(wrapped(note.text, 40mm))).join(linebreak())
  if figure.meaning != none { block(spacing: 0mm, small(figure.meaning)) }
}

// Each verdict differs in shade, pattern or sign, so that it survives a photocopier.
#let square(label, verdict, width, height) = {
  let fills = (done: hairline, missed: red, unverified: tint, excused: mid-grey)
  let signs = (missed: " ×", unverified: " ?", excused: " –")
  let (fill, sign) = if verdict == none { (none, "") } else { (fills.at(verdict), signs.at(verdict, default: "")) }
  let colour = if verdict == "missed" { white } else if verdict == none { grey } else { ink }
  block(width: width, height: height, fill: fill, {
    if verdict == "unverified" { hatching(width, height, mid-grey, pitch: 1.1mm) }
    let size = if label.len() > 3 { 6pt } else { small-size }
    place(center + horizon, text(size: size, fill: colour, weight: if sign == "" { 400 } else { 700 }, label + sign))
  })
}

#let calendar(data) = {
  let width = (calendar-width - (data.across - 1) * 0.6mm) / data.across
  grid(
    columns: (width,) * data.across,
    gutter: 0.6mm,
    align: center,
    ..data.headings.map(small),
    ..data.squares.map(each => square(each.label, each.verdict, width, 5.5mm)),
  )
  let key((verdict, words)) = stack(dir: onward, spacing: 0.8mm, square("", verdict, 3.6mm, 3.4mm), small(size: 6.5pt, words))
  block(above: 2mm, stack(dir: onward, spacing: 1fr, ..data.legend.pairs().map(key)))
}

#let figures-and-calendar(front) = if front.figures != () {
  let across = if front.calendar == none { 4 } else { 2 }
  let figures = grid(columns: (1fr,) * across, gutter: 4mm, ..front.figures.map(one-figure))
  block(above: 6mm, below: 4mm, if front.calendar == none { figures } else {
    grid(columns: (1fr, calendar-width), gutter: gutter, figures, calendar(front.calendar))
  })
}

#let statement(each, data) = context {
  let verdict-width = calc.max(..data.verdict_words.values().map(word => measure(bold(word)).width)) + 4mm
  let width = text-width - if each.verdict == none { 0mm } else { verdict-width }
  let words = filled(data.words.statement, heading: bold(wrapped(each.subject, width)), rest: wrapped(each.said, width))
  block(width: text-width, spacing: 0mm, inset: (y: 1.3mm), stroke: (top: 0.15mm + hairline), {
    if each.verdict == none { words } else {
      grid(columns: (verdict-width, width), styles.at(each.verdict)(data.verdict_words.at(each.verdict)), words)
    }
  })
}

#let laid-out(data, notice, counts) = {
  set text(size: 9.5pt)
  let front = data.front
  title-lines(front, data.words)
  figures-and-calendar(front)
  for sentence in front.remarks { block(above: 1.5mm, sentence) }
  for (listing, more, count) in front.lists.zip(data.more, counts) {
    block(above: 6mm, below: 1.5mm, bold(size: 12.5pt, listing.title))
    if listing.statements == () { listing.if_empty }
    for each in listing.statements.slice(0, count) { statement(each, data) }
    if more.at(count) != none { block(above: 1mm, bold(more.at(count))) }
  }
  notice
  // With ligatures, a fingerprint that is copied from here could come out with a character that is not a digit.
  block(above: 6mm, small[#front.sealed \ #text(ligatures: false, front.fingerprint)])
}

// `notice` is what must be said of missing fonts.
#let front-page(data, notice) = context {
  let counts = data.front.lists.map(listing => listing.statements.len())
  let page = laid-out(data, notice, counts)
  while counts.sum(default: 0) > 0 and measure(page, width: text-width).height > text-height - 2mm {
    // The first list is what went wrong, which gets three lines for each one of another's.
    let weights = counts.enumerate().map(((index, count)) => if index == 0 { count } else { 3 * count })
    counts.at(weights.position(weight => weight == calc.max(..weights))) -= 1
    page = laid-out(data, notice, counts)
  }
  page
}
