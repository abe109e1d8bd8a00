import gzip
import io
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import advisor
from advisor.errors import DataError, UsageError
from tests.records.samples import (
    HANDS,
    OWN,
    ROUNDS,
    TWO_SHOES,
    Read,
    journal,
    read,
    workbook,
    write,
)

FORMATS = Path(__file__).parents[1] / "formats"

AS_SAVED = {
    "tabs": OWN.replace(",", "\t"),
    "semicolons": "sep=;\n" + OWN.replace(",", ";"),
    "bars": OWN.replace(",", "|"),
    "byte-order mark": OWN.encode("utf-8-sig"),
    "utf-16": OWN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": OWN.encode("utf-16-be"),
    "old line ends": OWN.replace("\n", "\r"),
    "titles": "Baccarat, table 4\nPlayer: me\n\n" + OWN,
    "stray spaces": OWN.replace(",", " , "),
    "trailing separators": OWN.replace("\n", ",,\n"),
    "comments": "# by hand\n" + OWN.replace("\n1,2", '\n// a "long" one, 1,2\n#1,9,9 K,K 8,P\n1,2'),
    "all quoted": '"' + OWN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "upper case": OWN.upper(),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_text_as_really_saved(name):
    found = read(AS_SAVED[name])
    assert (found.winners, found.hands, found.faults) == (TWO_SHOES, HANDS, [])


def test_a_workbook_gives_every_visible_sheet_of_rounds():
    book = workbook(
        Notes="Nothing here",
        May="\n\nMy shoes\n" + OWN + "2,4,,,oops",
        June="winner\nB",
        Tally="Banker,2\nPlayer,3\nTie,1",
        Old=OWN,
        hidden=["Old"],
    )
    found = Read(book)
    assert (found.winners, found.hands[:6]) == ("PPB TBP? B", HANDS)
    assert found.names == ["1", "2", "June"]
    assert (found.problems[0].file, found.problems[0].line) == ("book.xlsx [May]", 11)
    assert "'Notes', 'Tally', 'Old'" in found.notes
    assert Read(book, sheet="Old").winners == TWO_SHOES
    with pytest.raises(UsageError, match="no sheet 'Mai'"):
        Read(book, sheet="Mai")


def test_a_far_cell_is_refused_before_the_sheet_is_loaded():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "winner")
        sheet.write("XFD1048576", "B")
    with pytest.raises(DataError, match="reaches cell XFD1048576"):
        Read("far.xlsx")


def test_parquet_with_lists_structs_and_numbers():
    pl.DataFrame(
        {
            "shoe": [float(row[0]) for row in ROUNDS],
            "player": [{"cards": row[2], "total": row[4]} for row in ROUNDS],
            "banker": [[*row[3], None][:3] for row in ROUNDS],
            "blob": [b"\xff"] * 6,
            "nothing": [None] * 6,
        }
    ).write_parquet("shoes.parquet")
    found = Read("shoes.parquet")
    assert (found.winners, found.hands, found.names) == (TWO_SHOES, HANDS, ["1", "2"])


def test_folders_and_patterns_give_a_shoe_a_file_in_natural_order():
    Path("logs").mkdir()
    for name, text in {
        "10.txt": "TBP",
        "9.txt": "P\nP\nB",
        ".hidden.txt": "B",
        "a.png": "",
    }.items():
        write(text, f"logs/{name}")
    for names in (["logs"], ["logs/*.txt"], ["logs/9.txt", "logs"]):
        found = Read(*names)
        assert (found.winners, found.names) == (TWO_SHOES, ["9", "10"])


def test_the_same_id_in_two_files_is_two_shoes():
    assert Read(write(OWN, "a.csv"), write(OWN, "b.csv")).names == ["1", "2", "1 (2)", "2 (2)"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(OWN.encode())))
    assert Read("-").hands == HANDS


def test_a_journal():
    journal("burn 4", *"9KK8", "missed", *"2232K", "new", *"4542", "7", table="ez")
    found = Read("night.jsonl")
    assert (found.winners, found.hands) == ("PP P", [HANDS[0], HANDS[1], HANDS[5]])
    assert found.frame.select("number", "burn").rows() == [(1, "4"), (3, None), (1, None)]


@pytest.mark.parametrize("name", ["shoes-1.csv", "shoes-1.parquet"])
def test_files_written_by_version_1_still_open(name):
    found = Read(str(FORMATS / name))
    assert (found.winners, found.names, found.faults) == ("PPB TBP", ["1", "=night"], [])
    assert found.hands == ["9h Ks/Kd 8c", "2 3 0/2 2", "7 Q/A 3 5", "A 4 6/J 6 5", "/", "/"]
    assert found.frame["burn"].to_list() == ["4d", None, None, "K", None, None]
    assert found.frame["player_total"].to_list() == [None] * 4 + [1, None]
    assert found.frame["number"].to_list() == [1, 2, 3, 11, 12, 13]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        ("shoe,round,player,banker,winner\n", "no rounds found"),
        ("Dear diary,\nnothing happened today.\n", "no rounds found"),
        ("table_id,result\nt1,\nt2,\n", "no rounds found"),
        ("Banker,Player,Tie\n45,40,5\n38,31,9\n", "no rounds found"),
        ("shoe,banker_wins,player_wins,ties\n1,40,35,5\n2,30,41,9\n", "no rounds found"),
        ("Player 8,Banker 5\nPlayer 2,Banker 7\n", "no rounds found"),
        ("name,age\nAnn,31\nBob,45\n", "no rounds found"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(OWN.encode(), mtime=0), "compressed"),
        (b"PK\x03\x04" + b"x" * 50, "damaged"),
        (b"PAR1" + b"x" * 50, "damaged"),
        (OWN.encode("utf-16")[:-1], "cut short"),
        ("winner" + ",x" * 1000 + "\nB\n", "limit of 1,000 columns"),
        ("B200P200" * 20 + "\n" + ("B200P200" * 20 + "\n") * 4000, "limit of 30,000,000 rounds"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_holds_no_shoes_gets_a_message(baccarat, content, message):
    result = baccarat("check", write(content))
    assert (result.code, result.out) == (1, "")
    assert result.err.startswith("Error: shoes.txt: ")
    assert message in result.err


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("advisor.records.loading.MAX_FILE_BYTES", 100)
    with pytest.raises(DataError, match="over the limit"):
        read(OWN)


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.csv"],
        ["shoes.txt", "--codes", "0=nobody"],
        ["shoes.txt", "--burn", "maybe"],
        ["shoes.txt", "--encoding", "klingon"],
        ["shoes.txt", "--encoding", "hex"],
        ["shoes.txt", "--column", "winer=1"],
    ],
)
def test_wrong_usage_exits_2_and_names_its_cause(baccarat, arguments):
    write(OWN)
    result = baccarat("check", *arguments)
    assert result.code == 2
    assert arguments[:2][-1] in result.err


@pytest.mark.parametrize("corner", [(0, 0), (2, 1)])
def test_a_failed_formula_is_a_fault_as_it_is_in_the_same_csv(corner):
    cells = ["Result", "P", "#N/A", "B", "#REF!", "T", "#DIV/0!"]
    with xlsxwriter.Workbook("book.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Night")
        for at, cell in enumerate(cells):
            place = corner[0] + at, corner[1]
            sheet.write_formula(*place, "=1/0", None, cell) if "#" in cell else sheet.write(
                *place, cell
            )
    found, as_csv = Read("book.xlsx"), read("\n" * corner[0] + "\n".join(cells))
    assert (found.winners, found.faults) == ("P?B?T?", as_csv.faults)


def test_a_failed_formula_in_opendocument():
    hidden = ' office:string-value="" calcext:value-type="error"'
    rows = "".join(
        '<table:table-row><table:table-cell office:value-type="string"'
        f"{hidden if '#' in cell else ''}>"
        f"<text:p>{cell}</text:p></table:table-cell></table:table-row>"
        for cell in ("Result", "P", "#REF!", "B")
    )
    with zipfile.ZipFile("book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        book.writestr("content.xml", f'<table:table table:name="Night">{rows}</table:table>')
    assert Read("book.ods").winners == "P?B"


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["winner", "B", "P"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert Read("far.xlsx").winners == "BP"


def test_sqlite_is_read_in_the_order_stored_and_left_untouched():
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE users (name); INSERT INTO users VALUES ('me');
            CREATE TABLE "a ""b" (shoe_id, winner); CREATE INDEX i ON "a ""b" (winner, shoe_id);
            INSERT INTO "a ""b" VALUES (x'ff', 'P'), (x'ff', 'B'), (2, 'T'), (2, 'B');
            CREATE VIEW later AS SELECT * FROM "a ""b" NOT INDEXED WHERE shoe_id = 2;
            """
        )
        assert Read("log.db").winners == "PB TB"  # while its writer has it open
    before = Path("log.db").read_bytes()
    found = Read(".")
    assert (found.winners, found.names) == ("PB TB", ["ff", "2"])
    assert "'users', 'later'" in found.notes
    assert Read("log.db", sheet="later").winners == "TB"
    with pytest.raises(UsageError, match=r"no table 'latr'\. Did you mean 'later'"):
        Read("log.db", sheet="latr")
    assert Path("log.db").read_bytes() == before
    with pytest.raises(DataError, match="damaged"):
        read(Path("log.db").read_bytes()[:5000])


def test_a_view_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr("advisor.records.containers.typed_tables._MAX_VIEW_STEPS", 0)
    with closing(sqlite3.connect("log.db")) as database:
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
        database.execute(f"CREATE VIEW v AS {endless}")
    with pytest.raises(DataError, match="takes too long"):
        Read("log.db", sheet="v")


def test_reading_and_checking_in_pieces_changes_nothing(monkeypatch):
    text = advisor.simulate_shoes(3, seed=1).rounds.write_csv()
    first_shoe = "".join(
        line.replace("1,", "4,", 1) for line in text.splitlines(True) if line[:2] == "1,"
    )
    text += first_shoe + '"5",1,2 3,K 7,tie,Kh\n5,3,9 K,K 8,player,\n'
    whole = read(text)
    monkeypatch.setattr("advisor.records.containers.text._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("advisor.records.checks._ROUNDS_AT_ONCE", 50)
    pieces = read(text)
    kinds = ["duplicate", "drawing_rule", "winner_mismatch", "missing_round"]
    assert ([kind for kind, _ in pieces.faults], pieces.problems) == (kinds, whole.problems)
    assert pieces.shoes.rounds.equals(whole.shoes.rounds)
    assert pieces.checked.shown_before.tolist() == whole.checked.shown_before.tolist()


@pytest.mark.parametrize("content", [OWN, "BPPTB", [{"winner": "B"}]])
def test_a_file_too_large_for_the_memory_is_refused(monkeypatch, content):
    monkeypatch.setattr("advisor.records.limits._ALWAYS_FITS", 0)
    assert read(content).faults == []
    monkeypatch.setattr("advisor.records.limits._available_memory", lambda: 10)
    with pytest.raises(DataError, match="GB of memory"):
        read(content)


@pytest.mark.parametrize(
    ("encoding", "text", "winners"),
    [
        ("gbk", "结果\n庄\n闲\n和\n", "BPT"),
        ("gbk", "靴号,winner\n1,B\n1,P\n2,T\n", "BP T"),
        ("cp1252", "côté\nbanco\npunto\négalité", "BPT"),
        ("cp950", "結果,備註\n莊,恒\n閒,€5\n", "BP"),  # big5 has neither 恒 nor €
    ],
)
def test_an_older_encoding_is_asked_for_and_then_read(encoding, text, winners):
    with pytest.raises(UsageError, match=f"line 1 is not UTF-8.* --encoding, .*{encoding}"):
        read(text.encode(encoding))
    assert read(text.encode(encoding), encoding=encoding).winners == winners


def test_a_byte_order_mark_outranks_the_encoding_option():
    text = "结果\n庄\n闲\n"
    names = write(text.encode("gbk"), "a.csv"), write(text.encode("utf-16"), "b.csv")
    assert Read(*names, encoding="gbk").winners == "BP BP"


@pytest.mark.parametrize(
    "rows", ['1,"B\n2,P\n', '1,"B\n2,P\n3,"T"\n', '1,"B', '1,"B\n' + "2,P\n" * 40_000], ids=len
)
def test_a_stray_quote_is_refused(rows):
    with pytest.raises(DataError, match="a quote opens on line 3"):
        read("round,winner\n0,P\n" + rows)


def test_lines_are_counted_through_a_cell_that_spans_several():
    found = read('winner,remark\nB,"one\ntwo" \noops,\nP,\n')
    assert (found.winners, found.faults) == ("B?P", [("no_result", 4)])


@pytest.mark.parametrize(
    ("edit", "winners", "faults"),
    [
        ("2,4,,,oops\n", "PPB TBP?", [("no_result", 8)]),
        ("\n2,4\n", "PPB TBP?", [("no_result", 9)]),
        ("2,4,,,tie,banker\n", "PPB TBP?", [("no_result", 8)]),
        ("# the end\n\n", TWO_SHOES, []),
    ],
)
def test_our_own_csv_after_a_hand_edit(edit, winners, faults):
    found = read(OWN + edit)
    assert (found.winners, found.faults) == (winners, faults)


def test_a_newer_formula_error_spoils_only_its_own_cell():
    with xlsxwriter.Workbook("made.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["winner", "B", "", "P"])
        sheet.write_formula("A3", "=1/0", None, "#N/A")
    assert Read(edited_workbook("made.xlsx", b"#N/A", b"#SPILL!")).winners == "B?P"


def test_a_first_column_of_uncalculated_formulas_shifts_nothing():
    with xlsxwriter.Workbook("made.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B1", ["winner", "B", "P", "T"])
        sheet.write_column("A2", ["=ROW()"] * 3)
    found = Read(edited_workbook("made.xlsx", b"</f><v>0</v>", b"</f><v/>"))
    assert (found.winners, found.faults) == ("BPT", [])


def edited_workbook(name, old, new):
    with zipfile.ZipFile(name) as book, zipfile.ZipFile("edited.xlsx", "w") as copy:
        assert old in book.read("xl/worksheets/sheet1.xml")
        for member in book.namelist():
            copy.writestr(member, book.read(member).replace(old, new))
    return "edited.xlsx"


@pytest.fixture
def database():
    with closing(sqlite3.connect("log.db", isolation_level=None)) as connection:
        connection.executescript("CREATE TABLE t (winner); INSERT INTO t VALUES ('B'), ('P');")
        yield connection


@pytest.mark.parametrize("name", ["log.db", "."])
def test_reading_a_database_keeps_the_callers_locks(database, name):
    database.executescript("BEGIN IMMEDIATE; INSERT INTO t VALUES ('T');")
    assert Read(name).winners == "BP"
    rival = "import sqlite3; sqlite3.connect('log.db', timeout=0).execute('BEGIN IMMEDIATE')"
    tried = subprocess.run([sys.executable, "-S", "-c", rival], capture_output=True, check=False)
    assert b"database is locked" in tried.stderr


def test_uncommitted_rows_are_never_read(database, monkeypatch):
    monkeypatch.setattr("advisor.records.containers.typed_tables._SECONDS_TO_WAIT_FOR_A_LOCK", 0)
    # With a tiny cache, the rows reach the file before they are committed.
    database.executescript("PRAGMA cache_size = 1; BEGIN")
    database.executemany("INSERT INTO t VALUES (?)", ["T"] * 20_000)
    with pytest.raises(DataError, match=r"database is locked.* Try again when the program"):
        Read("log.db")
    for ending in ("", "-journal"):  # what a crash at this moment would leave
        shutil.copy(f"log.db{ending}", f"crashed.db{ending}")
    with pytest.raises(DataError, match="stopped in the middle"):
        Read("crashed.db")


def test_a_database_in_a_read_only_folder_or_a_pipe(database, monkeypatch):
    database.execute("PRAGMA journal_mode = WAL")
    database.close()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("log.db").read_bytes())))
    assert Read("-").winners == "BP"
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert (Read("log.db").winners, list(Path().iterdir())) == ("BP", [Path("log.db")])


@pytest.mark.parametrize(
    "option",
    [
        {"sheet": "x"},
        {"burn": "shown"},
        {"burn": 0},
        {"decimal": "comma"},
        {"first_hand": "banker"},
    ],
)
def test_an_option_without_effect_gets_a_note(option):
    (note,) = read(OWN, **option).checked.notes
    assert note.startswith(f"--{next(iter(option)).replace('_', '-')} had no effect")


def test_an_option_that_serves_one_of_the_files_gets_no_note():
    stream = write("9 K K 8 2 2 3 2 K", "stream.txt")
    found = Read(write(OWN), stream, workbook(May=OWN), sheet="May", burn="none")
    assert found.checked.notes == []
