import json

import pytest

from firstcheck_cli.commands.cohort import cohort
from firstcheck_cli.commands.recommend import Scorer, ShortlistOptions
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Startup
from firstcheck_index.reading.cohort import Member, read_cohort
from firstcheck_index.reading.options import ReadOptions


@pytest.fixture
def members(tmp_path):
    def members(text, notes=None):
        (tmp_path / "cohort.csv").write_text(text)
        return read_cohort(tmp_path / "cohort.csv", ReadOptions(), notes=notes)

    return members


def test_a_cohort(members):
    assert members(
        'Name;Tags;Stage;Investors\nBolt;"food, retail";Series A;Alder\n;;;\n;ai;;\n'
    ) == [
        Member("Bolt", "", Startup({"tag": ["food", "retail"], "stage": ["series-a"]}, ("Alder",))),
        Member("line 4", "", Startup({"tag": ["ai"]})),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "name,pitch,raising,committed_investors,competitors,exclude_investors,only_investors,"
        "in_sector,leads,investor_types,investor_countries,active_since,min_deals",
        "Startup,Description,Round size,Committed,Competitor,Exclude,Only,"
        "In sector,Leads only,Investor type,Investor country,Active since,Minimum deals",
    ],
)
def test_every_input_of_a_request_is_read(members, header):
    notes = []
    [bolt] = members(
        f'{header}\nBolt,Robots for bakeries,€2M,"Alder, Birch","Zorbly, Quenty","Marn, Jo; Elm",'
        '"Fir, Inc., Oak",yes,no,Angel,"DE, France",March 2023,3\n',
        notes,
    )
    texts = {"pitch": ["Robots for bakeries"], "amount": ["2000000 EUR"]}
    assert (bolt.startup, notes) == (Startup(texts, ("Alder", "Birch")), [])
    assert bolt.fields == {
        "competitors": ["Zorbly", "Quenty"],
        "exclude_investors": ["Marn, Jo", "Elm"],
        "only_investors": ["Fir, Inc.", "Oak"],
        "in_sector": True,
        "leads": False,
        "investor_types": ["Angel"],
        "investor_countries": ["DE", "France"],
        "active_since": "2023-03-01",
        "min_deals": 3,
    }


def test_unused_columns_and_unreadable_cells_are_named(members):
    notes = []
    found = members(
        "name,raising,Founder,date,min_deals\n"
        "A,tbd,Jo,2020,few\nB,2,Al,,\nC,$1M,,,-\nD,$2M,,,\nE,$3M,,,\n",
        notes,
    )
    assert [len(member.unread) for member in found] == [2, 1, 0, 0, 0]
    assert [bool(member.startup.texts) for member in found] == [False, False, True, True, True]
    assert notes[0].endswith("not used: 'Founder', 'date'")
    assert notes[1].endswith("line 2: could not read 'tbd' in the column 'raising'")


def test_a_stray_cell_does_not_make_the_leads_filter_a_list_of_investors(members):
    sure, unsure = members("name,tags,leads\nA,ai,yes\nB,ai,maybe\n")
    assert (sure.fields, unsure.startup.committed, len(unsure.unread)) == ({"leads": True}, (), 1)
    assert members("name,tags,lead\nA,ai,Alder\n")[0].startup.committed == ("Alder",)


def test_a_rows_lists_add_to_the_command_lines(tmp_path, capsys):
    deals, startups = tmp_path / "deals.csv", tmp_path / "cohort.csv"
    deals.write_text("investor,company,tags\nAlder,Z,ai\nBirch,Z,ai\nCedar,Q,ai\nElm,Q,ai\n")
    options = ShortlistOptions(model="popularity", exclude=["Elm"])
    startups.write_text("name,tags,committed,exclude,raising\nBolt,ai,Alder,Birch,tbd\n")
    cohort(startups, scorer=Scorer(events=[deals]), options=options, as_json=True)
    [bolt] = json.loads(capsys.readouterr().out)["startups"]
    assert [investor["name"] for investor in bolt["investors"]] == ["Cedar"]
    assert "'tbd'" in bolt["notes"][-1]

    startups.write_text(f"name,tags\nBolt,{'|'.join(f'tag{n}' for n in range(65))}\n")
    with pytest.raises(BadInput, match="Bolt: too many tags"):
        cohort(startups, scorer=Scorer(events=[deals]), options=options)


@pytest.mark.parametrize(
    "row", ["Total,,$3M", ",TOTAL:,$3M", "Grand total (2),2 startups,$3M", "合计,,", ",,$3M"]
)
def test_a_row_of_totals_is_no_startup(members, row):
    notes = []
    found = members(f"name,tags,raising\nA,ai,$1M\nB,food,$2M\n{row}\n", notes)
    assert [member.name for member in found] == ["A", "B"]
    assert notes[0].endswith("line 4 was left out: it looks like a total")


def test_a_startup_may_be_called_total(members):
    found = members("name,tags,raising\nTotal Robotics,,$1M\n007,,$1M\nTotal,3D printing,$2M\n")
    assert [member.name for member in found] == ["Total Robotics", "007", "Total"]
