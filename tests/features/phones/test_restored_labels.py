from tests.support.sites import table, tag, tagged


def test_a_restore_names_the_labels_that_stop_working(install):
    site = install(tagged(name="Roof door")).start()
    site.stop()
    assert site.cli("backup", "old.zip").returncode == 0
    site.write(table("checkpoint", id="roof", name="Roof door", tag=tag("new"), threshold="60m"))
    site.start().stop()
    assert "replace and print them: Roof door." in site.cli("restore", "--force", "old.zip").stdout
    assert "out of date" in site.start().api("scans", "POST", json={"tag": tag("new")}).text
