import pytest

from firstcheck_index.attributes.stages import canonical_stage

SPELLINGS = {
    "pre-seed": "Pre-Seed|pre_seed|Pre-seed+|种子前",
    "seed": "Seed Round|Seed VC|Seed+|Series Seed|Seed / Angel Funding|种子轮",
    "angel": "Angel|Angel (individual)|天使轮|天使+轮",
    "pre-series-a": "Pre-Series A|pre-A|Pre-A轮",
    "series-a": "Series A|series_a|A|A+轮|Series A2|Sereis A|Pre-B轮",
    "series-b": "Series B1|Series B - II|B轮|Series B Extension",
    "series-c+": "Series C|D轮|F轮-上市前|Pre-IPO",
    "venture": "Venture - Series Unknown|Early Stage VC|Later Stage VC|LATE VC",
    "strategic": "Corporate Round|战略投资|Corporate Minority",
    "private-equity": "Private Equity Round|PE Growth/Expansion",
    "debt": "Debt Financing|Term Loan|债权融资",
    "grant": "Grant",
    "crowdfunding": "Equity Crowdfunding|股权众筹",
    "acquisition": "Acquired|Acquisition|Acquired by Alder|Merger|Merger/Acquisition|M&A|M & A"
    "|Mergers and Acquisitions|Buyout|Buyout/LBO|Management Buy-Out|Acq - Pending|Acqui-hire"
    "|并购|被收购|收购|战略并购|私有化",
    "ipo": "IPO|Initial Public Offering|Listing|Direct Listing|SPAC|SPAC IPO|De-SPAC|Reverse Merger"
    "|IPO上市|已上市|借壳上市|科创板上市|新三板|新三板挂牌",
    "post-ipo": "Post-IPO Equity|post_ipo_debt|PIPE|IPO上市后|上市公司定增|新三板定增|定向增发",
}


@pytest.mark.parametrize("stage", SPELLINGS)
def test_each_spelling_gives_its_own_stage(stage):
    spellings = [stage, *SPELLINGS[stage].split("|")]
    assert {it: canonical_stage(it) for it in spellings} == dict.fromkeys(spellings, stage)


@pytest.mark.parametrize("spelling", ["ICO", "股权转让", "Bridge Round", "Secondary Market"])
def test_any_other_stage_stays_as_it_is(spelling):
    assert canonical_stage(spelling) == spelling
