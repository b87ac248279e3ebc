// The rounds: the headline, each route's counts, and the evidence for those that were not done.

#import "lists.typ": captioned, listing, reasons-and-evidence, verdict-styles
#import "style.typ": *
#import "table.typ": column, entry, ruled-table

#let rounds-summary(data) = {
  let total = data.total
  let apart(label, count, style: bold) = [#style(size: 12pt, count) #faint(label)]
  block(fill: tint, width: 100%, above: 5mm, below: 3mm, inset: (x: 5mm, y: 3.5mm), {
    // The largest site's headline must still fit on one line.
    block(below: 1.5mm, bold(size: if data.headline.len() <= 42 { 21pt } else { 15pt }, data.headline))
    stack(
      dir: ltr,
      spacing: 8mm,
      apart([missed], total.missed, style: if total.missed == "0" { bold } else { alarm }),
      apart([cannot tell], total.unverified),
      apart([excused], total.excused),
    )
  })
  for sentence in data.working { par(sentence) }
  par(small(data.how_counted))
}

#let route-row(row, style: text, zero-style: faint) = {
  let count(number, style: style) = (entry(number, style: if number == "0" { zero-style } else { style }),)
  (
    (entry(row.name, style: style), entry(if row.flags != "" { row.flags }, style: small)),
    count(row.rounds),
    count(row.missed, style: alarm),
    count(row.unverified),
    count(row.excused),
    count(row.points),
  )
}

// With one route, the headline has said it all.
#let routes(data) = if data.routes.len() > 1 {
  heading[Routes]
  ruled-table(
    (
      column([Route], 54mm),
      column([Rounds done], 32mm, align: right),
      column([Missed], 17mm, align: right),
      column([Cannot tell], 19mm, align: right),
      column([Excused], 17mm, align: right),
      column([Points visited], 39mm, align: right),
    ),
    (..data.routes.map(route-row), route-row(data.total, style: bold, zero-style: bold)),
  )
  if data.grids_left_out != none { block(above: 2mm, bold(data.grids_left_out)) }
}

#let rounds-not-done(data) = listing(
  [Rounds not done],
  data.not_done,
  columns: (column([Route and round], 48mm), column([Verdict], 25mm), column([Evidence], 105mm)),
  cells: round => (
    captioned(round.route, round.times),
    (entry(round.verdict_words, style: verdict-styles.at(round.verdict)), entry(round.points, style: small)),
    reasons-and-evidence(round),
  ),
)
