import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstcheck_client import CallError
from firstcheck_index.attributes.money.amounts import parse_money
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import read_events
from firstcheck_services.local import LocalClient

SPELLINGS = {
    "20,00,00,000": "200000000",
    "27,39,034.68": "2739035",
    "14,342,000+": "14342000",
    "1.500.000 €": "1500000 EUR",
    "1 500 000 EUR": "1500000 EUR",
    "CHF 1'500'000": "1500000 CHF",
    "1.5e6": "1500000",
    "$650m": "650000000 USD",
    "US$ 1.25 billion": "1250000000 USD",
    "$1.125M": "1125000 USD",
    "$1,200M": "1200000000 USD",
    "$.5M": "500000 USD",
    "€750k": "750000 EUR",
    "1,5 Mio. €": "1500000 EUR",
    "2.5MEUR": "2500000 EUR",
    "about £2 million": "2000000 GBP",
    "$5M CAD": "5000000 CAD",
    "A$3m": "3000000 AUD",
    "Rs. 2.5 crore": "25000000 INR",
    "₹50 lakh": "5000000 INR",
    "$500k-1M": "750000 USD",
    "1 to 2 million euros": "1500000 EUR",
    "500万人民币": "5000000 CNY",
    "500万元人民币": "5000000 CNY",
    "五百万美元": "5000000 USD",
    "1.35亿美元": "135000000 USD",
    "数百万人民币": "3000000 CNY",
    "数千万港元": "30000000 HKD",
    "亿元及以上美元": "100000000 USD",
    "近千万元": "10000000 CNY",
    "300万日元": "3000000 JPY",
    "3000万新台币": "30000000 TWD",
    "R$ 500 mil": "500000 BRL",
    "R$ 3 milhões": "3000000 BRL",
    "R$ 2,5 mi": "2500000 BRL",
    "US$ 1,5 milhão": "1500000 USD",
    "2 mil millones de dólares": "2000000000 USD",
    "MXN 800 mil": "800000 MXN",
    "£2 mil": "2000000 GBP",
    "1,5 M€": "1500000 EUR",
    "1,250 M€": "1250000 EUR",
    "800k€": "800000 EUR",
    "3 millions d'euros": "3000000 EUR",
    "1,2 Md€": "1200000000 EUR",
    "2,125 Millionen Euro": "2125000 EUR",
    "500 TEUR": "500000 EUR",
    "1,5 milioni di euro": "1500000 EUR",
    "25 MSEK": "25000000 SEK",
    "4 mln zł": "4000000 PLN",
    "50 млн рублей": "50000000 RUB",
    "Rp 15 miliar": "15000000000 IDR",
    "20 milyon TL": "20000000 TRY",
    "KSh 130M": "130000000 KES",
    "5 million Canadian dollars": "5000000 CAD",
    "CA$5M": "5000000 CAD",
    "500萬": "5000000 CNY",
    "500萬美元": "5000000 USD",
    "1億5000万円": "150000000 JPY",
    "約3億円": "300000000 JPY",
    "1억 5천만원": "150000000 KRW",
    "十五万": "150000 CNY",
    "一亿五千万元": "150000000 CNY",
    "2000-3000万元": "25000000 CNY",
    "$1500-2000k": "1750000 USD",
    "$500,000 - 1M": "750000 USD",
    "5 Cr": "50000000 INR",
    "30억": "3000000000 KRW",
    "€1.500k": "1500000 EUR",
    "R$ 1.500 mil": "1500000 BRL",
    "500.000,- €": "500000 EUR",
    "Rs.50,00,000/-": "5000000 INR",
    "500 T€": "500000 EUR",
    "$1.5M SAFE on a $10M cap": "1500000 USD",
    "between $1M and $2M": "1500000 USD",
    "$1.5M seed": "1500000 USD",
    "$12M Series B": "12000000 USD",
    "€5M (about $5.5M)": "5000000 EUR",
}


@pytest.mark.parametrize("text", SPELLINGS)
def test_an_amount_as_people_write_it(text):
    assert str(parse_money(text)) == SPELLINGS[text]


@pytest.mark.parametrize(
    "text",
    [
        *("", "a lot", "0", "-5M", "5%", "3亿其他", "100 BTC", "2021-03-04", "$500-1M", "$5 mil"),
        *("€500 mil", "¥300M", "5M kr", "5M pesos", "Rp 50 M", "UGX 5M", "$2M valuation", "M"),
        *("$5M €3M", "$5M 2021", "两三百万", "5 trillion", "3億"),
    ],
)
def test_what_is_no_amount(text):
    assert parse_money(text) is None


@given(st.text("0123456789.,'$€ kme-万亿数十+", max_size=12))
def test_no_text_breaks_the_parser(text):
    money = parse_money(text)
    assert money is None or money.usd > 0


def amounts(columns, **options):
    size = len(next(iter(columns.values())))
    names = {"investor": ["Alder"] * size, "company": [f"Firm {'abcde'[n]}" for n in range(size)]}
    reading = read_events([pl.DataFrame(names | columns)], ReadOptions(**options))
    data = reading.events.attributes["amount"]
    return ["".join(data.texts_of(event)) for event in range(size)], reading.notes


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Amount": ["$2M", "undisclosed", "€1M"]}, ["2000000 USD", "", "1000000 EUR"]),
        (
            {"Deal Size ($M)": ["2.5", "0.125", "$300k"]},
            ["2500000 USD", "125000 USD", "300000 USD"],
        ),
        ({"amount_eur_k": ["750", "1,500"]}, ["750000 EUR", "1500000 EUR"]),
        ({"Amount (Mio. €)": ["1,5", "1,250"]}, ["1500000 EUR", "1250000 EUR"]),
        ({"amount": ["$2M", "US$2M"], "currency": ["CAD", None]}, ["2000000 CAD", "2000000 USD"]),
        ({"融资金额（万元）": ["500"]}, ["5000000 CNY"]),
        ({"金额": ["500万", "500万美元", "900000"]}, ["5000000 CNY", "5000000 USD", ""]),
        (
            {"融资金额（万）": ["500", "500"], "币种": ["日元", None]},
            ["5000000 JPY", "5000000 CNY"],
        ),
        (
            {"amount": ["900000"] * 3, "currency": ["GBP", None, "XYZ"]},
            ["900000 GBP", "900000 GBP", ""],
        ),
        ({"Amount": ["$500,000", "1,5 M€"]}, ["500000 USD", "1500000 EUR"]),
        (
            {"Amount": ["$2M", "$3 juta", "Rp 500 juta"]},
            ["2000000 USD", "3000000 USD", "500000000 IDR"],
        ),
        ({"Amount": ["$5 million", "500 mil euros"]}, ["5000000 USD", ""]),
        ({"Amount (Cr)": ["5"]}, ["50000000 INR"]),
        ({"amount_krw_100m": ["70"]}, ["7000000000 KRW"]),
        ({"Amount (RMB 10,000)": ["500"]}, ["5000000 CNY"]),
        ({"Amount ($ x1000)": ["7500"]}, ["7500000 USD"]),
        ({"Amount": ["500000000"], "Ccy": ["JPY"]}, ["500000000 JPY"]),
        ({"Amount": ["500", "2"], "Unit": ["万元", "million USD"]}, ["5000000 CNY", "2000000 USD"]),
        ({"Amount": ["$2M"], "Unit": ["Growth team"]}, ["2000000 USD"]),
        (
            {"Amount": ["$500 millones", "$300.000.000", "$2M"], "Country": ["Chile"] * 3},
            ["", "", "2000000 USD"],
        ),
        ({"Amount (Mio. €)": [1.125, 2.5]}, ["1125000 EUR", "2500000 EUR"]),
        ({"Amount ($M)": ["2.5", "2500000"]}, ["2500000 USD", ""]),
        ({"Amount": ["7500", "12000"]}, ["", ""]),
        ({"Amount": ["$50k"], "Round size": ["$2M"]}, ["2000000 USD"]),
        ({"Montant (M€)": ["2,5"]}, ["2500000 EUR"]),
        ({"Valor (R$ mil)": ["1.500"]}, ["1500000 BRL"]),
        ({"調達額（百万円）": ["300"]}, ["300000000 JPY"]),
        ({"Amount (KES)": ["130000000"]}, ["130000000 KES"]),
        ({"Amount (UGX)": ["130000000", "$2M"]}, ["", "2000000 USD"]),
        ({"Amount (in doubloons)": ["130000000"]}, [""]),
        ({"Amount (approx.)": ["1300000"]}, ["1300000"]),
        ({"Amount ($000)": ["7500"]}, ["7500000 USD"]),
        ({"Amount (€'000s)": ["7,500"]}, ["7500000 EUR"]),
        ({"Amount in INR Cr": ["12.5"]}, ["125000000 INR"]),
        ({"Amount (JPY)": ["¥300M", "$2M"]}, ["300000000 JPY", "2000000 USD"]),
        (
            {"Amount": ["¥300M", "5000万"], "Currency": ["JPY"] * 2},
            ["300000000 JPY", "50000000 JPY"],
        ),
        (
            {
                "Amount": ["¥300M", "¥30M", "¥3M", "$2M"],
                "Country": ["Japan", "China", None, "Canada"],
            },
            ["300000000 JPY", "30000000 CNY", "", "2000000 USD"],
        ),
        ({"Amount": ["500萬元"], "Location": ["Taipei, Taiwan"]}, ["5000000 TWD"]),
        ({"Amount": ["€500 mil", "€2 millones"]}, ["500000 EUR", "2000000 EUR"]),
        ({"Amount": ["$5 mil", "$2 million"]}, ["5000000 USD", "2000000 USD"]),
        ({"Amount": ["Rp 50 M", "Rp 500 juta"]}, ["50000000000 IDR", "500000000 IDR"]),
        ({"Amount": ["500000", "900000"], "Country": ["Germany", "France"]}, ["", ""]),
        ({"Amount": ["500000", "900000"], "Country": ["Germany", "USA"]}, ["500000", "900000"]),
        (
            {
                "Money Raised": ["1000000", "2000000"],
                "Money Raised Currency": ["EUR", "EUR"],
                "Money Raised (in USD)": ["1320000", None],
                "Total Funding Amount": ["9000000", "9000000"],
            },
            ["1200000 EUR", "2000000 EUR"],
        ),
    ],
)
def test_amount_columns(columns, expected):
    assert amounts(columns)[0] == expected


def test_an_unclear_unit_leaves_the_column_out_until_it_is_given():
    found, notes = amounts({"amount": [2.5, 40]})
    assert found == ["", ""] and any("'2.5' has no unit" in n and "--unit" in n for n in notes)
    found, _ = amounts({"amount": [2.5, 40]}, units={"amount": "USD millions"})
    assert found == ["2500000 USD", "40000000 USD"]


def test_size_and_currency_choose_among_equally_busy_investors():
    rounds = {"Angel": "$300k", "Growth": "$40M", "Euro Angel": "€270k"}
    rows = [(name, f"{name} {n}x", size) for name, size in rounds.items() for n in range(12)]
    client = LocalClient(pl.DataFrame(rows, ["investor", "company", "amount"], orient="row"))
    for raising, best in {"$250k": "Angel", "€250k": "Euro Angel", "$900M": "Growth"}.items():
        assert client.recommend(raising=raising).investors[0].name == best
    assert client.recommend(raising="500万").understood[0].value == "$750k"
    terms = client.recommend(raising="300000", explain=True).terms[1:]
    assert [(term.kind, term.name) for term in terms] == [
        ("amount", "$100k to $500k"),
        ("amount", "$200k to $1M"),
    ]
    assert sum(term.weight for term in terms) == pytest.approx(1)
    for unclear in ("lots", "1.5"):
        with pytest.raises(CallError, match="cannot tell the size"):
            client.recommend(raising=unclear)


def test_the_data_settles_the_sign_of_a_query_or_else_it_is_asked_about():
    def asked(amount):
        frame = pl.DataFrame({"investor": ["Alder"], "company": ["Bolt"], "amount": [amount]})
        return LocalClient(frame).recommend(raising="¥100M")

    assert asked("5億円").understood[0].value == "$800k"
    assert asked("500万元").understood[0].value == "$15M"
    assert asked("$2M").unknown_names[0].suggestions == ["100000000 CNY", "100000000 JPY"]
