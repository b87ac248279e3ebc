import contextlib
import io
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import (
    control_room,
    idle,
    importing,
    latency,
    phones,
    pictures,
    rounds,
    scale,
    seals,
    throughput,
    tunnels,
)

BENCHMARKS = {
    "throughput": throughput.beside_others,
    "slow-disk": throughput.on_a_slow_disk,
    "latency": latency.event_to_push_and_screen,
    "scan": phones.scan_to_wall,
    "photographs": phones.queued_photographs,
    "deadline": latency.deadline_to_push,
    "year-off": latency.first_push_after_a_year,
    "day-off": rounds.fall_after_a_day_off,
    "idle": idle.at_rest,
    "pictures": pictures.thirty_at_once,
    "large-site": scale.large_site,
    "history": scale.history_of_a_large_site,
    "report": scale.month_in_a_year,
    "control-room": control_room.thousand_sites,
    "tunnels": tunnels.thousand_tunnels,
    "slow-line": tunnels.panic_behind_uploads,
    "verify": seals.verify_a_year,
    "routes": rounds.check_ins_on_routes,
    "sealing": rounds.sealing_a_year,
    "route-reads": rounds.reading_routes,
    "route-due": rounds.judging_routes,
    "undone": rounds.report_of_undone_rounds,
    "import": importing.by_command_and_page,
    "backlog": scale.backlog,
    "conditions": scale.large_report,
}

logging.disable(logging.WARNING)
if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"No such benchmark: {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}")
for name in sys.argv[1:] or BENCHMARKS:
    # Not in /tmp, which may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir="/var/tmp") as folder, contextlib.redirect_stdout(io.StringIO()):
        figures = list(BENCHMARKS[name](Path(folder)))
    for figure in figures:
        print(f"{name:<11} {figure}", flush=True)
