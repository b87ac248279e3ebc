// People: what each did, the late scans that changed a verdict, and one guard's own record.

#import "lists.typ": listing
#import "style.typ": *
#import "table.typ": column, entry, ruled-table

#let count-width(heading) = if heading.split(" ").len() > 2 or heading.split(" ").any(word => word.len() > 8) { 18.5mm } else { 14.5mm }

#let guards(data, title: [By guard]) = if data.names_anyone {
  heading(title)
  lead-in(faint(data.how_counted.join(" ")))
  if data.rows == () {
    par(faint(data.nobody))
  } else {
    let counts = data.headings.map(each => column(each.replace(" ", "\n", count: 1), count-width(each), align: right))
    let count(number) = (entry(number, style: if number == "0" { faint } else { text }),)
    ruled-table(
      (column([Name], text-width - counts.map(each => each.width).sum()), ..counts),
      data.rows.map(row => ((entry(row.name),), ..row.counts.map(count))),
    )
  }
}

#let lines(title, data, subject, time, rest) = if data != none {
  listing(
    title,
    data,
    columns: (column(subject, 42mm), column(time, 38mm), column(rest, 98mm)),
    cells: line => (
      (entry(line.subject),),
      (entry(line.time, style: detail),),
      line.sentences.map(sentence => entry(sentence, style: detail)),
    ),
  )
}

#let changed-verdicts(data) = lines(
  [Late visits that changed a verdict],
  data.changed_verdicts,
  [Route or checkpoint],
  [Due],
  [What changed, and who sent it],
)

#let actions(data) = if data.names_anyone { lines([What people did], data.actions, [Who], [When], [What]) }

#let one-guard(data) = {
  guards(data, title: [Summary])
  changed-verdicts(data)
  lines([Rounds taken part in], data.rounds, [Route], [Round], [Part])
  lines([Visits], data.visits, [Checkpoint], [When], [How])
  actions(data)
}
