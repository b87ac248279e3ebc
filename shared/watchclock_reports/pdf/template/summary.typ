// The top of the first page: which report this is, and the site's figures.

#import "fitting.typ": wrapped
#import "style.typ": *

#let title-lines(data, is-daily) = {
  let site-size = if data.site.clusters().len() < 80 { 21pt } else { 14pt }
  let unfinished = if data.is_unfinished [The period was not yet over.]
  block(below: 0mm, bold(size: 10pt, fill: grey)[Patrol report#if is-daily [ and daily activity report]])
  block(spacing: 0mm, bold(size: site-size, wrapped(data.site, text-width)))
  if data.route != none {
    block(spacing: 0mm, text(size: 12pt)[Only the route #bold(wrapped(data.route, text-width))])
  }
  if data.guard != none {
    block(spacing: 0mm, text(size: 12pt)[Only what was done by #bold(wrapped(data.guard, text-width))])
  }
  block(above: 0mm, text(size: 12pt, data.period))
  par(faint[As of #data.as_of. #unfinished Times are in #data.timezone.])
}

// Figures of different sizes share one baseline.
#let headline(label, value) = stack(
  spacing: 1.7mm,
  block(height: 14.8mm, align(bottom, bold(bottom-edge: "baseline", value))),
  faint(label),
)

#let compliance(data) = if data.has_compliance {
  let (before, figure, after) = data.total.compliance
  // Words beside the figure take room, and all of it must stay on one line.
  let size = if before == none and after == none { 30pt } else { 23pt }
  let beside(words) = if words != none { text(size: if words.len() <= 8 { 13pt } else { 8pt }, words) }
  (beside(before), text(size: size, figure), beside(after)).filter(part => part != none).join(" ")
} else {
  faint(size: 21pt)[Cannot tell]
}

#let panel(data) = {
  let total = data.total
  let longest = calc.max(..(total.visits, total.missed, total.unverified, total.excused).map(str.len))
  let count = text.with(size: if longest <= 7 { 15pt } else { 10pt })
  block(fill: tint, height: 25mm, above: 5mm, below: 3mm, inset: (left: 5mm, right: 2mm), grid(
    columns: (54mm,) + (1fr,) * 5,
    headline([Compliance], compliance(data)),
    headline([Visits], count(total.visits)),
    headline([Missed], count(total.missed, fill: if total.missed == "0" { ink } else { red })),
    headline([Cannot tell], count(total.unverified)),
    headline([Excused], count(total.excused)),
    headline([Time watched], count(total.watched)),
  ))
}

#let compliance-summary(data) = {
  panel(data)
  for sentence in data.working { par(sentence) }
  par(small(data.formula))
}
