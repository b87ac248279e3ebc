// The paper, the footer, and the look of text and headings.

#import "fitting.typ": shortened
#import "style.typ": *

// A page that was copied out alone still says which report it is from.
#let footer(summary, words) = block(width: 100%, stroke: (top: 0.15mm + hairline), inset: (top: 1mm), small({
  place(end, context filled(words.page, page: here().page(), pages: counter(page).final().first()))
  let names = (summary.site, summary.route, summary.guard).filter(name => name != none)
  shortened(names.join(" · "), 140mm)
  linebreak()
  words.foot
}))

#let report-pages(data, body) = {
  set document(title: data.words.title, author: "Watchclock")
  // Edges in ems give every line the same height, whichever fonts it is drawn with.
  set text(size: body-size, fill: ink, top-edge: 1.07em, bottom-edge: -0.35em, overhang: false)
  set text(lang: data.language, dir: onward)
  set par(leading: 0pt, spacing: 1mm)
  set page(
    paper: "a4",
    margin: (rest: page-margin, bottom: foot-margin),
    footer: footer(data.front, data.words),
    footer-descent: 4mm,
  )
  show heading: set text(size: 12.5pt)
  show heading: set block(above: 7mm, below: 1mm)
  body
}
