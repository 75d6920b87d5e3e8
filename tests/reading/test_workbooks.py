"""What only a workbook can hide: merges, formulas, formats and sheets."""

import io

import openpyxl
import pytest

from firstcheck_index.errors import BadInput
from tests.harness import to_frame

HEADER = ["Company", "Investor", "Date", "Amount"]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    return book


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def test_a_merged_cell_stands_in_each_of_its_rows(read, book):
    sheet = book.active
    for row in (
        ["Bolt", "Alder", "2024-01-10", "$1M"],
        [None, "Brill"],
        [None, "Cove", "2024-05-01"],
    ):
        sheet.append(row)
    sheet.append(["Dune", "Alder", "2024-06-01"])
    sheet.append(["Dune", "Elm", "2024-07-01"])
    sheet.append(["Source: our own research"])
    for cells in ("A2:A4", "C2:C3", "D2:D3", "A7:D7"):
        sheet.merge_cells(cells)
    rows = to_frame(read(saved(book)).events).select("company", "investor", "date", "amount").rows()
    assert sorted(
        (company, investor, day.month, size) for company, investor, day, size in rows
    ) == [
        ("Bolt", "Alder", 1, "1000000 USD"),
        ("Bolt", "Brill", 1, "1000000 USD"),
        ("Bolt", "Cove", 5, None),
        ("Dune", "Alder", 6, None),
        ("Dune", "Elm", 7, None),
    ]


def test_escapes_errors_and_hidden_sheets_give_no_investors(read, book):
    book.active.append(["Bolt", "Alder Peak_x000D_\nBrill Fund"])
    book.active.append(["Dune", "#DIV/0!"])
    book.active.append(["Echo", "Alder Peak_x000D_"])
    old = book.create_sheet("Old")
    old.append(HEADER)
    old.append(["Fable", "Stale Capital"])
    old.sheet_state = "hidden"
    reading = read(saved(book))
    assert sorted(reading.events.investors.names) == ["Alder Peak", "Brill Fund"]
    assert any(note.endswith("[Old] is hidden") for note in reading.notes)


def test_a_formula_without_a_saved_value_is_named(read, book):
    book.active.append(["Bolt", "=F2"])
    with pytest.raises(BadInput, match="1 formulas with no saved value, such as B2"):
        read(saved(book))
    book.active.append(["Dune", "Alder", None, "=2*500000"])
    assert any("2 formulas with no saved value" in note for note in read(saved(book)).notes)


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (50_000_000, "[$₹-4009] #,##0", "50000000 INR"),
        (50_000_000, "₹#,##0", "50000000 INR"),
        (2_000_000, '#,##0 "€";[Red]-#,##0 "€"', "2000000 EUR"),
        (2_000_000, "[$CHF-807] #,##0", "2000000 CHF"),
        (2_000_000, '_("$"* #,##0_)', "2000000 USD"),
        (2_500_000, '"£"0.0,,"M"', "2500000 GBP"),
        (2.125, '"£"0.0"M"', "2125000 GBP"),
        (2.125, '0.0" Mio. €"', "2125000 EUR"),
        (2_000_000, "[$$-C09]#,##0", "2000000 AUD"),
        (200_000_000, "[$¥-411]#,##0", "200000000 JPY"),
        (2_500, '#,##0" T€"', "2500000 EUR"),
        (2_000_000, "#,##0.00", "2000000"),
    ],
)
def test_a_number_format_gives_the_unit(read, book, value, number_format, expected):
    book.active.append(["Bolt", "Alder", None, value])
    book.active["D2"].number_format = number_format
    assert read(saved(book)).events.attributes["amount"].texts == [expected]
