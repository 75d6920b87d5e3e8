"""Every sentence of an explained answer, recounted from raw rows with plain pandas.

`rows` has one investor in one round a row: investor, company, date, tags (a set), stage, places (a
list, narrowest first), usd, currency and led. Nothing here comes from firstcheck.
"""

import re

import pandas as pd
import pytest

SIZES = {"k": 1e3, "M": 1e6, "B": 1e9}


def dollars(text):
    return float(text[1:-1]) * SIZES[text[-1]]


def in_range(usd, name):
    if name.startswith("under "):
        return usd < dollars(name[6:])
    if name.startswith("over "):
        return usd > dollars(name[5:])
    return usd.between(*map(dollars, name.split(" to ")))


def key(text):
    return re.sub(r"[\W_]", "", text.casefold())


def with_context(rows):
    """Each row with all of its company's tags, and whether its round names a lead."""
    tags = rows.groupby("company")["tags"].agg(lambda sets: {*map(key, set().union(*sets))})
    equity = ~rows["stage"].fillna("").str.contains("(?i)^(?:grant|debt|non.equity|.*crowdfunding)")
    rows = rows.assign(equity=equity, led=rows["led"] & equity)
    has_lead = rows.groupby(["company", "date"], dropna=False)["led"].transform("any") & equity
    return rows.assign(tags=rows["company"].map(tags), has_lead=has_lead)


def tagged(own, tag):
    return own[own["tags"].map(lambda tags: key(tag) in tags).astype(bool)]


def counted_by(own, phrase):
    """The rows that a phrase such as "rounds of $1M to $5M" counts, and those that could tell."""
    if found := re.fullmatch(r"rounds? of (.*)", phrase):
        return in_range(own["usd"], found[1]), own["usd"].notna()
    if found := re.fullmatch(r"rounds? in ([A-Z]{3})", phrase):
        return own["currency"] == found[1], own["usd"].notna()
    if found := re.fullmatch(r"deals? in (.*)", phrase):
        name, *wider = found[1].removesuffix(" area").split(", ")
        inside = own["places"].map(lambda places: places.count(name) > wider.count(name))
        return inside, own["places"].map(bool)
    found = re.fullmatch(r"(.*) rounds?", phrase)
    assert found, f"an unknown sentence: {phrase}"
    return own["stage"].fillna("").map(key) == key(found[1]), own["stage"].notna()


def check_sentence(sentence, own, rows, asked):
    lack, _, because = sentence.partition("; here because of its ")
    if because:
        check_sentence(lack, own, rows, asked)
        if because != "overall activity":
            check_sentence(because, own, rows, asked)
    elif found := re.fullmatch(
        r"([\d,]+) (.*) compan(?:y|ies)(?:,(?: the latest)? in (\d+))?", lack
    ):
        backed = tagged(own, found[2])
        assert backed["company"].nunique() == int(found[1].replace(",", ""))
        assert found[3] == (None if backed["date"].isna().all() else str(backed["date"].max().year))
    elif found := re.fullmatch(r"Listed on only ([12]) deals? in this data", lack):
        assert len(own) == int(found[1])
    elif re.fullmatch(r"No deals in any of these \d+ sectors", lack):
        assert all(tagged(own, tag).empty for tag in asked)
    elif found := re.fullmatch(r"No (.*) deals", lack):
        assert all(tagged(own, tag).empty for tag in re.split(", | or ", found[1]))
    elif found := re.fullmatch(r"(\d+) rounds? with (.*), who has said yes: .*", lack):
        theirs = rows[rows["investor"] == found[2]]
        assert len(own.merge(theirs, on=["company", "date"])) == int(found[1])
    elif found := re.fullmatch(r"Backed (.*) in another round than (.*), who has said yes", lack):
        theirs = rows[rows["investor"] == found[2]]
        assert {*own["company"]} & {*theirs["company"]}
        assert own.merge(theirs, on=["company", "date"]).empty
    elif found := re.fullmatch(r"The data gives no (\w+) for its deals", lack):
        phrase = {"region": "deals in X", "stage": "X rounds"}.get(found[1], "rounds in USD")
        assert not counted_by(own, phrase)[1].any()
    else:
        count, phrase, hedge = re.fullmatch(
            r"(No|[\d,]+) (.*?)(, where the \w+ is known)?", lack
        ).groups()
        matching, known = counted_by(own, phrase)
        assert matching.sum() == (0 if count == "No" else int(count.replace(",", "")))
        assert count != "No" or bool(hedge) != known.all()


def check_facts(facts, own, rows):
    activity = f"{len(own):,} deal{'s' * (len(own) != 1)}"
    if own["date"].notna().any():
        named = re.search(r"since (\S+),", facts.activity_text)
        since = named[1] if named else rows["date"].max() - pd.Timedelta(days=364)
        period = f"since {since}" if named else "in the data's last year"
        activity += f", {(own['date'] >= since).sum():,} {period}, latest {own['date'].max():%F}"
    assert facts.activity_text == activity
    assert facts.HasField("recent_deals") == own["date"].notna().any()
    rounds, led = own["has_lead"].sum(), own["led"].sum()
    leads = f"Led {led or 'none'} of {rounds:,} round{'s' * int(rounds != 1)} with a known lead"
    assert facts.leads_text == (leads if rounds else "")
    sizes = own["usd"][own["equity"]].dropna()
    usual = sizes.quantile([0.25, 0.75]).tolist() if len(sizes) > 1 else [0, 0]
    assert [facts.usual_round_low, facts.usual_round_high] == pytest.approx(usual, abs=1)


def check_role(investor, own):
    counts = r"Usually (leads|follows): led (\w+) of (\d+) rounds(?: of (.*))? with a known lead"
    if found := investor.role and re.fullmatch(counts, investor.role_text):
        rounds = own[own["has_lead"] & (in_range(own["usd"], found[4]) if found[4] else True)]
        assert (str(rounds["led"].sum() or "none"), len(rounds)) == (found[2], int(found[3]))
        assert (rounds["led"].mean() > 0.5) == (found[1] == "leads") == (investor.role == "lead")
    assert bool(found) == bool(investor.role_text)


def check_held_back(sentence, own, leaders, rows):
    """`leaders` are the rows of each of the first ten."""

    def count(phrase, own):
        """How many of some rows a phrase counts, and how many could tell."""
        if phrase.endswith(" in all"):
            return len(own), len(own)
        if phrase.endswith("last year"):
            return (own["date"] > rows["date"].max() - pd.Timedelta(days=365)).sum(), len(own)
        if found := re.fullmatch(r"(.*) deals?", phrase):
            return len(tagged(own, found[1])), len(own)
        return [int(marks.sum()) for marks in counted_by(own, phrase)]

    for clause in re.sub("^I", "i", sentence[:-1]).split(", and "):
        clause = clause.removeprefix("it has ")
        if found := re.fullmatch(r"its last deal was in (\d+)", clause):
            assert own["date"].max().year == int(found[1])
        elif found := re.fullmatch(r"only (\d+) (.*) out of (\d+)( with a known \w+)?", clause):
            assert [*count(found[2], own)] == [int(found[1]), int(found[3])]
        elif found := re.fullmatch(r"(\d+) (.*) \(the first ten typically have (\d+)\)", clause):
            theirs = sorted(count(found[2], leader)[0] for leader in leaders)
            assert count(found[2], own)[0] == int(found[1]) < int(found[3]) == theirs[4]
        elif clause != "No one count sets it apart from the first ten":
            check_sentence(clause[0].upper() + clause[1:], own, rows, ())


def check_answer(answer, rows, given=()):
    """`rows` have been through `with_context`. Each of the `given` tags must be answered."""
    for investor in answer.investors:
        own = rows[rows["investor"] == investor.name]
        check_facts(investor.facts, own, rows)
        check_role(investor, own)
        for sentence in investor.reasons:
            try:
                check_sentence(sentence, own, rows, [*given, *answer.inferred_tags])
            except AssertionError as error:
                raise AssertionError(f"{investor.name}: {sentence}") from error
        said = " | ".join(investor.reasons)
        assert "in any of these" in said or all(tag in said for tag in given)
