"""`watchclock import` and `watchclock export`, with no service running."""

from click.testing import CliRunner

from tests.support.spreadsheets import Importer
from watchclock.main import watchclock
from watchclock_shared.site.versions import SiteVersions


def run(folder, *arguments, input=None):
    places = ["--config", folder / "site.toml", "--data", folder / "data"]
    return CliRunner().invoke(watchclock, list(map(str, [*arguments, *places])), input=input)


def test_a_dry_run_shows_the_changes_and_saves_nothing(tmp_path):
    importer = Importer(tmp_path)
    result = run(tmp_path, "import", "-", "--dry-run", "--threshold", "2 hours", input="name\nGate\n")
    assert "Add Gate (gate): threshold 2h (default), a label to print" in result.output
    assert importer.site.checkpoints == []
    assert not (tmp_path / "data").exists()


def test_an_import_is_signed_and_its_export_changes_nothing(tmp_path):
    Importer(tmp_path)
    assert "Imported: 1 checkpoint added" in run(tmp_path, "import", "-", input="name\nGate\n").output
    assert SiteVersions(tmp_path / "data").kept()[0].author.name == "watchclock import"
    file = tmp_path / "points.xlsx"
    run(tmp_path, "export", file)
    assert file.read_bytes().startswith(b"PK")
    assert "already exists" in str(run(tmp_path, "export", file).exception)
    assert "Nothing to change" in run(tmp_path, "import", file).output
    assert (
        "Nothing to change" in run(tmp_path, "import", "-", input=run(tmp_path, "export").stdout_bytes).output
    )


def test_columns_and_renames_are_said_with_options(tmp_path):
    importer = Importer(tmp_path)
    command = ["import", "-", "--column", "stop=Name"]
    run(tmp_path, *command, input="Stop\nBoiler Rom\n")
    assert "--renamed or --new" in str(run(tmp_path, *command, input="Stop\nBoiler Room\n").exception)
    run(tmp_path, *command, "--renamed", input="Stop\nBoiler Room\n")
    assert [(each.id, each.name) for each in importer.site.checkpoints] == [("boiler-rom", "Boiler Room")]
