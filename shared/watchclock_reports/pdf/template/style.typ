// The colours, sizes and kinds of text that every section shares.

#let ink = rgb(28, 32, 38)
#let grey = rgb(92, 99, 110)
#let hairline = rgb(208, 212, 218)
#let tint = rgb(244, 245, 247)
#let red = rgb(179, 27, 27)

#let page-margin = 16mm
#let foot-margin = 20mm
#let text-height = 297mm - page-margin - foot-margin
#let text-width = 210mm - 2 * page-margin
#let body-size = 8.5pt
#let small-size = 7.5pt

#let bold = text.with(weight: "bold")
#let alarm = text.with(weight: "bold", fill: red)
#let faint = text.with(fill: grey)
#let small = text.with(size: small-size, fill: grey)
#let detail = text.with(size: small-size)

// By the names of `Style` in ../../document/parts.py.
#let styles = (
  plain: text,
  strong: bold,
  quiet: faint,
  small: small,
  evidence: detail,
  alarm: alarm,
  done: text,
  missed: alarm,
  unverified: bold,
  excused: faint,
)

// The way in which the report's language runs.
#let onward = if sys.inputs.direction == "rtl" { rtl } else { ltr }
#let sides(before, after) = if onward == rtl { (right: before, left: after) } else { (left: before, right: after) }

// One of `Content.words`, with any content in its named gaps.
#let filled(pattern, ..values) = for piece in pattern.matches(regex(`\{(\w+)\}|[^{]+`.text)) {
  let name = piece.captures.first()
  if name == none [#piece.text] else [#values.named().at(name)]
}

// A paragraph that stays on the same page as the table under it.
#let lead-in(body) = block(sticky: true, body)
