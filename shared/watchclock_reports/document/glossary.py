"""What the annex's words mean, for a reader who has never seen Watchclock."""

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.text.language import later, say

from .parts import Column, Line, Row, Section

_OF_ROUNDS = {
    later("Round"): later(
        "One walk of a route. It is done when every point was visited, "
        "and belongs to the period in which it opens."
    ),
    later("Flags"): later("A round can be done and still be late, too fast, or out of order."),
}
_OF_LAPSES = {
    later("Lapse"): later(
        "A gap between visits, in duty hours, that is longer than its checkpoint's threshold. "
        "It belongs to the period in which it fell due."
    ),
}
_OF_ALL = {
    later("Missed"): later("No visit was made, and the evidence shows that one would have been recorded."),
    later("Cannot tell"): later("A visit may have gone unrecorded. It earns no credit, and blames nobody."),
    later("Excused"): later("It fell in a mute or a break, or a supervisor excused it afterwards."),
    later("Blind"): later(
        "Watchclock, the device or its camera was not working. "
        "If nothing shows either way, that time is doubtful."
    ),
    later("Fingerprint"): later(
        "It stands for the site's visits, verdicts, excuses, shifts and entries up to its date, "
        "and shows if any is altered afterwards. It proves “unchanged since”, not “true”."
    ),
}


def glossary(report: Report) -> Section[tuple[str, str]]:
    has_lapses = not all(item.is_only_on_routes for item in report.items)
    meanings = (_OF_ROUNDS if report.routes else {}) | (_OF_LAPSES if has_lapses else {}) | _OF_ALL
    return Section(
        name="glossary",
        title=say("How to read this report"),
        columns=[Column(say("Word"), 25), Column(say("Meaning"))],
        items=list(meanings.items()) if report.items or report.routes else [],
        row=lambda pair: Row([[Line(say(pair[0]), "strong")], [Line(say(pair[1]))]]),
        is_a_log=False,
    )
