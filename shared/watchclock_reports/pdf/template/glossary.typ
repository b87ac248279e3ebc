// What the report's words mean, for a reader who has never seen Watchclock.

#import "style.typ": bold

#let meanings = (
  "Lapse": [
    A gap between visits, within duty hours, that is longer than the checkpoint's threshold.
    It belongs to the period in which it fell due. A later period that it runs into lists it as carried over.
  ],
  "Missed": [The lapse holds one unbroken stretch, watched and not muted, that is longer than the threshold.],
  "Excused": [
    The lapse was not missed and overlaps a mute or a break, or a supervisor excused it afterwards,
    with a reason. The first verdict is then shown too, and so is an excuse that was taken back.
  ],
  "Cannot tell": [Any other lapse: a visit may have gone unrecorded. It never counts against a guard.],
  "Blind": [Time in which no visit could be seen: Watchclock, the device or its camera was not working.],
  "Doubtful": [Time in which nothing shows that the device was working, or what it sent could not be read.],
  "Watched": [Time that was neither blind nor doubtful.],
  "As of": [When this report was made. Late evidence or a later excuse can change the figures.],
)

#let glossary() = {
  heading[How to read this report]
  block(breakable: false, grid(
    columns: (25mm, 1fr),
    row-gutter: 1.5mm,
    ..for (term, meaning) in meanings { (bold(term), meaning) },
  ))
}
