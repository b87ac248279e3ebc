// The patrol report. Its data is the JSON of `Content` in ../content.py.
//
// Typst prints a string as it is, so what a user typed stays text as long as nothing here calls `eval`.
// Import no package (`@preview/...`) either, because Typst would fetch it from the network.

#import "entries.typ": entries
#import "fitting.typ": wrapped
#import "fonts.typ": families, missing-fonts-notice, spell-out, unprintable
#import "front-page.typ": front-page
#import "heat-map.typ": heat-map
#import "page.typ": report-pages
#import "round-grid.typ": round-grid
#import "style.typ": *
#import "table.typ": ruled-table

// Which characters have a font can only be found by measuring them, and measuring needs a context.
#context {
  let missing = unprintable(sys.inputs.content)
  let own = json(bytes(sys.inputs.content))
  assert(own.language == "en" or unprintable(own.words.heading) == (), message: "no font for its language")
  let data = json(bytes(spell-out(sys.inputs.content, missing)))
  let photographs = json(bytes(sys.inputs.photographs))
  let draw = (
    table: ruled-table,
    grid: round-grid.with(data.words),
    hours: heat-map,
    entries: entries.with(photographs, data.words),
  )

  set text(font: families(data.han_region))
  show: report-pages.with(data)

  front-page(data, missing-fonts-notice(missing))
  if data.front.guard == none and data.annex != () {
    pagebreak()
    block(below: 0mm, bold(size: 10pt, fill: grey, data.words.annex))
  }
  for section in data.annex {
    heading(wrapped(section.title, text-width))
    for sentence in section.about { lead-in(faint(sentence)) }
    if section.left_out != none { lead-in(bold(section.left_out)) }
    draw.at(section.kind)(section)
  }
}
