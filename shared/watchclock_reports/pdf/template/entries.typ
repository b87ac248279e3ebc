// The occurrence book's released entries, with their photographs.

#import "fitting.typ": wrapped
#import "style.typ": *

// Those that were shrunk a lot are printed smaller, where they still look sharp.
#let photograph(picture) = {
  let longest = calc.max(picture.width, picture.height)
  let pixel = if longest >= 800 { 72mm } else if longest >= 400 { 56mm } else { 42mm } / longest
  box(inset: (..sides(0mm, 2mm), top: 1.5mm), image(bytes(picture.svg), width: picture.width * pixel))
}

#let book-entry(row, pictures, words) = block(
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
    if row.remarks != "" { par(bold(size: small-size, row.remarks)) }
    if pictures != () {
      par(pictures.map(photograph).join("\u{200B}"))
    } else if row.photos > 0 {
      par(small(filled(words.no_room, count: row.photos)))
    }
  },
)

// `photographs` has a list for each entry with any, by its number.
#let entries(photographs, words, section) = for row in section.rows {
  book-entry(row, photographs.at(str(row.number), default: ()), words)
}
