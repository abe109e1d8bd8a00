import errno
import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from advisor import DataError, Shoe, UsageError, load_table
from advisor.game.entries import WITH_ARGUMENT, WITHOUT_ARGUMENT
from advisor.live.journals import JournalWriteError, JournalWriter, check_same_table
from advisor.live.session import scorekeeper
from advisor.records.journal import latest_journal_path, replay
from advisor.tables.load import built_in_names

SAMPLE = Path(__file__).parents[1] / "formats" / "journal-1.jsonl"
TABLE = load_table()


def keeper_of(journal):
    return scorekeeper(TABLE, journal, "dealing order", {})


def entered(path, *items):
    with closing(JournalWriter(path)) as journal:
        keeper = keeper_of(journal)
        keeper.enter(*items)
        return keeper.position


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shoe.jsonl"


def test_the_first_format_still_opens():
    raw = SAMPLE.read_bytes()
    position = replay(raw, "sample").tracker.position
    assert (position.table.decks, position.table.bets["tie"].payout_text) == (6, "9:1")
    rounds = [(r.shoe, r.number, r.winner) for r in position.all_rounds]
    assert rounds[:2] == [(0, 1, "tie"), (0, 3, "player")]
    assert rounds[2:] == [(1, 5, "banker"), (1, 6, "player"), (1, 7, "tie")]
    assert list(map(str, position.all_rounds[0].hands.dealt)) == ["9", "Kh", "K", "9"]
    assert position.shoe == Shoe(6).without("9 K 8 Q " * 2 + "9 K 9 Q " * 2 + "4d")
    assert position.number == 10


@pytest.mark.parametrize("name", built_in_names())
def test_the_table_comes_back_as_it_was(path, name):
    table = load_table(name)
    with closing(JournalWriter(path)) as journal:
        journal.begin(table)
    with closing(JournalWriter(path)) as journal:
        check_same_table(path, journal.found, table)


def test_a_file_torn_anywhere_keeps_its_whole_entries_and_goes_on(path):
    entered(path, "9", "K")
    whole = path.read_bytes()
    header, first, second = (at for at, byte in enumerate(whole) if byte == ord("\n"))
    for size in (0, 5, 60, header, header + 1, header + 9, first, first + 1, second - 1, second):
        path.write_bytes(whole[:size])
        kept = "9 " * (size >= first) + "K " * (size >= second)
        assert entered(path, "2").shoe == Shoe(8).without(kept + "2")
        assert entered(path).shoe == Shoe(8).without(kept + "2")


def ending_in_returns(raw):
    header, _, rest = raw.partition(b"\n")
    return header + b"\n" + rest.replace(b"\n", b"\r")


@pytest.mark.parametrize(
    "damage", [lambda raw: raw[:-9], ending_in_returns, lambda raw: raw.replace(b"\n", b"\r")]
)
def test_what_is_cut_off_is_kept_beside_the_journal(path, live, damage):
    entered(path, *"9KK82")
    damaged = damage(path.read_bytes())
    for name in ("shoe-torn.txt", "shoe-torn-2.txt"):
        path.write_bytes(damaged)
        assert f"It is kept in {path.with_name(name)}." in live("7", "--record", path).err
        whole, _, torn = damaged.rpartition(b"\n")
        assert path.with_name(name).read_bytes() == torn
        assert path.read_bytes().startswith(whole)
    assert "torn" not in live("7", "--record", path).err


def test_a_torn_line_that_cannot_be_kept_is_not_cut_off(path, live, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    entered(path, "9", "K")
    path.write_bytes(damaged := path.read_bytes()[:-9])
    monkeypatch.setattr(os, "fsync", full)
    assert "cannot be kept" in live("7", "--record", path).err
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("command", [["check"], ["audit", "--no-report"]])
@pytest.mark.parametrize("damage", [lambda raw: raw[:-9], ending_in_returns])
def test_readers_mention_a_torn_line(path, baccarat, command, damage):
    entered(path, "bet player 5", *"9KK82")
    path.write_bytes(damage(path.read_bytes()))
    said = baccarat(*command, path)
    assert "last line is torn" in " ".join((said.out + said.err).split())


def test_a_torn_line_is_a_warning_at_its_journals_last_round(path, live, baccarat):
    live("9 K K 8 new 7 7 K K 9 K K 8 2", "--record", path)
    live("9 K K 8", "--record", "whole.jsonl")
    path.write_bytes(path.read_bytes()[:-9])
    (found,) = baccarat("check", path, "whole.jsonl", "--json").json["problems"]
    assert (found["kind"], found["severity"], found["round"]) == ("torn_line", "warning", 2)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda raw: raw.replace(b'"9"', b'"X"'), "line 2: 'X' is not a card"),
        (lambda raw: raw.replace(b'"9",', b'"9'), "line 2: Not a journal entry"),
        (lambda raw: raw.replace(b'"version": 2', b'"version": 4'), "later version"),
        (lambda raw: raw.replace(b'"lines"', b'"lanes"'), "line 1: bets.banker.lanes"),
        (lambda raw: b"my notes", "not the header"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_as_it_is(path, spoil, reason):
    entered(path, "9", "K")
    path.write_bytes(spoilt := spoil(path.read_bytes()))
    with pytest.raises(DataError, match=reason):
        JournalWriter(path)
    assert path.read_bytes() == spoilt


def test_a_second_process_is_refused_until_the_first_is_done(path, baccarat_process):
    with closing(JournalWriter(path)) as journal:
        journal.begin(TABLE)
        second = baccarat_process("live", "--record", path, input="9")
        assert (second.code, "in use" in second.err) == (2, True)
    assert entered(path, "K").shoe == Shoe(8).without("K")
    assert latest_journal_path() == path.resolve()


def test_an_entry_that_the_disk_refuses_is_not_taken(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(JournalWriter(path)) as journal:
        keeper = keeper_of(journal)
        keeper.enter("9")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            with pytest.raises(JournalWriteError, match=r"NOT SAVED.*No space"):
                keeper.enter("K")
        assert keeper.position.shoe.unseen == 415
        keeper.enter("2")
    assert entered(path).shoe == Shoe(8).without("9 2")


def test_a_place_that_cannot_hold_a_journal_is_refused(tmp_path):
    for place, reason in ((tmp_path, "folder or a device"), (tmp_path / "a" / "b", "no folder")):
        with pytest.raises(UsageError, match=reason):
            JournalWriter(place)


def test_an_unused_automatic_journal_leaves_nothing_behind(path):
    with closing(JournalWriter(path, keep_empty=False)) as journal:
        journal.begin(TABLE)
    assert not path.exists()


def test_the_samples_hold_every_item_that_is_written():
    written = b"".join(sample.read_bytes() for sample in SAMPLE.parent.glob("journal-*"))
    words = {*WITHOUT_ARGUMENT, *WITH_ARGUMENT} - {"show", "take"}  # `take` is written as stakes
    assert [word for word in words if f'"{word}'.encode() not in written] == []


def test_the_third_format_opens():
    found = replay((SAMPLE.parent / "journal-3.jsonl").read_bytes(), "sample")
    position = found.tracker.position
    assert (found.version, position.table.reshuffles, position.table.both_sides) == (3, True, False)
    assert (position.restarted_at, position.shoe) == (3, Shoe(8))
    assert position.own_stakes() == ({"banker": [10_00, 20_00, 10_00]}, 0)


@pytest.mark.parametrize(
    ("items", "options", "versions"),
    [("take", [], [2]), ("restart", [], [2, 3]), ("9", ["--shuffle", "round"], [3])],
)
def test_a_journal_claims_the_oldest_version_that_can_read_it(path, live, items, options, versions):
    live(items, "--record", path, "--strategy", "flat", *options)
    lines = map(json.loads, path.read_text().splitlines())
    assert [line["version"] for line in lines if "version" in line] == versions


def test_the_second_format_opens():
    raw = (SAMPLE.parent / "journal-2.jsonl").read_bytes()
    found = replay(raw, "sample")
    assert found.settings == {"strategy": "martingale:bet=follow", "unit": "25"}
    position = found.tracker.position
    rounds = [(r.shoe, r.number, r.winner[0]) for r in position.all_rounds]
    assert rounds[:3] == [(0, 1, "b"), (0, 2, "b"), (0, 3, "t")]
    assert rounds[3:] == [(1, number, winner) for number, winner in enumerate("btppb", 1)]
    assert "".join(map(str, position.all_rounds[0].hands.dealt)) == "28T82"
    assert position.own_stakes() == (
        {
            "banker": [25_00, 25_00, 0, 0, 0, 0, 0, 0],
            "player": [0, 0, 0, 0, 0, 0, 10_50, 21_00],
            "tie": [0, 0, 5_00, 0, 0, 0, 0, 0],
        },
        1,
    )


def test_the_old_fix_still_replaces_the_whole_round(path):
    header = SAMPLE.read_bytes().splitlines()[0].decode()
    items = [*"2T82JKQ4A88297", "fix 1=2-8-T-8-2"]
    path.write_text("\n".join([header, *(json.dumps({"entry": item}) for item in items)]))
    assert entered(path).shoe == Shoe(6).without(" ".join("28T82Q4A88297"))


def test_the_first_format_is_continued_and_marked_only_once_it_has_to_be(path):
    path.write_bytes(old := SAMPLE.read_bytes())
    entered(path, "K", "fix 10.1=9")
    assert replay(path.read_bytes(), "").version == 1
    position = entered(path, "insert 10.3=K", "8", "bet tie 5")
    found = replay(path.read_bytes(), "")
    assert (found.version, path.read_bytes().startswith(old)) == (2, True)
    assert found.tracker.position.all_rounds == position.all_rounds
    assert (len(position.all_rounds), position.coming_stakes) == (6, {"tie": 5_00})


def test_a_faulty_entry_is_named_by_its_line_after_undos(path):
    entered(path, "9", "undo", "Kh", "2", "3", "new", "K")
    path.write_bytes(path.read_bytes().replace(b'"3"', b'"undo"').replace(b'"new"', b'"burn 2"'))
    with pytest.raises(DataError, match="line 7: The burn comes once"):
        JournalWriter(path)


def replace_by_notes(path):
    path.with_suffix(".new").write_text("my notes")
    path.with_suffix(".new").replace(path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody remove an open file")
@pytest.mark.parametrize(
    ("mishap", "name", "left"),
    [
        (Path.unlink, "shoe.jsonl", None),
        (lambda path: path.rename(path.with_name("moved")), "shoe.jsonl", None),
        (lambda path: shutil.rmtree(path.parent), "-recovered.jsonl", None),
        (replace_by_notes, "shoe-recovered.jsonl", "my notes"),
        (lambda path: path.write_text("my notes"), "shoe-recovered.jsonl", "my notes"),
    ],
)
@pytest.mark.parametrize("later", [["8"], []])
def test_a_file_that_is_gone_or_replaced_is_written_again(path, mishap, name, left, later):
    with closing(JournalWriter(path)) as journal:
        keeper = keeper_of(journal)
        keeper.enter("9", "K", "K")
        mishap(path)
        keeper.enter(*later)
    assert f"saved again in {journal.path}" in journal.take_warning()
    assert latest_journal_path().name.endswith(name)
    assert entered(latest_journal_path()).shoe == Shoe(8).without(["9", "K", "K", *later])
    assert left is None or path.read_text() == left


def test_a_file_that_is_only_touched_is_kept(path):
    with closing(JournalWriter(path)) as journal:
        keeper = keeper_of(journal)
        os.utime(path, (1, 1))
        keeper.enter("9")
    assert (journal.path, journal.take_warning()) == (path, None)


@pytest.mark.parametrize("is_offered", [True, False])
def test_macos_is_asked_to_flush_the_drive(path, monkeypatch, is_offered):
    calls = []

    def control(_, request):
        calls.append(request)
        if not is_offered:
            raise OSError(errno.ENOTSUP, "Operation not supported")

    with closing(JournalWriter(path)) as journal:
        keeper = keeper_of(journal)
        keeper.enter("9")
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=control, F_FULLFSYNC="full"))
            patch.setattr(sys, "platform", "darwin")
            patch.setattr(os, "fsync", lambda _: calls.append("plain"))
            keeper.enter("K")
    assert calls == (["full"] if is_offered else ["full", "plain"])
