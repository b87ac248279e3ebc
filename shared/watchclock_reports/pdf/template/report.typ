// The patrol report. Its data is the JSON of `Content` in ../content.py.
//
// Typst prints a string as it is, so what a user typed stays text as long as nothing here calls `eval`.
// Import no package (`@preview/...`) either, because Typst would fetch it from the network.

#import "checkpoints.typ": checkpoints, jobs
#import "fonts.typ": families, missing-fonts-notice, spell-out, unprintable
#import "glossary.typ": glossary
#import "heat-map.typ": heat-map
#import "lists.typ": carried-over, lapses, mutes, outages, withdrawals
#import "page.typ": report-pages
#import "summary.typ": summary

// Which characters have a font can only be found by measuring them, and measuring needs a context.
#context {
  let missing = unprintable(sys.inputs.content)
  let data = json(bytes(spell-out(sys.inputs.content, missing)))

  set text(font: families(data.han_region))
  show: report-pages.with(data.summary)

  summary(data.summary)
  missing-fonts-notice(missing)
  if data.summary.not_begun == none {
    checkpoints(data.checkpoints)
    jobs(data.checkpoints)
    glossary()
    heat-map(data.heat_map)
    carried-over(data.carried_over)
    lapses(data.lapses)
    withdrawals(data.withdrawals)
    mutes(data.mutes)
    outages(data.outages)
  }
}
