import pyarrow.parquet as pq
import pytest

from pipeline.corpus.readers.aligned import LineAligned
from pipeline.corpus.sources import Kind
from pipeline.dataset.presplit import select_presplit
from pipeline.errors import PageqaError
from tests.builders import params_with, write_aligned


def read(folder):
    reader = LineAligned(None)
    files = reader.find(folder, "Demo").files[Kind.QA]
    reader.read(Kind.QA, files, folder / "rows", params_with().ingest)
    return select_presplit(folder / "rows", folder / "posts")


def test_the_files_keep_their_split_and_become_text(tmp_path):
    examples, counts = read(write_aligned(tmp_path))
    assert examples["split"].to_pylist() == ["train"] * 6 + ["valid"] * 6 + ["test"] * 6
    assert examples["answer"][0].as_py() == "it isn't, on train 0."
    assert examples["user_id"].null_count == examples["asin"].null_count == 18
    assert (counts["answers_read"], counts["held_out_leaked"]) == (18, 0)
    first = pq.read_table(tmp_path / "rows").to_pylist()[0]
    assert (first["facts"], first["history"]) == (["a fact.", "it is loud 0"], [])


def test_windows_line_ends_and_blank_last_lines_change_nothing(tmp_path):
    expected = read(write_aligned(tmp_path))
    for path in tmp_path.glob("*.[sf]*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read(tmp_path) == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[]\n" * 5, r"valid\.pers ends before line 6"),
        ("[]\n" * 7, r"valid\.src ends before line 7"),
        ("[]\nopen('x', 'w')\n", r"valid\.pers:2: not a Python list of strings"),
        ("[1]\n", r"valid\.pers:1: not a Python list of strings"),
        ("[" * 99, r"valid\.pers:1: nested more than 32"),
    ],
)
def test_a_bad_line_is_never_skipped(tmp_path, lines, message):
    (write_aligned(tmp_path) / "valid.pers").write_text(lines)
    with pytest.raises(PageqaError, match=message):
        read(tmp_path)


def test_a_test_answer_in_its_own_history_is_counted(tmp_path, capsys):
    (write_aligned(tmp_path) / "test.pers").write_text('["it is n\'t , on test 0 ."]\n' * 6)
    assert read(tmp_path)[1]["held_out_leaked"] == 1
    assert "will inflate the scores" in capsys.readouterr().err
