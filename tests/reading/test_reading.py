import csv
import gzip
import io
import json
import unicodedata
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from firstcheck_index.data.packing import checksum
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells.dates import parse_dates
from firstcheck_index.reading.reader import read_events
from tests.harness import events_of, to_frame

HEADER = ["investor", "company", "tags", "date", "stage", "region"]
ROWS = [
    ["Alder Capital", "Bolt Bakery", "food|retail", "2021-03-25", "seed", "Northport"],
    ["Birch, Oak & Partners", "Bolt Bakery", "food|retail", "2021-03-25", "seed", "Northport"],
    ["Alder Capital", "Café Müller", "food|VR/AR", "2022-11-02", "series-a", "Eastmere"],
    ["Cedar Fund", "Café Müller", "food|VR/AR", "2022-11-02", "series-a", "Eastmere"],
    ["Cedar Fund", "Dune Robotics", "robotics", "2023-01-14", "seed", "Northport"],
]
CLEAN = checksum(events_of(ROWS))


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def column(reading, name):
    return sorted(to_frame(reading.events)[name].to_list())


def dated(spell):
    return text([HEADER, *([*r[:3], spell(date.fromisoformat(r[3])), *r[4:]] for r in ROWS)])


def workbook():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Exported for the board")
        sheet = book.add_worksheet("Deals")
        sheet.write(1, 1, "Deals so far")
        sheet.write_row(3, 1, HEADER)
        for at, row in enumerate(ROWS):
            sheet.write_row(4 + at, 1, [*row[:3], date.fromisoformat(row[3]), *row[4:]])
    return out.getvalue()


def parquet():
    out = io.BytesIO()
    to_frame(events_of(ROWS)).write_parquet(out)
    return out.getvalue()


def unix(day):
    return int(datetime(day.year, day.month, day.day, 9, tzinfo=UTC).timestamp())


PLAIN = text([HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) | {"tags": row[2].split("|")} for row in ROWS]
NESTED = [
    r | {"company": {"name": r["company"]}, "investor": [{"name": r["investor"]}]} for r in RECORDS
]
VARIANTS = {
    "semicolons": text([HEADER, *ROWS], delimiter=";"),
    "tabs": text([HEADER, *ROWS], delimiter="\t"),
    "pipes": text([HEADER, *ROWS], delimiter="|"),
    "bare CR": text([HEADER, *ROWS], lineterminator="\r"),
    "all quoted": text([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "space after commas": "\n".join(", ".join(f'"{c}"' for c in row) for row in [HEADER, *ROWS]),
    "BOM": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "gzip": gzip.compress(PLAIN.encode()),
    "title": "Deals, by investor\n\n" + PLAIN,
    "empty rows": text([HEADER, [], *ROWS[:2], [""] * 6, *ROWS[2:], []]),
    "reversed and repeated": text([HEADER, *ROWS[::-1], ROWS[0]]),
    "spellings": text(
        [HEADER, *ROWS, ["ＡＬＤＥＲ  capital ", "bolt bakery", "FOOD.", *ROWS[0][3:]]]
    ),
    "stray quote": text([[*HEADER, "remark"], *ROWS]).replace("Eastmere", 'Eastmere,5" disks', 1),
    "other headers": text(
        [["Investor Name", "Startup", "Industries", "Announced Date", "Round", "HQ"], *ROWS]
    ),
    "loose headers": text([["Top 5 Investors", *HEADER[1:3], "Date Raised", *HEADER[4:]], *ROWS]),
    "Chinese headers": text([["投资方", "公司名称", "行业", "融资时间", "轮次", "地区"], *ROWS]),
    "stage spellings": PLAIN.replace("series-a", "A轮").replace("seed", "Seed Round"),
    "locations": PLAIN.replace("Eastmere", '"Eastmere, Europe"'),
    "printed lists": text([HEADER, *([*r[:2], str(r[2].split("|")), *r[3:]] for r in ROWS)]),
    "day first": dated(lambda day: f"{day:%d/%m/%Y}"),
    "month first": dated(lambda day: f"{day.month}/{day.day}/{day:%y}"),
    "month names": dated(lambda day: f"{day:%b %d, %Y}"),
    "Chinese dates": dated(lambda day: f"{day.year}年{day.month}月{day.day}日"),
    "timestamps": dated(lambda day: f"{day}T23:30:00.000-08:00"),
    "Unix seconds": dated(unix),
    "Unix milliseconds": dated(lambda day: unix(day) * 1000),
    "Excel serials": dated(lambda day: (day - date(1899, 12, 30)).days),
    "three date columns": dated(lambda day: f"{day:%b~%d~%Y}")
    .replace("~", ",")
    .replace("date", "Month,Day,Year"),
    "workbook": workbook(),
    "Parquet": parquet(),
    "JSON": json.dumps(RECORDS, indent=1),
    "JSON under a key": json.dumps({"count": 5, "data": {"raises": NESTED}}),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_resaved_table_gives_the_same_events(read, variant):
    reading = read(VARIANTS[variant])
    assert to_frame(reading.events).rows() == to_frame(events_of(ROWS)).rows()
    assert not reading.skipped


def test_frames_give_the_same_events():
    frame = to_frame(events_of(ROWS))
    assert checksum(read_events([frame]).events) == CLEAN
    assert checksum(read_events([pd.DataFrame(frame.to_dicts())]).events) == CLEAN


def test_a_deal_in_two_files_is_one_event(read):
    undated = text([HEADER[:2], ROWS[0][:2]])
    reading = read(text([HEADER, *ROWS[:3]]), json.dumps(RECORDS[2:]), undated)
    assert checksum(reading.events) == CLEAN


def test_gbk(read):
    rows = "".join(f"青松资本,第{n}家测试科技公司,企业服务,2020-01-02\n" for n in range(9))
    reading = read(f"投资方,公司,行业,日期\n{rows}".encode("gbk"))
    assert reading.events.investors.names == ["青松资本"]


def test_the_encoding_can_be_overridden(read):
    reading = read("investor,company\nGrün Fonds,A\n".encode("mac_roman"), encoding="mac_roman")
    assert reading.events.investors.names == ["Grün Fonds"]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Alder, Vega Direct, LLC, Birch", ["Alder", "Birch", "Vega Direct, LLC"]),
        ("Alder, Vega Co., Ltd.", ["Alder", "Vega Co., Ltd."]),
        ("Vega (Oslo, Bergen), Alder", ["Alder", "Vega (Oslo, Bergen)"]),
        ("Alder, VGF | Vega Fonds", ["Alder", "VGF | Vega Fonds"]),
        ("Vega, Alder and Birch", ["Alder", "Birch", "Vega"]),
        ("Alder, Hale & Dunn Capital", ["Alder", "Hale & Dunn Capital"]),
        ("Alder, Birch & 3 others", ["Alder", "Birch"]),
        ("Alder, Undisclosed Investors, N/A, 未透露, Group of Angel Investors", ["Alder"]),
        ("Alder, Mina Toll (Private Investor)", ["Alder", "Mina Toll"]),
        ("Alder，青松资本、Birch", ["Alder", "Birch", "青松资本"]),
        ("青松资本领投，Alder跟投", ["Alder", "青松资本"]),
        (r"Alder,\\xc2\\xa0Birch", ["Alder", "Birch"]),
    ],
)
def test_lists_of_investors(read, cell, names):
    reading = read(text([["company", "investors"], ["A", cell], ["B", "Alder, Birch"]]))
    assert sorted(to_frame(reading.events).filter(company="A")["investor"]) == names


def test_a_short_table_keeps_its_names_whole(read):
    reading = read('investor,company,tags\n"Hale, Dunn & Partners",A,VR/AR\nAlder,B,VR\n')
    assert column(reading, "investor") == ["Alder", "Hale, Dunn & Partners"]
    assert reading.events.tags.names == ["VR", "VR/AR"]


def test_a_day_is_not_taken_for_an_unknown_month():
    cells = pl.Series(["5 März 2020", "5/2020"])
    assert parse_dates(cells, None, "date", "here").to_list() == [None, date(2020, 5, 1)]


def test_a_lead_adds_to_the_others_once(read):
    reading = read('company,investors,lead investor\nA,"Alder, Birch",alder\nB,Alder,Cedar\n')
    assert column(reading, "investor") == ["Alder", "Alder", "Birch", "Cedar"]


def test_numbered_columns_add_up(read):
    reading = read("company,Investor 1,Investor 2,Tag 1,Tag 2\nA,Alder,Birch,food,retail\n")
    assert column(reading, "investor") == ["Alder", "Birch"]
    assert reading.events.tags.names == ["food", "retail"]


def test_the_separator_can_be_overridden(read):
    content = 'investor,company,tags\n"Toll, Mina",A,food/retail\n'
    reading = read(content, separators={"investor": "none", "tags": "/"})
    assert to_frame(reading.events).row(0)[:3] == ("Toll, Mina", "A", ["food", "retail"])


def test_placeholders_and_descriptions_are_no_tags(read):
    prose = "We are building the very best way to bake bread at home"
    reading = read(f"investor,company,tags\nA,B,food|Other|nan|未透露\nA,C,{prose}\n")
    assert reading.events.tags.names == ["food"]


def test_ids_decide_identity(read):
    reading = read(
        "investor,investor_permalink,company,company_id\n"
        "Alder,/org/alder,Bolt,1\nAlder,/org/alder,Bolt,2\nAlder Cap,/org/alder,Dune,3\n"
        "Alder,/person/alder,Bolt,1\n"
    )
    assert reading.events.companies.names == ["Bolt", "Bolt", "Dune"]
    assert reading.events.investors.names == ["Alder", "Alder"]


def test_ids_that_mean_other_things_in_another_file_are_refused(read):
    head = "investor,company,company_id\n"
    with pytest.raises(BadInput, match="--column company_id="):
        read(head + "A,Bolt,1\nA,Dune,2\n", head + "A,Fern,1\nA,Gale,2\n")


def test_a_companies_file_adds_traits_by_id_or_name(read, tmp_path):
    companies = tmp_path / "companies.csv"
    companies.write_text(
        "id,name,industry,city\n1,Bolt,food,Ely\n2,Bolt,games,Rye\n3,Dune,ai,Ely\n"
    )
    reading = read("investor,company,company_id\nA,,2\nA,DUNE,\nA,Fern,\n", companies=companies)
    assert to_frame(reading.events).select("company", "tags", "region").rows() == [
        ("Bolt", ["games"], "Rye"),
        ("DUNE", ["ai"], "Ely"),
        ("Fern", [], None),
    ]
    assert "1 deals have no company" in reading.notes[0]


def test_skipped_rows_are_counted_with_their_lines(read):
    good = "Alder,Bolt,2021-01-01\n" * 5
    reading = read(
        f'Deals\ninvestor,company,date\nAlder,"Two\nLines",2021-01-01\n\n,Bolt,2021-01-01\n{good}'
        "Undisclosed,Bolt,2021-01-01\nAlder,,2021-01-01\nAlder,Bolt,2201-01-01\n"
        "Alder,Bolt,Inc,2021-01-01\ninvestor,company,date\n"
    )
    assert {skipped.reason: skipped.examples[0][0] for skipped in reading.skipped} == {
        "no investor": 6,
        "investor not disclosed": 12,
        "no company": 13,
        "unreadable date": 14,
        "more cells than the header": 15,
        "repeated header": 16,
    }
    assert reading.rows == 12


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (bytes(range(256)) * 40, "is a binary file"),
        ("investor,company,date\n", "has a header but no rows"),
        ("investor,company\n,\n", "has a header but no rows"),
        ("company,Lead Backers,date\nA,B,2020\n", "no investor column .*'Lead Backers'.*--column"),
        ("investor,Investor Name,company\nA,B,C\n", "'investor' and 'Investor Name' fit.*--column"),
        ("investor,company,date\nA,B,01/02/2021\n", "2021-02-01 or 2021-01-02.*--date-order"),
        ("investor,company,date\nA,B,13/02/2021\nA,C,02/13/2021\n", "different orders"),
        ("investor,company\nA,\nB,N/A\nC,D\n", "2 of 3 rows would be skipped"),
        ('investor,company\nA,B\nC,"D\nE,F\nG,H\n', "line 3: a quotation mark"),
        ('[{"investor": "A", ', "is malformed.*line 1"),
        (gzip.compress(PLAIN.encode())[:40], "cannot read"),
        (b"PK\x03\x04 not a workbook", "is malformed"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_one_line_with_the_cause(read, content, message):
    with pytest.raises(BadInput, match=message) as error:
        read(content)
    assert "\n" not in str(error.value)


def test_flags_settle_what_is_ambiguous(read):
    content = "company,Lead Backers,date\nA,B,01/02/2021\n"
    reading = read(content, columns={"investor": "lead backers"}, date_order="mdy")
    assert column(reading, "date") == [date(2021, 1, 2)]
    with pytest.raises(BadInput, match="no column is called 'Sectr'"):
        read(PLAIN, columns={"tags": "Sectr"})


def test_a_header_can_settle_the_date_order(read):
    assert column(read("investor,company,Date (dd/mm/yyyy)\nA,B,01/02/2021\n"), "date") == [
        date(2021, 2, 1)
    ]


@given(
    st.lists(st.dates(date(1980, 1, 1), date(2025, 12, 31)), max_size=8),
    st.sampled_from(["%F", "%d.%m.%Y", "%m/%d/%Y", "%d-%b-%y", "%A, %B %d, %Y", "%Y%m%d", "%F %T"]),
)
def test_dates_survive_any_spelling(days, spelling):
    days = [date(1999, 12, 25), *days]
    cells = pl.Series([day.strftime(spelling) for day in days])
    assert parse_dates(cells, None, "date", "here").to_list() == days


def test_an_own_attribute_is_split_however_few_cells_are_lists(read):
    rows = "".join(f"A,C{at},W24\n" for at in range(60)) + 'A,D,S24; S25\nA,E,"Ely, 2020/21|X"\n'
    events = read("investor,company,batch\n" + rows, columns={"attribute.batch": "batch"}).events
    assert events.attributes["batch"].values.names == ["Ely, 2020/21", "S24", "S25", "W24", "X"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Société Émeraude", "cp1252"),
        ("青松资本", "gbk"),
        ("カエデキャピタル", "cp932"),
        ("Фонд Ольха", "cp1251"),
    ],
)
def test_foreign_names_may_come_late(read, name, encoding):
    early = "".join(f"Alder Peak,Company {number}\n" for number in range(5_000))
    reading = read(f"investor,company\n{early}{name},Bolt\n{name},Dune\n".encode(encoding))
    assert name in reading.events.investors.names
