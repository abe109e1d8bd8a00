"""No output replaces a journal, and a command says when it replaces anything else."""

import errno
import os
from pathlib import Path

import pytest

from advisor import UsageError, load_table
from advisor.files import atomic_path, read_text
from advisor.live.journals import JournalWriter

JOURNAL = (Path(__file__).parent / "formats" / "journal-1.jsonl").read_bytes()
HEADER, _, ENTRIES = JOURNAL.partition(b"\n")
SHOES = Path(__file__).parent / "formats" / "shoes-1.csv"
OUTPUTS = {
    "simulate": ("night.csv", ["simulate", "--shoes", 1, "-o"]),
    "convert": ("night.parquet", ["convert", SHOES, "-o"]),
    "ledger": ("night.csv", ["backtest", SHOES, "--strategy", "flat", "--no-report", "--ledger"]),
    "page": ("night.html", ["shoe", SHOES, "--report"]),
}


def write(path, text="new"):
    with atomic_path(path) as draft:
        draft.write_text(text)


@pytest.mark.parametrize(("name", "words"), OUTPUTS.values(), ids=OUTPUTS)
def test_every_output_spares_a_journal_and_mentions_another_file(baccarat, tmp_path, name, words):
    (path := tmp_path / name).write_bytes(JOURNAL)
    refused = baccarat(*words, name)
    assert refused.code == 2
    assert f"{name} is a journal" in refused.err
    assert path.read_bytes() == JOURNAL
    path.unlink()
    assert "replaced" not in baccarat(*words, name).err.lower()
    again = baccarat(*words, name)
    assert again.code == 0
    if name.endswith(".html"):
        assert again.err == f"Report: {name} (replaced). More figures: --details.\n"
    else:
        assert f"Replaced the earlier {name}." in again.err
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "saved",
    [
        HEADER,
        JOURNAL.replace(b'"version": 1', b'"version": 99'),
        JOURNAL.decode().encode("utf-16"),
        JOURNAL.decode().encode("utf-8-sig"),
        b"\r\n" + JOURNAL.replace(b": ", b":"),
        b'{"table": {"notes": "' + b"x" * 5000 + b'"},\n "format" : "baccarat-advisor journal"}',
        ENTRIES,
    ],
    ids=["no entries", "later", "utf-16", "bom", "compact", "reordered", "header lost"],
)
def test_a_journal_is_known_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "out.csv").write_bytes(saved)
    with pytest.raises(UsageError, match="is a journal"):
        write(path)
    assert path.read_bytes() == saved


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_to_a_journal_is_spared(tmp_path):
    (tmp_path / "journal").write_bytes(JOURNAL)
    (tmp_path / "out.csv").symlink_to("journal")
    with pytest.raises(UsageError, match="is a journal"):
        write(tmp_path / "out.csv")


@pytest.mark.parametrize("begun", [False, True])
def test_a_journal_opened_while_the_output_is_written_is_spared(tmp_path, begun):
    path = tmp_path / "out.csv"
    with pytest.raises(UsageError, match="is a journal"), atomic_path(path) as draft:
        draft.write_text("new")
        journal = JournalWriter(path)
        if begun:
            journal.begin(load_table("standard"))
        before = path.read_bytes()
    assert path.read_bytes() == before
    assert not draft.exists()
    journal.close()


@pytest.mark.parametrize("has_links", [True, False])
def test_the_library_replaces_other_files_in_silence(tmp_path, monkeypatch, capfd, has_links):
    def no_links(*names):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not has_links:
        monkeypatch.setattr(os, "link", no_links)
    write(path := tmp_path / "out.csv", "about the baccarat-advisor journal")
    path.chmod(0o600)
    mode = path.stat().st_mode
    write(path)
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)
    assert list(tmp_path.iterdir()) == [path]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_hand_typed_file_is_read_as_any_editor_saves_it(tmp_path, encoding):
    (path := tmp_path / "table.toml").write_bytes('name = "é"\r\ndecks = 6\r'.encode(encoding))
    assert read_text(path) == 'name = "é"\ndecks = 6\n'
