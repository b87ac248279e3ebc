"""The endpoint for the patrol report, in each of its formats."""

from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar

from flask import Response
from pydantic import Field

from watchclock_reports.file_names import file_stem, name_part
from watchclock_reports.guard_words import chosen_guard
from watchclock_shared.bus.rpc import Rpc
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import AskReport, Report
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.server import event_for, off_the_loop
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import LanguageCode
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import speaking
from watchclock_shared.vocabulary import Verdict
from watchclock_web.core.access.callers import is_a_client
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.inputs import Input
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Ranged
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import report_period

api = Api()

A = TypeVar("A")
REPORT_SECONDS = 60
_PDF_SECONDS = 300  # long enough for each of those that may be queued before it to take its full time
_WHOLE_LISTS: dict[str, Literal["visits", "actions"]] = {"visits-csv": "visits", "actions-csv": "actions"}


class LapseFilter(Input):
    checkpoint: str | None = Field(None, description="List only its lapses. The figures do not change.")
    verdict: Verdict | None = Field(None, description="List only such lapses. The figures do not change.")

    @property
    def chosen(self) -> dict[str, str]:
        """The filter as parameters of a URL."""
        given = {"checkpoint": self.checkpoint, "verdict": self.verdict}
        return {name: value for name, value in given.items() if value}

    def applied_to(self, lapses: list[Lapse]) -> list[Lapse]:
        return [
            lapse
            for lapse in lapses
            if self.checkpoint in (None, lapse.checkpoint) and self.verdict in (None, lapse.verdict)
        ]


class ReportQuery(LapseFilter, Ranged):
    route: str | None = Field(None, description="Report only on this route and its checkpoints.")
    guard: str | None = Field(
        None, max_length=200, description="List only what he did, by id or name. The site's figures stay."
    )
    format: Literal[
        "json",
        "csv",
        "lapses-csv",
        "rounds-csv",
        "guards-csv",
        "visits-csv",
        "actions-csv",
        "late-scans-csv",
        "entries-csv",
        "pdf",
    ] = "json"
    language: LanguageCode | None = Field(
        None, description="Of a PDF, such as es. By default it is the site's. JSON and CSV stay English."
    )


@api.endpoint("GET", "/report", "client", answer=Report, also=("text/csv", "application/pdf"))
def report(query: ReportQuery) -> Report | Response:
    """The patrol report, by default for this month."""
    site = context().site
    with speaking((query.language or site.settings.language) if query.format == "pdf" else ENGLISH):
        return _report(query, site)


def _report(query: ReportQuery, site: Site) -> Report | Response:
    if query.chosen and query.format not in ("json", "lapses-csv"):
        raise Refusal('"checkpoint" and "verdict" filter lapses, so they need the format json or lapses-csv')
    if query.guard and query.format == "lapses-csv":
        raise Refusal('A lapse has nobody\'s name on it, so the format lapses-csv takes no "guard"')
    refuse_what_is_the_firms(query.guard, query.format)
    period = report_period(query.start, query.end, site, context().now())
    question = AskReport(
        *period,
        route=query.route,
        whole_grids=query.format == "rounds-csv",
        guard=query.guard,
        whole_list=_WHOLE_LISTS.get(query.format),
        is_clients_copy=is_a_client() or (query.format == "pdf" and not query.guard),
    )
    made = ask(question, seconds=REPORT_SECONDS)
    if query.checkpoint and query.checkpoint not in {item.checkpoint for item in made.items}:
        raise Refusal("checkpoint: there was none with that id in this period", 404)
    made = replace(
        made, lapses=query.applied_to(made.lapses), carried_over=query.applied_to(made.carried_over)
    )
    if query.format == "json":
        return made
    table, _, extension = query.format.rpartition("-")
    media = "application/pdf" if extension == "pdf" else "text/csv"
    stem = file_stem(site.id, (made.start, made.end), site.zone)
    guard = chosen_guard(made)
    # The table of checkpoints has the site's misses, which must not go round under one guard's name.
    whose = name_part(guard.name) if guard and query.format != "csv" else None
    name = "-".join(filter(None, [stem, query.route, whose, *query.chosen.values(), table])) + f".{extension}"
    download = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(_render(made, query.format), headers=download, mimetype=media)


def refuse_what_is_the_firms(guard: str | None, file_format: str | None = None) -> None:
    if is_a_client() and (guard or file_format == "actions-csv"):
        raise Refusal("What each guard did needs the role viewer or above", 403)


def _render(report: Report, file_format: str) -> bytes:
    if file_format == "pdf":
        from watchclock_reports.pdf.render import order_pdf  # most sites make a PDF only once a month

        # Not `off_the_loop`, whose few threads are needed by check-ins and sign-ins meanwhile.
        pdf = order_pdf(report, partial(_ask_from_thread, context().web.host.rpc))
        if not event_for(pdf).wait(_PDF_SECONDS):
            raise Refusal("The PDF is taking too long; try a shorter period", 503)
        return pdf.result()
    from watchclock_reports.spreadsheets import CSV_FORMATS

    return off_the_loop(partial(CSV_FORMATS[file_format], report))


def _ask_from_thread(rpc: Rpc, question: Question[A]) -> A:
    """Asks the timer from a thread. Unlike `ask`, it blocks, and needs no request."""
    answer = rpc.ask("timer", question)
    try:
        return answer.result(SEARCH_SECONDS)
    except TimeoutError:
        answer.cancel()
        raise Refusal("Watchclock's timer is not answering, so the PDF could not be made", 503) from None
