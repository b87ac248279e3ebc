// The tables of figures, with a row for each checkpoint and each job.

#import "style.typ": *
#import "table.typ": column, entry, ruled-table

#let figure-columns = (
  column([Threshold], 19mm, align: right),
  column([Visits], 16mm, align: right),
  column([Missed], 14mm, align: right),
  column([Cannot \ tell], 15mm, align: right),
  column([Excused], 16mm, align: right),
  column([Longest gap], 21mm, align: right),
  column([Duty time \ watched], 18mm, align: right),
  column([Compliance], 20mm, align: right),
)
#let name-width = text-width - figure-columns.map(column => column.width).sum()

// Zeros are faint, so that the eye finds the rows in which something happened.
#let figure-row(row, style: text, zero-style: faint) = {
  let count(number, style: style) = entry(number, style: if number in ("0", "–") { zero-style } else { style })
  (
    (entry(row.name, style: style), entry(row.carried_over, style: small)),
    (entry(row.threshold, style: faint),),
    (count(row.visits), entry(row.covered_visits, style: small)),
    (count(row.missed, style: alarm),),
    (count(row.unverified),),
    (count(row.excused),),
    (entry(row.longest_gap, style: style),),
    (entry(row.watched, style: style),),
    (
      entry(row.compliance.before, style: small),
      entry(row.compliance.figure, style: style),
      entry(row.compliance.after, style: small),
    ),
  )
}

#let figure-table(title, rows) = ruled-table((column(title, name-width), ..figure-columns), rows)

#let checkpoints(data) = {
  heading[Checkpoints]
  left-out(data.left_out)
  if data.points == () {
    par(faint[No patrol points or posts to list. Add them to the site file to have them judged.])
  } else {
    let total = figure-row(data.total, style: bold, zero-style: bold)
    figure-table([Checkpoint], (..data.points.map(figure-row), total))
  }
  if (data.points + data.jobs).any(row => row.covered_visits != none) {
    block(above: 2mm, small[A number after + counts visits at other checkpoints that cover this one.])
  }
}

#let jobs(data) = if data.jobs != () {
  heading[Jobs]
  if data.jobs_apart != none { lead-in(faint(data.jobs_apart)) }
  figure-table([Job], data.jobs.map(figure-row))
}

// They have no compliance, which is the last column.
#let welfare-checks(data) = if data.welfare != () {
  heading[Welfare checks]
  lead-in(faint(data.welfare_apart))
  let columns = (column([Welfare check], name-width + figure-columns.last().width), ..figure-columns.slice(0, -1))
  ruled-table(columns, data.welfare.map(row => figure-row(row).slice(0, -1)))
  if data.welfare.any(row => row.covered_visits != none) {
    block(above: 2mm, small[A number after + counts visits elsewhere, which also show that the guard is well.])
  }
}
