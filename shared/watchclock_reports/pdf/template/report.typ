// The patrol report. Its data is the JSON of `Content` in ../content.py.
//
// Typst prints a string as it is, so what a user typed stays text as long as nothing here calls `eval`.
// Import no package (`@preview/...`) either, because Typst would fetch it from the network.

#import "activity.typ": daily, latecomers, occurrence-book
#import "checkpoints.typ": checkpoints, jobs, welfare-checks
#import "fonts.typ": families, missing-fonts-notice, spell-out, unprintable
#import "glossary.typ": glossary
#import "guards.typ": actions, changed-verdicts, guards, one-guard
#import "heat-map.typ": heat-map
#import "lists.typ": carried-over, lapses, mutes, outages, withdrawals
#import "page.typ": report-pages
#import "round-grid.typ": round-grid
#import "rounds.typ": rounds-not-done, rounds-summary, routes
#import "summary.typ": compliance-summary, title-lines

// Which characters have a font can only be found by measuring them, and measuring needs a context.
#context {
  let missing = unprintable(sys.inputs.content)
  let data = json(bytes(spell-out(sys.inputs.content, missing)))
  let photographs = json(bytes(sys.inputs.photographs))

  set text(font: families(data.han_region))
  show: report-pages.with(data.summary)

  let has-rounds = data.rounds != none
  title-lines(data.summary, data.daily != none)
  if data.summary.not_begun != none {
    block(above: 5mm, text(size: 12pt, data.summary.not_begun))
  } else if data.summary.guard != none {
    // The site's verdicts are left out, since under one person's name they would read as his.
    one-guard(data.guards)
    occurrence-book(data.entries, photographs)
  } else if has-rounds {
    rounds-summary(data.rounds)
  } else if data.has_compliance {
    compliance-summary(data.summary)
  }
  for sentence in data.summary.tallies { par(strong(sentence)) }
  missing-fonts-notice(missing)
  if data.summary.not_begun == none and data.summary.guard == none {
    daily(data.daily)
    if has-rounds {
      routes(data.rounds)
      for sheet in data.rounds.sheets { round-grid(sheet) }
      rounds-not-done(data.rounds)
    }
    if has-rounds and data.has_compliance {
      heading[Gaps between visits]
      compliance-summary(data.summary)
    }
    if data.has_compliance { checkpoints(data.checkpoints) }
    jobs(data.checkpoints)
    welfare-checks(data.checkpoints)
    occurrence-book(data.entries, photographs)
    latecomers(data.late_entries, data.late_reasons, photographs)
    if data.guards != none {
      guards(data.guards)
      changed-verdicts(data.guards)
    }
    glossary(rounds: has-rounds, lapses: data.has_lapses)
    if data.has_compliance { heat-map(data.heat_map, has-rounds) }
    if data.has_lapses {
      carried-over(data.carried_over)
      lapses(data.lapses)
    }
    let subject = if has-rounds [Route or checkpoint] else [Checkpoint]
    withdrawals(data.withdrawals, subject)
    mutes(data.mutes, subject)
    outages(data.outages)
    if data.guards != none { actions(data.guards) }
  }
}
