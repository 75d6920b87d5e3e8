"""Random deals in random layouts give the same events or a refusal, and never other events."""

import csv
import io
import json
import random
from datetime import date, timedelta

import polars as pl
import xlsxwriter

from firstcheck_index.errors import BadInput
from tests.harness import events_of, to_frame

INVESTORS = [
    *(f"{a} {b}" for a in ("Alder", "Brill", "Cove", "Dunmore") for b in ("Peak", "Fund", "VC")),
    *("Vega Direct, LLC", "Hale & Dunn Capital", "Crédit Aulne", "青杉资本"),
]
TAGS = ["food", "retail", "VR/AR", "health care", "games"]
STAGES = {"seed": ["Seed", "种子轮"], "series-a": ["Series A", "A轮"], "angel": ["天使轮", "Angel"]}
HEADERS = {
    "investor": ["Investors", "investor_names", "Round Investors", "Top 5 Investors", "投资方"],
    "company": ["Company", "Organization Name", "startupName", "Name", "公司名称"],
    "tags": ["Tags", "Industries", "Sector", "行业"],
    "date": ["Date", "Announced On", "Deal Date", "Last Funding Date", "Stichtag", "融资时间"],
    "stage": ["Stage", "Funding Type", "raise_type", "轮次"],
    "region": ["Region", "HQ Location", "Headquarters (City)", "Country"],
}
DATE_FORMS = ["%F", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d", "%Y%m%d%H%M%S", "%Y年%m月%d日"]
DISTRACTIONS = {
    "Founding Date": lambda rng: f"{rng.randint(2001, 2012)}-03-01",
    "Date Added": lambda rng: "2024-05-06",
    "n_investors": lambda rng: str(rng.randint(1, 9)),
    "Investor": lambda rng: rng.choice(["True", "False"]),
    "Lead": lambda rng: rng.choice(["Yes", "No"]),
    "Investor URL": lambda rng: f"https://a.example/{rng.randint(1, 99)}",
    "Previous Investors": lambda rng: rng.choice(INVESTORS),
    "Announced Date": lambda rng: "",
    "Founders": lambda rng: "Jo Marn, Al Tovey",
    "Notes": lambda rng: rng.choice(['Pumps, valves, and 5" hoses,\nand seals, too', ""]),
}


def random_rounds(rng):
    return [
        {
            "investor": rng.sample(INVESTORS, rng.randint(1, 4)),
            "company": f"Zorbly {number}",
            "tags": rng.sample(TAGS, rng.randint(1, 3)),
            "date": date(2015, 1, 1) + timedelta(rng.randrange(3000)),
            "stage": rng.choice(list(STAGES)),
            "region": rng.choice(["Northport", "Eastmere"]),
        }
        for number in range(rng.randint(3, 25))
    ]


def laid_out(rounds, rng):
    """Records of text, with one round or one investor each."""
    headers = {role: rng.choice(choices) for role, choices in HEADERS.items()}
    between = rng.choice([[", "], [";"], ["|"], [" + "], ["、"], ["\n"], [", ", "; "], None])
    between_tags, form = rng.choice([", ", "|", "; "]), rng.choice(DATE_FORMS)
    distractions = rng.sample(list(DISTRACTIONS), rng.randint(0, 4))
    order = rng.sample([*headers.values(), *distractions], len(headers) + len(distractions))
    records = []
    for deal in rounds:
        names = deal["investor"]
        for cell in [rng.choice(between).join(names)] if between else names:
            cells = deal | {
                "investor": cell,
                "tags": between_tags.join(deal["tags"]),
                "date": deal["date"].strftime(form),
                "stage": rng.choice(STAGES[deal["stage"]]),
            }
            record = {headers[role]: text for role, text in cells.items()}
            record |= {header: DISTRACTIONS[header](rng) for header in distractions}
            records.append({header: record[header] for header in order})
    return records


def saved(records, rng):
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    out = io.BytesIO()
    match rng.choice([",", ",", ";", "\t", "JSON", "Excel", "Parquet"]):
        case "JSON":
            return json.dumps(rng.choice([records, {"deals": records}]))
        case "Excel":
            with xlsxwriter.Workbook(out) as book:
                sheet = book.add_worksheet()
                for at, row in enumerate(rows):
                    sheet.write_row(at + 2, 1, row)
        case "Parquet":
            pl.DataFrame(records).write_parquet(out)
        case separator:
            text = io.StringIO()
            csv.writer(text, delimiter=separator).writerows(rows)
            return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return out.getvalue()


def test_any_layout_gives_the_same_events_or_a_refusal(read):
    seeds, refused = range(100), 0
    for seed in seeds:
        rng = random.Random(seed)
        rounds = random_rounds(rng)
        expected = events_of(
            (name, r["company"], "|".join(r["tags"]), str(r["date"]), r["stage"], r["region"])
            for r in rounds
            for name in r["investor"]
        )
        try:
            found = read(saved(laid_out(rounds, rng), rng)).events
        except BadInput:
            refused += 1
        else:
            assert to_frame(found).rows() == to_frame(expected).rows(), seed
    # One date header in six is unknown, and some short columns of dates are ambiguous.
    assert refused < len(seeds) / 4
