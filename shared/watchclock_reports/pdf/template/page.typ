// The paper, the footer, and the look of text and headings.

#import "fitting.typ": shortened
#import "style.typ": *

// A page that was copied out alone still says which report it is from.
#let footer(summary) = block(width: 100%, stroke: (top: 0.15mm + hairline), inset: (top: 1mm), small({
  place(right, context [Page #here().page() of #counter(page).final().first()])
  let names = (summary.site, summary.route, summary.guard).filter(name => name != none)
  shortened(names.join(" · "), 140mm)
  linebreak()
  [Patrol report · #summary.period · #summary.timezone · as of #summary.as_of]
}))

#let report-pages(summary, body) = {
  set document(title: "Patrol report: " + summary.site + ", " + summary.period, author: "Watchclock")
  // Edges in ems give every line the same height, whichever fonts it is drawn with.
  set text(size: body-size, fill: ink, lang: "en", top-edge: 1.07em, bottom-edge: -0.35em, overhang: false)
  set par(leading: 0pt, spacing: 1mm)
  set page(
    paper: "a4",
    margin: (rest: page-margin, bottom: foot-margin),
    footer: footer(summary),
    footer-descent: 4mm,
  )
  show heading: set text(size: 12.5pt)
  show heading: set block(above: 7mm, below: 1mm)
  body
}
