"""What rows do to a site, and what an export gives back."""

import csv
import io

import openpyxl
import pytest

from tests.support import sites
from tests.support.spreadsheets import Importer
from watchclock_shared.time.durations import HOUR
from watchclock_siteedit.spreadsheets.exporting import export
from watchclock_siteedit.spreadsheets.sheet import Problems

STAIRS = [sites.tagged("a", name="Stairs", area="A"), sites.tagged("b", name="Stairs", area="B")]
NIGHT = [sites.tagged("roof"), sites.route("night", ["roof"], name="Night, outside")]


def problems(importer, content):
    with pytest.raises(Problems) as raised:
        importer.plan(content)
    return raised.value


def places(importer, content):
    return [(problem.row, problem.column) for problem in problems(importer, content).listed]


def test_a_bare_name_gets_an_id_a_tag_and_the_default(tmp_path):
    importer = Importer(tmp_path)
    assert importer.plan("name\nRoof Door").lines[0].details == [
        "threshold 60m (default)",
        "a label to print",
    ]
    point = importer.run("name\nRoof Door", threshold=2 * HOUR).checkpoint["roof-door"]
    assert point.threshold == 2 * HOUR
    assert len(point.tag) == 16


def test_a_second_run_changes_nothing_in_any_order_or_case(tmp_path):
    importer = Importer(tmp_path)
    rows = ["北门 1,", "南门 1,", "Ворота,", "Stairs,A", "Stairs,B", "Gate!,", "Gate?,", "★,"]
    assert len(importer.run("\n".join(["name,area", *rows])).checkpoints) == 8
    again = importer.plan("\n".join(["name,area", *reversed(rows)]).upper(), threshold=2 * HOUR)
    assert again.changes == []
    assert again.unchanged == 8


def test_only_filled_cells_change_and_nothing_is_deleted(tmp_path):
    importer = Importer(tmp_path, sites.tagged("roof", name="Roof", area="A"), "# Mine\n", sites.job())
    before = importer.path.read_text()
    importer.run("name,area,threshold\nroof,,2h")
    assert importer.path.read_text() == before.replace("'60m'", "'2h'")


def test_an_id_lets_a_row_rename(tmp_path):
    site = Importer(tmp_path, sites.tagged("roof", name="Roof")).run("id,name\nROOF,Top\n,Roof")
    assert [(point.id, point.name) for point in site.checkpoints] == [("roof", "Top"), ("roof-2", "Roof")]
    assert site.checkpoint["roof"].tag == sites.tag("roof")


def test_a_name_finds_a_checkpoint_that_has_only_an_id(tmp_path):
    site = Importer(tmp_path, sites.tagged("north-gate")).run("name\nNorth Gate")
    assert [(point.id, point.name) for point in site.checkpoints] == [("north-gate", "North Gate")]


def test_namesakes_are_told_apart_by_area(tmp_path):
    site = Importer(tmp_path, *STAIRS).run("name,area,threshold\nStairs,b,2h\nStairs,C,3h")
    thresholds = {point.id: point.threshold // HOUR for point in site.checkpoints}
    assert thresholds == {"a": 1, "b": 2, "c-stairs": 3}


def test_the_only_one_of_its_name_moves_and_the_preview_says_so(tmp_path):
    plan = Importer(tmp_path, STAIRS[0]).plan("name,area\nStairs,B")
    assert plan.lines[0].details == ["area A → B"]
    assert "moves to another area in row 2" in plan.notes[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name\nStairs", r"Row 2, column name: this name is ambiguous.*a \(in A\), b \(in B\)"),
        ("name\nGate\n gate", "Row 3, column name: row 2 has the same name"),
        ("name,area\nGate,A\nGate,", "Row 3, column area: it is empty, and row 2 has the same name"),
        ("name,area\nGate,\nGate,A\nGate,B", "1 problem.*\nRow 2, column area: it is empty"),
        ("id,name\nx,Gate\nX,Door", "Row 3, column id: row 2 has the same id"),
    ],
)
def test_namesakes_that_nothing_tells_apart_are_refused(tmp_path, content, words):
    with pytest.raises(Problems, match=words):
        Importer(tmp_path, *STAIRS).plan(content)


def test_every_problem_is_found_at_once_by_the_sheets_own_rows(tmp_path):
    rows = [
        "Title",
        "",
        "Name,Device,Threshold,Rule,Duty,Covered by,Break,Route,ID",
        '"Two\nlines",nobox,soon',
        "B,,,watch,nights",
        "C,,2h,,22:00-23:00",
        "D,,,,,B; Nobody",
        "E,,,,,,5m",
        "F,,,job",
        "G,,1h,welfare,,,,night",
        ",,1h",
        "H,,,,,,,,no good",
        "I,,,,,B",
    ]
    assert places(Importer(tmp_path, *NIGHT), "\n".join(rows)) == [
        (4, "Device"),
        (4, "Threshold"),
        (5, "Rule"),
        (5, "Duty"),
        (6, "Threshold"),
        (7, "Covered by"),
        (8, "Break"),
        (9, "Threshold"),
        (10, "Route"),
        (11, "Name"),
        (12, "ID"),
    ]


def test_the_list_of_problems_is_bounded(tmp_path):
    found = problems(Importer(tmp_path), "name,threshold\n" + "".join(f"P{n},5\n" for n in range(80)))
    assert len(found.listed) == 50
    assert str(found).endswith("And 30 more.")


def test_rows_join_a_route_in_order_and_need_no_threshold(tmp_path):
    importer = Importer(tmp_path, *NIGHT)
    content = 'name,route\nB,"night, outside"\nroof,night\nA,'
    site = importer.run(content, route="night")
    assert site.route["night"].checkpoints == ["roof", "b", "a"]
    assert site.checkpoint["a"].threshold is None
    assert importer.plan(content).changes == []


def test_a_route_cannot_be_overfilled(tmp_path):
    content = "name,route\n" + "".join(f"P{n},night\n" for n in range(1000))
    assert places(Importer(tmp_path, *NIGHT), content) == [(1001, "route")]


def test_a_job_gets_a_token_and_a_welfare_check_no_tag(tmp_path):
    site = Importer(tmp_path).run("name,rule,threshold\nBackup,Job,25h\nLone,welfare,30m")
    assert site.checkpoint["backup"].token
    assert site.tagged == {}


def test_zeros_that_a_spreadsheet_dropped_are_kept(tmp_path):
    importer = Importer(tmp_path, sites.device(), sites.checkpoint("east", source="007"))
    assert importer.plan("id,source\neast,7").changes == []


def test_tags_can_be_brought_but_are_never_shown(tmp_path):
    importer = Importer(tmp_path, sites.device(), sites.tagged("roof"))
    plan = importer.plan("name,tag\nroof,printed-0001\nGate,printed-0002")
    assert "old label stops working" in plan.lines[0].details[0]
    assert "printed-0" not in repr(plan)
    assert importer.run("name,tag\nGate,printed-0002").checkpoint["gate"].tag == "printed-0002"
    tag, token = sites.tag("roof"), sites.token("box")
    rows = [f"name,device,tag,{token}", f"A,{tag.upper()}", f"{token}", f"B,,{tag}", "C,,not a tag"]
    found = problems(importer, "\n".join(rows))
    assert [problem.row for problem in found.listed] == [2, 3, 4, 5]
    assert not any(secret in str(found).lower() for secret in (tag, token, "not a tag"))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_holds_no_secret_or_formula_and_imports_as_no_change(tmp_path, format):
    names = ["=1+1", "-A", "@x", "007", "1-2", "1.0", "#N/A", 'a;"b",c', "two  spaces", "name"]
    importer = Importer(
        tmp_path,
        sites.device(),
        *[sites.checkpoint(f"p{n}", name=name, source=name) for n, name in enumerate(names)],
        '[[checkpoint]]\nid = "007"\nname = "\'=x\\u0007\\ny"\ndevice = "box"\nthreshold = "90.5s"\n',
        sites.checkpoint("post", rule="post", break_="5m", kinds=["person", "input"], covered_by=["a", "b"]),
        sites.checkpoint("told", name=sites.token("box"), duty=["Sat,sun 00:00-24:00", "mon 22:00-06:00"]),
        sites.table(
            "checkpoint", id="same-as-id", name="Sync", rule="job", token="same-as-id", threshold="1d"
        ),
        *STAIRS,
        *NIGHT,
        sites.job(),
    )
    content = export(importer.site, format)
    if format == "csv":
        texts = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert not any(text.startswith(tuple("=+-@0")) for text in texts)
    else:
        cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
        assert {cell.data_type for cell in cells if cell.value} == {"s"}
        texts = [cell.value or "" for cell in cells]
    assert not any(secret in text for secret in importer.site.secrets for text in texts)
    plan = importer.plan(content)
    assert plan.changes == []
    assert plan.unchanged == len(importer.site.checkpoints)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_makes_the_same_checkpoints_on_another_site(tmp_path, format):
    point = sites.checkpoint(name="=East", source="007", duty=["sat,sun 00:00-24:00", "mon 22:00-06:00"])
    site = sites.site(sites.device(), point)
    assert Importer(tmp_path, sites.device()).run(export(site, format)).checkpoints == site.checkpoints


@pytest.mark.parametrize(("site_id", "point_id"), [("my-site", "north-gate-2"), ("maple", "north-gate")])
def test_a_new_point_does_not_inherit_the_history_of_a_removed_example(tmp_path, site_id, point_id):
    importer = Importer(tmp_path)
    importer.path.write_text(f'[site]\nid = "{site_id}"\nname = "Maple Court"\ntimezone = "UTC"\n')
    assert list(importer.run("name\nNorth Gate").checkpoint) == [point_id]
    assert importer.plan("name\nNorth Gate").changes == []


def test_a_row_that_is_taken_for_one_of_the_starters_examples_is_pointed_out(tmp_path):
    example = '[[checkpoint]]\nid = "north-gate"\nname = "North Gate"\ndevice = "box"\nthreshold = "60m"\n'
    importer = Importer(tmp_path, sites.device(), example)
    assert "the same name as row 3" in importer.plan("name\nRoof\nNorth Gate").notes[-1]
    assert importer.plan(export(importer.site, "csv")).notes == []


def test_other_columns_are_left_out_and_named(tmp_path):
    plan = Importer(tmp_path).plan("No.,Checkpoint,Location,Treshold\n1,Gate,East,1h\nAnnex\n,Total: 1 point")
    assert plan.lines[0].details[0] == "area East"
    assert plan.notes[:2] == [
        'Left out: "No.", "Treshold" (did you mean "threshold"?).',
        "Left out, as naming no checkpoint: rows 3 (Annex), 4 (Total: 1 point).",
    ]


def test_likely_renames_are_offered_and_what_the_file_lacks_is_listed(tmp_path):
    importer = Importer(tmp_path)
    kept = "name,area\nStairs,Block A\nRoof,Block A\n"
    importer.run(
        f"{kept}Stairs,Block B\nBoiler Rom,Block A\nManager's office,\nDoor 7,\nRoof,Block C\nGate,Block C"
    )
    plan = importer.plan(
        f"{kept}Stairs,Tower B\nBoiler Room,Block A\nManager’s office,\nDoor 8,\nRoof,Block D\nGate,Block C"
    )
    assert [(each.old, each.new) for each in plan.renames] == [
        ("Stairs (Block B)", "Stairs (Tower B)"),
        ("Boiler Rom (Block A)", "Boiler Room (Block A)"),
    ]
    assert plan.lacking == ["Door 7", "Roof (Block C)"]


def test_a_row_that_names_another_route_moves_there(tmp_path):
    points = [sites.tagged(each, None) for each in ("roof", "gate", "shed")]
    importer = Importer(
        tmp_path, *points, sites.route("night", ["roof", "gate"]), sites.route("day", ["shed"])
    )
    assert importer.plan("name,route\ngate,day").lines[0].details == ["leaves night", "joins day"]
    assert [each.checkpoints for each in importer.run("name,route\ngate,day").routes] == [
        ["roof"],
        ["shed", "gate"],
    ]
    assert "would leave night with no point" in str(problems(importer, "name,route\nroof,day"))


def test_an_emptied_cell_is_said_to_change_nothing_and_none_clears_it(tmp_path):
    importer = Importer(tmp_path, sites.tagged("roof", area="East", duty=["22:00-06:00"]))
    plan = importer.plan("name,area\nroof,")
    assert "already as in the file" not in plan.summary(is_done=False)
    assert "the area stays as it is in row 2" in plan.notes[0]
    point = importer.run("name,area,duty\nroof,None,none").checkpoint["roof"]
    assert (point.area, point.duty.always) == (None, True)
    assert importer.plan("name,area,duty\nroof,None,none").changes == []
