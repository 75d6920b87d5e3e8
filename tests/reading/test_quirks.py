"""Small files, each after a real export that is easy to misread, and variations of them."""

import json
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pandas as pd
import pytest

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import read_events
from tests.harness import to_frame

QUIRKS = Path(__file__).parent / "quirks"
TWO = {"Alder Peak", "Brill Fund"}
THREE = {*TWO, "Cove Nine"}
FOUR = {*THREE, "Dunmore VC"}
JAN, FEB, MAR = date(2022, 1, 10), date(2022, 2, 11), date(2022, 3, 12)

# The number of events, and all the values of some of their columns.
READINGS = {
    "lead-flag.csv": (4, {"investor": FOUR}),
    "plus-lists.csv": (11, {"investor": FOUR}),
    "mixed-separators.csv": (8, {"investor": THREE}),
    "participating.csv": (8, {"investor": FOUR, "stage": {"seed", "series-a"}}),
    "crowds.csv": (2, {"investor": TWO}),
    "surname-first.csv": (42, {}),
    "founding-date.csv": (2, {"date": {JAN, FEB}}),
    "compact-times.csv": (2, {"date": {date(2020, 1, 5), date(2020, 2, 11)}}),
    "two-dates.csv": (3, {"date": {JAN, FEB, MAR}}),
    "round-code.csv": (2, {"stage": {"series-a", "series-c+"}}),
    "three-places.csv": (
        2,
        {"region": {"Austin, Texas, United States", "Denver, Colorado, United States"}},
    ),
    "no-state.csv": (2, {"region": {"Durban, South Africa", "Pretoria, South Africa"}}),
    "mostly-undisclosed.csv": (2, {"investor": TWO}),
    "continuation-rows.csv": (5, {"company": {"甲云", "乙行"}}),
    "pitchbook.csv": (
        5,
        {"investor": {"Alder Peak", "Brill Corp"}, "stage": {"venture", "acquisition"}},
    ),
    "dealroom.csv": (5, {"investor": FOUR}),
    "cb-insights.csv": (3, {"stage": {"seed", "series-b"}}),
    "keyed-by-company.json": (4, {"company": {"Zorbly", "Quenta", "Mivo"}}),
    "prose-cells.csv": (3, {"investor": THREE}),
    "tiny-amount.csv": (20, {}),
    "french-amounts.csv": (
        3,
        {"amount": {"2500000 EUR", "12000000 EUR", "800000 EUR"}, "stage": {"seed", "series-a"}},
    ),
    "mil-thousand.csv": (3, {"amount": {"500000 BRL", "800000 BRL", "5000000 BRL"}}),
    "japanese.csv": (
        4,
        {
            "amount": {"50000000 JPY", "500000000 JPY", "150000000 JPY"},
            "stage": {"seed", "series-a"},
        },
    ),
    "ranges.csv": (4, {"amount": {"25000000 CNY", "1750000 USD", None, "150000 CNY"}}),
    "thousands-header.csv": (2, {"amount": {"7500000 USD", "12000000 USD"}}),
    "header-currency.csv": (2, {"amount": {"130000000 KES", "260000000 KES"}}),
    "yen-sign.csv": (2, {"amount": {"100000000 JPY", "300000000 JPY"}}),
    "range-ends.csv": (4, {"investor": TWO}),
    "one-lead-mark.csv": (5, {"investor": {*TWO, "Corvo Capital"}}),
    "new-and-existing.csv": (4, {"investor": {*TWO, "Corvo Capital", "Elm Fund"}}),
    "legal-forms.csv": (
        6,
        {
            "investor": {
                *("Alder Capital, S.L.", "Brill Fund", "Corvo Inversiones, S.L."),
                *("Elm Capital, S.A. de C.V.", "Fenn Partners, S.L.", "Gale Ventures, Pte. Ltd."),
            }
        },
    ),
    "apostrophes.csv": (3, {"investor": {"Marn's Seed Fund", "Brill Fund"}}),
    "accents.csv": (
        3,
        {"investor": {"Fonds Emeraude", "Brill Fund"}, "tag": {"Energy", "Mobility"}},
    ),
    "notion-links.csv": (3, {"investor": TWO}),
    "excel-equals.csv": (2, {"investor": TWO, "date": {JAN, FEB}, "tag": {"Health"}}),
    "day-zero.csv": (3, {"date": {date(2014, 6, 1), date(2014, 7, 15), date(2014, 8, 16)}}),
    "type-exit.csv": (5, {"stage": {"seed", "Early Stage", "acquisition"}}),
    "cantons.csv": (
        7,
        {
            "region": {
                f"{canton}, Switzerland"
                for canton in ("Zürich", "Genève", "Basel-Stadt", "Berne", "Sankt Gallen", "Vaud")
            }
        },
    ),
    "country-as-city.csv": (
        4,
        {
            "region": {
                *("Austin, United States", "Boston, United States"),
                *("United States", "Berlin, Germany"),
            }
        },
    ),
    "near-headers.csv": (
        3,
        {"tag": {"Energy", "Mobility"}, "region": {"Berlin", "Austin, Texas, United States"}},
    ),
    "vc-name.csv": (2, {"investor": TWO, "tag": {"Energy", "Mobility"}}),
    "comma-in-tag.csv": (4, {"tag": {"Heat, Light & Power", "Farms, Fish & Forests", "Homes"}}),
    "directory-deals.csv": (2, {"investor": TWO}),
}
DIRECTORIES = {
    "directory-multiline.csv": {"city": {"Austin", "Lyon"}, "type": {"VC", "Angel network"}},
    "directory-banner.csv": {"city": {"Tokyo", "Osaka"}},
}
REFUSALS = {
    "links-only.csv": "has no company column",
    "count-column.csv": "has no investor column .*'n_investors', which holds numbers",
    "stray-quotes.csv": "line 2: a quotation mark",
    "stray-byte.csv": "line 4: the byte 0x92",
}


def quirk(name):
    return read_events([QUIRKS / name])


def values(reading, *columns):
    frame = to_frame(reading.events)
    if columns == ("tag",):
        return set(frame["tags"].explode())
    rows = frame.select(columns).rows()
    return {row if len(columns) > 1 else row[0] for row in rows}


@pytest.mark.parametrize("name", sorted(path.name for path in QUIRKS.iterdir()))
def test_each_quirk(name):
    if name in REFUSALS:
        with pytest.raises(BadInput, match=REFUSALS[name]):
            quirk(name)
        return
    if name in DIRECTORIES:
        options = ReadOptions(investors=QUIRKS / name)
        facts = read_events([QUIRKS / "directory-deals.csv"], options).events.investors.facts
        assert {fact: set(facts[fact]) for fact in DIRECTORIES[name]} == DIRECTORIES[name]
        return
    reading, (events, columns) = quirk(name), READINGS[name]
    assert len(reading.events) == events
    assert {column: values(reading, column) for column in columns} == columns


def test_a_surname_stays_with_its_first_name(read):
    names = quirk("surname-first.csv").events.investors.names
    assert len(names) == 12 and "Marn, Jo" in names
    angels = 'investor,company\n"Marn, Jo",A\n"Toll, Mina",B\n"Marn, Al",C\nAlder Peak,D\n'
    assert values(read(angels), "investor") == {"Marn, Jo", "Toll, Mina", "Marn, Al", "Alder Peak"}
    listed = 'investors,company\n"Marn, Jo; Marn, Al",A\n"Toll, Mina; Marn, Jo",B\n'
    assert values(read(listed), "investor") == {"Marn, Jo", "Toll, Mina", "Marn, Al"}


def test_rounds_without_investors_are_reported():
    assert quirk("mostly-undisclosed.csv").skipped_by_reason == {"no investor": 3}


def test_every_place_column_has_a_role_and_gives_its_level(read):
    columns = quirk("three-places.csv").sheets[0].columns
    assert [columns[role] for role in ("city", "state", "country")] == [
        f"Headquarters ({level})" for level in ("City", "US State", "Country")
    ]
    content = "investor,company,city,state,country\nA,B,Ely,Texas,USA\nA,C,Lyon,,FR\nA,D,,,Peru\n"
    assert values(read(content), "region") == {"Ely, Texas, United States", "Lyon, France", "Peru"}
    assert values(read(content, columns={"region": ""}), "region") == {None}


def test_each_dealroom_round_has_its_own_date_and_stage(read):
    assert values(quirk("dealroom.csv"), "investor", "date", "stage") == {
        ("Alder Peak", date(2019, 1, 1), "seed"),
        ("Brill Fund", date(2019, 1, 1), "seed"),
        ("Cove Nine", date(2023, 5, 1), "series-a"),
        ("Brill Fund", date(2020, 2, 1), "seed"),
        ("Dunmore VC", date(2024, 3, 1), "series-a"),
    }
    reading = read(
        "NAME,EACH ROUND TYPE,EACH ROUND DATE,EACH ROUND INVESTORS\n"
        "Zorbly,GRANT;SEED,2018;jan/2019,n/a;Alder Peak++Brill Fund\n"
        "Tarn,,,\nUlvi,,2020,Cove Nine\n"
        "Quenta,SEED;SERIES A,feb/2020;mar/2024,Dunmore VC\n"
    )
    assert values(reading, "investor", "stage") == {
        *((n, "seed") for n in TWO),
        ("Cove Nine", None),
    }
    assert reading.skipped_by_reason["lists of rounds that differ in length"] == 1


@pytest.mark.parametrize(
    "content",
    [
        "company,investor,Lead\nA,Alder Peak,True\nA,Brill Fund,False\n",
        "company,investor,Lead Investor?\nA,Alder Peak,Yes\nA,Brill Fund,\n",
        "company,investor,is_lead\nA,Alder Peak,1\nA,Brill Fund,0\n",
        "company,investor,Role\nA,Alder Peak,Lead\nA,Brill Fund,Participant\n",
        "公司,投资方,是否领投\nA,Alder Peak,是\nA,Brill Fund,否\n",
        'company,investors,lead\nA,"Alder Peak, Brill Fund",Alder Peak\n',
        'company,investors\nA,"Alder Peak (Lead), Brill Fund"\n',
        "公司,投资方\nA,Alder Peak（领投）、Brill Fund\n",
        "公司,投资方\nA,Alder Peak领投，Brill Fund跟投\n",
        '[{"company":"A","investors":[{"name":"Alder Peak","lead":true},{"name":"Brill Fund"}]}]',
    ],
)
def test_leads_are_kept(tmp_path, content):
    (tmp_path / "deals").write_text(content)
    events = read_events([tmp_path]).events
    assert len(events) == 2 and [events.investors[at] for at in events.investor[events.led]] == [
        "Alder Peak"
    ]


@pytest.mark.parametrize(
    "between", [" + ", "+", "++", " / ", " | ", "|", " and ", " & ", " · ", "\n"]
)
def test_lists_split_at_what_stands_between_known_names(read, between):
    lists = [["Alder Peak", "Brill Fund"], ["Brill Fund", "Cove Nine"], ["Alder Peak"]]
    rows = "".join(f'C{at},"{between.join(names)}"\n' for at, names in enumerate(lists))
    assert values(read("company,investor\n" + rows), "investor") == THREE


@pytest.mark.parametrize("between", [" - ", " – ", " / "])
def test_lists_in_which_no_name_stands_alone_are_asked_about(read, between):
    content = f"company,investor\nA,Alder Peak{between}Co-Op Fund\nB,Cove Nine{between}Dunmore VC\n"
    with pytest.raises(BadInput, match=rf"'Alder Peak{between}Co-Op Fund' look like lists"):
        read(content)
    split = read(content, separators={"investor": between})
    assert values(split, "investor") == {"Alder Peak", "Co-Op Fund", "Cove Nine", "Dunmore VC"}


def test_a_few_names_may_have_a_dash_and_many_an_ampersand(read):
    names = {*FOUR, "EAF - Ely Angel Fund", "Fir - West", "Hale & Dunn", "Marn & Co", "Oak & Ash"}
    content = "company,investor\n" + "".join(f"C{at},{name}\n" for at, name in enumerate(names))
    assert values(read(content), "investor") == names


def test_a_list_that_was_not_split_is_refused(read):
    rows = "A,Alder Peak ~ Brill Fund\nB,Brill Fund ~ Alder Peak\nC,Alder Peak\nD,Brill Fund\n"
    with pytest.raises(BadInput, match=r"look like lists.*--separator"):
        read("company,investors\n" + rows)
    assert (
        values(read("company,investors\n" + rows, separators={"investor": "~"}), "investor") == TWO
    )


@pytest.mark.parametrize(
    "crowd",
    [
        "business angels",
        "Family Offices",
        "Existing shareholders",
        "LLC",
        "several angels",
        "老股东",
    ],
)
def test_a_crowd_is_no_investor(read, crowd):
    content = f"company,investors\nA,Alder Peak; {crowd}\nB,Ely Business Angels\n"
    assert values(read(content), "investor") == {"Alder Peak", "Ely Business Angels"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("company,Investors\nA,3\nB,12\n", "'Investors', which holds numbers"),
        ("company,investor\nA,https://a.example/1\nB,https://a.example/2\n", "which holds links"),
        ("company,Has Investors\nA,Yes\nB,No\n", "no investor column"),
        ("name,investor\nAlder Peak in A,Alder Peak\nCove in B,Cove\n", "no company column"),
        ("name,investor\nSeed Round - Zorbly,Alder Peak\n", "no company column"),
        ("company,investor,Stichtag\nA,B,2022-01-10\n", "is 'Stichtag' the date column"),
        ("company,lead,Rest\nA,Alder,Birch\nB,Birch,Alder\n", "is 'Rest' the investor column"),
        ('investor,company,date,notes\nA,B,2020,"x\nC,D,2021,y\nE,F,2022,"z"\n', "line 2"),
        ('investor,company,date\nA,B,2020\nC,"D,2021\n', "line 3"),
        ("investor,company\nCrédit Aulne,A\n".encode() + b"B,\x93Mivo\x94\n", "line 3: the byte"),
        ("investor,company\n青松资本,甲云\n".encode() + b"B,Caf\xe9\n", "line 3: the byte"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_doubtful_file_is_refused(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_an_unused_column_of_investors_or_tags_is_asked_about(read):
    reading = read(
        'company,investor,Earlier,Themes\nA,Alder,Birch,"food, retail"\n'
        'B,Birch,Alder,"retail, ai"\n'
        'C,Birch,,"ai, food"\n'
    )
    assert any("is 'Earlier' the investor column" in note for note in reading.notes)
    assert any("is 'Themes' the tags column" in note for note in reading.notes)


@pytest.mark.parametrize(
    "header", ["Founding Date", "Founded At", "Date (founded)", "Launch date", "成立时间"]
)
def test_a_founding_date_is_no_deal_date(read, header):
    assert values(read(f"company,investor,{header}\nA,B,2012-03-01\n"), "date") == {None}


@pytest.mark.parametrize(
    "cell", ["202201101200", "20220110T120000Z", "20220110 1200", "20220110.0"]
)
def test_compact_times(read, cell):
    assert values(read(f"company,investor,date\nA,B,{cell}\n"), "date") == {JAN}


def test_a_frame_keeps_its_local_day():
    shanghai = datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=8)))
    for dates in (pd.Series([shanghai]), pd.Series([shanghai], dtype=object)):
        frame = pd.DataFrame({"investor": ["A"], "company": ["B"], "date": dates})
        assert values(read_events([frame]), "date") == {date(2020, 1, 1)}


def test_continuation_rows_take_their_company_and_round_from_above(read):
    reading = read(
        "company,tags,date,investor\nZorbly,ai,2022-01-10,A\n,,,B\n,,2022-02-11,C\n,,,D\n"
        "Quenta,food,2022-03-12,A\n\n,,,Source: our own research\n"
    )
    assert values(reading, "company", "date", "investor") == {
        *(("Zorbly", JAN, name) for name in "AB"),
        *(("Zorbly", FEB, name) for name in "CD"),
        ("Quenta", MAR, "A"),
    }


@pytest.mark.parametrize(
    "rows", ["Zorbly,ai,A\nZorbly,ai,B\n,,C\n,,D\n", "Zorbly,ai,A\n,food,C\n,ai,D\nMivo,ai,B\n"]
)
def test_a_missing_company_is_not_filled_in(read, rows):
    assert read("company,tags,investor\n" + rows).skipped_by_reason == {"no company": 2}


@pytest.mark.parametrize(
    "headers",
    ["Investor,Investor", "Investor 1 Name,Investor 2 Name", "Fund,Co-investors", "投资方,跟投方"],
)
def test_columns_of_investors_add_up(read, headers):
    assert values(read(f"company,{headers}\nA,Alder Peak,Brill Fund\n"), "investor") == TWO


def test_a_short_western_file_keeps_its_accents(read):
    content = "investor,company,notes\nCrédit Aulne,Zorbly,founder’s note\nAlder,Mivo,\n"
    assert "Crédit Aulne" in values(read(content.encode("cp1252")), "investor")


def test_an_old_workbook():
    reading = read_events([Path(__file__).parent / "stray-cell.xls"])
    assert values(reading, "investor", "company", "date") == {("Alder Peak", "Zorbly", JAN)}


def test_a_long_cell_is_valid(read):
    assert len(read(f'investor,company,notes\nA,B,"{"word, " * 50_000}5"" disks"\n').events) == 1


DEAL = {"company": "Zorbly", "investor": "Alder Peak", "date": "2022-01-10"}
OTHER = DEAL | {"company": "Quenta"}


@pytest.mark.parametrize(
    "document",
    [
        {"d1": DEAL, "d2": OTHER},
        {"d1": DEAL | {"date": 1641772800}, "d2": OTHER},
        {"2022": {"01": [DEAL], "02": [OTHER | {"stage": None}]}},
        {"name": "export", "date": "2023-01-01", "deals": [DEAL, OTHER]},
        {"pages": [{"n": 1}, {"n": 2}, {"n": 3}], "deals": [DEAL, OTHER]},
        pd.DataFrame([DEAL, OTHER]).to_dict(),
        pd.DataFrame([DEAL, OTHER]).to_dict("list"),
        [DEAL, OTHER | {"investor": ["Alder Peak"]}],
    ],
)
def test_records_are_found_anywhere_in_json(read, document):
    assert values(read(json.dumps(document)), "company", "investor", "date") == {
        ("Zorbly", "Alder Peak", JAN),
        ("Quenta", "Alder Peak", JAN),
    }


def test_linked_tables_are_joined(read):
    rounds = (
        "uuid,name,permalink,investment_type,announced_on,investor_count,org_uuid,org_name\n"
        "r1,Seed - Zorbly,z-seed,seed,2022-01-10,2,o1,Zorbly\n"
        "r2,Series A - Quenta,q-a,series_a,2022-02-11,1,o2,Quenta\n"
    )
    organizations = (
        "uuid,name,permalink,city,category_list,founded_on\n"
        "o1,Zorbly,zorbly,Ely,Food,2012-01-01\no2,Quenta,quenta,Rye,Games,2013-01-01\n"
    )
    reading = read(organizations, (QUIRKS / "links-only.csv").read_bytes(), rounds)
    assert sorted(to_frame(reading.events).rows()) == [
        ("Alder Peak", "Zorbly", ["Food"], JAN, "seed", "Ely"),
        ("Brill Fund", "Quenta", ["Games"], FEB, "series-a", "Rye"),
        ("Brill Fund", "Zorbly", ["Food"], JAN, "seed", "Ely"),
    ]


def test_a_folder_stands_for_its_files_and_some_days_are_quiet(tmp_path):
    header = "company,date,investor\n"
    days = {
        "1.csv": header + "Zorbly,2022-01-10,Alder Peak\n",
        "2.csv": header,
        "3.csv": header + "Mivo,2022-01-12,Undisclosed\nTarn,2022-01-12,\n",
        "4.json": "[]",
        "5.csv": header + "Quenta,2022-02-11,Brill Fund\n",
        "6.csv.tmp": "comp",
        ".hidden": "\0",
    }
    with pytest.raises(BadInput, match="is a folder with no files"):
        read_events([tmp_path])
    for name, content in days.items():
        (tmp_path / name).write_text(content)
    assert values(read_events([tmp_path]), "investor") == TWO
    with pytest.raises(BadInput, match="no other file has a deal"):
        read_events([tmp_path / "2.csv", tmp_path / "3.csv"])
    (tmp_path / "7.csv").write_text("company,date\nUlvi,2022-03-12\n")
    with pytest.raises(BadInput, match=r"7\.csv has no investor column"):
        read_events([tmp_path])


def test_the_lead_flag_quirk_has_two_leads():
    events = quirk("lead-flag.csv").events
    assert {events.investors[at] for at in events.investor[events.led]} == {
        "Alder Peak",
        "Dunmore VC",
    }


@pytest.mark.parametrize(
    "crowd",
    [
        ", Swiss, German and French investors",
        " and new and existing investors",
        ", New and existing investors",
        ", new and existing investors, Brill Fund",
        " and leading international investors",
        ", new/existing investors",
    ],
)
def test_no_part_of_a_crowd_becomes_an_investor(read, crowd):
    content = f'company,investors\nA,"Alder Peak{crowd}"\nB,"Brill Fund, Georgian, 212"\n'
    assert values(read(content), "investor") == {*TWO, "Georgian", "212"}


def test_every_filled_cell_is_accounted_for(read):
    reading = read(
        "company,investor,stage,amount\n"
        "A,Alder,Seed,$1M\nB,Undisclosed,Wave 2,lots\nC,Alder,Wave 2,n/a\nD,Brill,,lots\n"
    )
    counts = {
        own.column: (own.filled, own.understood, own.placeholders, own.unread)
        for own in reading.sheets[0].cells
    }
    assert counts == {
        "company": (4, 4, 0, 0),
        "investor": (4, 3, 1, 0),
        "stage": (3, 1, 0, 2),
        "amount": (4, 1, 1, 2),
    }
    assert "2 of 3 cells of 'stage' were not understood, such as 'Wave 2'" in reading.notes[0]
    assert reading.notes[1].endswith("'lots' (line 3, 5)")
    assert any("'3' (line 19, 21)" in note for note in quirk("tiny-amount.csv").notes)


@pytest.mark.parametrize(
    ("header", "cell", "role"),
    [
        ("Customer segment", "Retail", "tags"),
        ("Etappe", "Series A", "stage"),
        ("Sitz", "Germany", "region"),
        ("Volumen", "2 M€", "amount"),
        ("Cheque amount", "250000", "amount"),
    ],
)
def test_a_likely_column_that_goes_unused_is_noted(read, header, cell, role):
    notes = read(f"company,investor,{header}\nA,Alder,{cell}\n").notes
    assert any(f"is {header!r} the {role} column?" in note for note in notes)


@pytest.mark.parametrize("header", ["Investor Region", "Deal Name", "Valuation Amount", "Law Firm"])
def test_a_word_among_other_words_gives_no_role(read, header):
    assert len(read(f"company,investor,{header}\nA,Alder,Texas\n").sheets[0].columns) == 2


@pytest.mark.parametrize(
    "cell",
    [
        "Alder Peak (existing), Brill Fund ($2M), among others",
        "Lead: Alder Peak, with participation from Brill Fund, 20+ angels",
        "Alder Peak (lead; press), Brill Fund +2",
        "Alder Peak, Brill Fund, Bestandsinvestoren, u.a.",
        "Alder Peak, Brill Fund, investisseurs historiques, 非公開",
    ],
)
def test_remarks_and_foreign_crowds_make_no_investors(read, cell):
    assert values(read(f'company,investors\nA,"{cell}"\n'), "investor") == TWO


def test_two_firms_at_the_end_of_a_list_are_two(read):
    content = 'company,investors\nA,"A&amp;B Capital, Brill Fund and Corvo Capital"\n'
    assert values(read(content), "investor") == {"A&B Capital", "Brill Fund", "Corvo Capital"}


def test_an_undated_row_of_another_round_leaves_a_dated_one_as_it_is(read):
    rows = "A,B,,Seed,$1M\nA,B,2022-01-10,Series B,$20M\nA,B,,Series B,\n"
    assert values(
        read("investor,company,date,stage,amount\n" + rows), "date", "stage", "amount"
    ) == {
        (None, "seed", "1000000 USD"),
        (JAN, "series-b", "20000000 USD"),
    }
