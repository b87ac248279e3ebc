"""Coming back from a long time switched off."""

from sqlalchemy import Engine, event

from tests.support.sites import checkpoint, device

NIGHTS = "22:00-06:00"


def test_a_night_wholly_inside_an_outage_of_over_a_day_holds_no_lapse(story):
    it = (
        story(device(silent_after="90d"), checkpoint(duty=NIGHTS))
        .until("14h")
        .off_until("4d15h")
        .until("4d16h")
    )
    partly_watched = [("east", "12h", "20h", "unverified"), ("east", "4d12h", None, "unverified")]
    assert it.verdicts() == partly_watched
    assert it.visit(happened="2d15h").verdicts() == partly_watched


def test_a_night_inside_a_shorter_outage_is_listed(story):
    it = story(device(silent_after="90d"), checkpoint(duty=NIGHTS)).until("11h").off_until("21h").until("22h")
    assert it.verdicts() == [("east", "12h", "20h", "unverified")]


def test_the_work_of_catching_up_does_not_grow_with_the_time_off(story, held):
    it = story(device(), *(checkpoint(f"p{number}", duty=NIGHTS) for number in range(10)))
    statements = []

    def count(*arguments):
        statements.append(arguments[2])

    event.listen(Engine, "before_cursor_execute", count)
    held.callback(event.remove, Engine, "before_cursor_execute", count)
    costs = []
    for back in ("3d", "17d", "382d"):
        statements.clear()
        it.off_until(back).event("fall", back).until(f"{back}1s")
        costs.append(len(statements))
    assert costs[2] <= costs[1] < 200
    assert it.alerts()[-1].title == "Person has fallen: 382d"
