// The occurrence book's released entries, and for a shift or a day who was signed on and the log.

#import "fitting.typ": wrapped
#import "lists.typ": captioned, listing
#import "style.typ": *
#import "table.typ": column, entry

#let signed-on(data) = listing(
  [Signed on],
  data,
  columns: (column([Name], 62mm), column([From], 46mm), column([To], 70mm)),
  cells: shift => (shift.name, shift.start, shift.end).map(string => (entry(string),)),
)

#let log(data) = listing(
  [Log],
  data,
  columns: (column([Time], 28mm), column([Kind], 17mm), column([What happened], 133mm)),
  cells: line => (
    (entry(line.time),),
    (entry(line.kind, style: faint),),
    (entry(line.what), ..line.details.map(sentence => entry(sentence, style: small))),
  ),
)

#let daily(data) = if data != none {
  signed-on(data.shifts)
  log(data.log)
}

// Those that were shrunk a lot are printed smaller, where they still look sharp.
#let photograph(picture) = {
  let longest = calc.max(picture.width, picture.height)
  let pixel = if longest >= 800 { 72mm } else if longest >= 400 { 56mm } else { 42mm } / longest
  box(inset: (right: 2mm, top: 1.5mm), image(bytes(picture.svg), width: picture.width * pixel))
}

#let book-entry(row, pictures) = block(
  width: 100%,
  spacing: 0mm,
  inset: (y: 2mm),
  stroke: (top: 0.15mm + hairline),
  // A short one is kept whole, so that its photographs are on the page that says what they show.
  breakable: row.lines.len() > 10 or row.lines.join(default: "").len() > 1000 or pictures.len() > 3,
  {
    let fitted(string) = wrapped(string, text-width)
    lead-in[#bold(fitted(row.title)) \ #small(fitted(row.byline))]
    par(row.lines.map(fitted).join(linebreak()))
    if row.remarks != () { par(bold(size: small-size, row.remarks.join(" "))) }
    if pictures != () { par(pictures.map(photograph).join("\u{200B}")) }
    if row.photos_left_out != none { par(small(row.photos_left_out)) }
  },
)

// `photographs` has a list for each entry with any, by its number.
#let occurrence-book(data, photographs) = if data.rows != () or data.left_out != none {
  heading[Occurrence book]
  left-out(data.left_out)
  for row in data.rows { book-entry(row, photographs.at(row.number, default: ())) }
}

// Only a report that sends itself has these.
#let latecomers(entries, reasons, photographs) = {
  if entries.rows != () {
    heading[Released since the last report]
    lead-in(faint[These entries are about earlier periods, whose reports had already been sent.])
    left-out(entries.left_out)
    v(2mm)
    for row in entries.rows { book-entry(row, photographs.at(row.number, default: ())) }
  }
  if reasons.rows != () {
    listing(
      [Reasons given since the last report],
      reasons,
      columns: (column([Route or checkpoint], 62mm), column([Reason], 116mm)),
      cells: row => (captioned(row.name, row.due), (entry(row.reason),)),
    )
  }
}
