import pytest

from tests.cli.running import qcut_command, two_triangles, write_csv


@pytest.fixture(autouse=True)
def in_a_folder_with_a_saved_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = two_triangles(tmp_path / "log.csv", ["1", "2", "007", "7", "8", "NA"])
    log.write_text(log.read_text().replace("state", "spot"))
    qcut_command("segment", log, "--state", "spot", "-k", 2, "--save", "saved.qcut")


def test_rows_of_another_log_are_labelled_by_the_saved_column(tmp_path):
    write_csv(tmp_path / "new.csv", [("state", "spot"), "x7", "y1", "z9", ("w", "")])
    outcome = qcut_command("label", "saved.qcut", "new.csv")
    assert outcome.rows == [
        ["state", "spot", "segment", "bottleneck"],
        ["x", "7", "1", "true"],
        ["y", "1", "0", "false"],
        ["z", "9", "-1", "false"],
        ["w", "", "-1", "false"],
    ]
    assert outcome.err == "Labelled 2 of 4 rows. 1 had a state that saved.qcut never saw.\n"


def test_another_column_can_be_named(tmp_path):
    write_csv(tmp_path / "new.csv", [("where", "n"), ("007", 1), ("NA", 2)])
    assert "spot" in qcut_command("label", "saved.qcut", "new.csv").err
    rows = qcut_command("label", "saved.qcut", "new.csv", "--state", "where").rows
    assert [row[2] for row in rows] == ["segment", "0", "1"]


def test_stays_are_numbered_through_the_log(tmp_path):
    write_csv(tmp_path / "new.csv", [("episode", "spot"), "a1", "b8", "a2", "a8", "a1", "a2"])
    rows = qcut_command("label", "saved.qcut", "new.csv", "--min-dwell", 2).rows
    assert [row[-2:] for row in rows[1:]] == [["0", "0"], ["1", "1"]] + [["0", "0"]] * 4


@pytest.mark.parametrize("name", ["log.csv", "saved.qcut"])
def test_neither_input_is_overwritten(name):
    status, _, message = qcut_command("label", "saved.qcut", "log.csv", "-o", name)
    assert (status, "would overwrite the input" in message) == (2, True)


def test_swapped_arguments_are_explained():
    status, _, message = qcut_command("label", "log.csv", "saved.qcut")
    assert (status, "log.csv is damaged, or is not a segmentation" in message) == (2, True)
