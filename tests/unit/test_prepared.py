import os
import subprocess
import sys

import pytest

from gate import prepared, word_index
from gate.detect import lexicon


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "FOLDER", str(tmp_path / "kept"))
    return tmp_path / "kept"


def test_a_value_is_made_once_and_again_when_its_source_changes(folder, tmp_path):
    source = tmp_path / "source"
    source.write_text("a")
    assert prepared.prepared("x", [source], lambda: 1) == 1
    assert prepared.prepared("x", [source], lambda: 2) == 1
    source.write_text("ab")
    assert prepared.prepared("x", [source], lambda: 3) == 3


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: b"", lambda data: b"\xff" + data])
def test_a_damaged_file_is_made_again(folder, damage):
    prepared.prepared("x", [], lambda: ["first"])
    [file] = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert prepared.prepared("x", [], lambda: ["second"]) == ["second"]


def test_nothing_is_made_where_it_cannot_be_kept(folder):
    folder.write_text("a file is in the folder's place")
    assert prepared.prepared("x", [], lambda: pytest.fail("made")) is None
    assert word_index.indexed(lambda: {"ann": 3})()["ann"] == 3


def test_an_index_has_its_lists_words_and_ranks_and_no_others(folder):
    ranks = lexicon._ranked("surnames") | {"núñez": 7, "new york": 8}
    index = word_index.indexed(lambda: ranks)()
    assert not isinstance(index, dict)
    assert {word: index[word] for word in ranks if word in index} == ranks
    parts = {part for word in ranks for part in (word[1:], word[:-1], word + "\t", "\udc80", "")}
    assert {part for part in parts if part in index} == parts & ranks.keys()


def gate_run(folder, text, before=""):
    code = f"""
import re, sys
import gate.cli, gate.prepared
gate.prepared.FOLDER = {str(folder)!r}
{before}
sys.argv = ["gate", "run"]
sys.exit(gate.cli.program())
"""
    env = {"HOME": str(folder.parent), "PATH": os.defpath}
    return subprocess.run([sys.executable, "-c", code], input=text, env=env, capture_output=True, text=True)


def test_runs_give_the_same_whether_they_prepare_reuse_or_cannot_keep(tmp_path):
    record = '{"quillonby@kestrel.io": 1, "last_name": "Quillonby", "note": "Ask Marisol Quintero"}\n'
    text = record * 200  # enough for a regex to be made of its keys
    (tmp_path / "file").touch()
    runs = [gate_run(tmp_path / name, text) for name in ("kept", "kept", "file")]
    hidden = '{"[PII:email]": 1, "last_name": "[PII:name]", "note": "Ask [PII:name]"}\n'
    assert [(run.returncode, run.stdout) for run in runs] == [(0, hidden * 200)] * 3
    kept = [file.read_bytes().lower() for file in (tmp_path / "kept").iterdir()]
    assert kept and not any(b"quillonby" in data for data in kept)


def test_a_later_run_compiles_next_to_no_regex(tmp_path):
    counting = """
parse = re._parser.parse
re._parser.parse = lambda *given: print("parsed", file=sys.stderr) or parse(*given)
"""
    text = "id,last_name\n1,Lee\n"
    first, later = (gate_run(tmp_path / "kept", text, counting).stderr.count("parsed") for _ in range(2))
    assert later < 10 < 100 < first
