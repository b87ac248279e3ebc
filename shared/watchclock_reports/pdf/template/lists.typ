// The record: lapses with their evidence, withdrawals, mutes and outages.

#import "style.typ": *
#import "table.typ": column, entry, ruled-table

// A section with one table. `cells` turns one of the rows of `data` into its cells.
#let listing(title, data, columns: (), cells: none) = {
  heading(title)
  if data.rows == () {
    par(faint(data.if_empty))
  } else {
    if data.introduction != none { lead-in(faint(data.introduction)) }
    left-out(data.left_out)
    ruled-table(columns, data.rows.map(cells))
  }
}

// A cell with a smaller line under its first.
#let captioned(string, caption) = (entry(string), entry(caption, style: small))

#let verdict-styles = (missed: alarm, unverified: bold, excused: faint)

// A guard's own words come first, and are larger than the evidence.
#let reasons-and-evidence(judged) = (
  ..judged.reasons.map(entry),
  ..judged.evidence.map(sentence => entry(sentence, style: detail)),
)

#let verdict-and-gap(lapse) = (
  entry(lapse.verdict_words, style: verdict-styles.at(lapse.verdict)),
  entry(lapse.length, style: small),
  entry(if lapse.is_running { "and running" }, style: small),
)

#let lapse-listing(title, data) = listing(
  title,
  data,
  columns: (
    column([Checkpoint and time due], 45mm),
    column([Verdict and gap], 25mm),
    column([Evidence], 108mm),
  ),
  cells: lapse => (
    (..captioned(lapse.checkpoint, lapse.due), ..lapse.notes.map(note => entry(note, style: small))),
    verdict-and-gap(lapse),
    reasons-and-evidence(lapse),
  ),
)

#let carried-over(data) = if data.rows != () { lapse-listing([Carried over], data) }

#let lapses(data) = lapse-listing([Lapses], data)

// `subject` is the heading of the first column.
#let withdrawals(data, subject) = listing(
  [Withdrawn alerts],
  data,
  columns: (
    column(subject, 45mm),
    column([Opened and ended], 42mm),
    column([The alert, and why it was withdrawn], 91mm),
  ),
  cells: alert => (
    (entry(alert.checkpoint),),
    captioned(alert.times.start, alert.times.until),
    (..captioned(alert.title, alert.detail), entry(alert.withdrawal, style: detail)),
  ),
)

#let mutes(data, subject) = listing(
  [Mutes and breaks],
  data,
  columns: (
    column(subject, 45mm),
    column([From and to], 42mm),
    column([Kind and length], 26mm),
    column([Reason and author], 65mm),
  ),
  cells: mute => (
    (entry(mute.checkpoint),),
    captioned(mute.times.start, mute.times.until),
    captioned(mute.kind, mute.length),
    captioned(mute.reason, mute.author),
  ),
)

#let outages(data) = listing(
  [Outages],
  data,
  columns: (
    column([Where], 45mm),
    column([From and to], 42mm),
    column([Length], 26mm),
    column([Cause], 65mm),
  ),
  cells: outage => (
    captioned(outage.device, outage.source),
    captioned(outage.times.start, outage.times.until),
    (entry(outage.length),),
    (entry(outage.cause),),
  ),
)
