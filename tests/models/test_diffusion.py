"""The rows against the definition, followed step by step on dense matrices."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from firstcheck_index.engine.ranking import scores_of
from firstcheck_index.models.diffusion import PAPER_BEST
from firstcheck_index.models.registry import parse_model
from firstcheck_index.models.trained import Trained
from tests.harness import events_of, startup

DEALS = st.lists(
    st.tuples(
        st.sampled_from("ABCDE"),
        st.sampled_from("pqrstu"),
        st.sampled_from(["w", "x", "w|y", "x|y|z", "z"]),
        st.sampled_from(["2020-01-01", "2021-01-01"]),
    ),
    min_size=1,
    max_size=14,
)


def step_by_step(events, process, representation, reach, lam, tags):
    invested, tagged = events.investor_company.toarray(), events.company_tag.toarray()
    virtual = invested @ tagged
    links = {"ic": invested, "ct": tagged, "it": virtual if "-w" in representation else virtual > 0}
    links |= {pair[::-1]: weights.T for pair, weights in links.items()}
    values = {"i": np.zeros(len(invested)), "c": np.zeros(len(tagged)), "t": tags}

    def flow(source, target):
        weights = links[source + target].astype(float)
        totals = weights.sum(axis=1 if process == "probs" else 0, keepdims=True)
        return values[source] @ (weights / np.where(totals == 0, 1, totals))

    left, middle, right = representation[:3]
    for _ in range(2 * reach if representation == "tci" else 2 * reach - 1):
        values = {
            left: lam * flow(middle, left),
            right: (1 - lam) * flow(middle, right),
            middle: flow(left, middle) + flow(right, middle),
        }
    return values["i"]


@given(DEALS, st.floats(0, 1), st.data())
def test_the_sum_of_tag_rows_is_the_diffusion_of_the_tag_set(deals, lam, data):
    events = events_of(deals)
    tags = data.draw(st.lists(st.sampled_from(events.tags.names), min_size=1))
    start = np.isin(events.tags.names, tags).astype(float)
    for process, representations in PAPER_BEST.items():
        for representation in representations:
            for reach in range(1, 8):
                model = parse_model(f"{process}-{representation}:reach={reach},lambda={lam}")
                [scores] = scores_of(Trained(model, events), [startup(*tags)])
                expected = step_by_step(events, process, representation, reach, lam, start)
                np.testing.assert_allclose(scores, expected, rtol=1e-5, atol=1e-30)


@given(DEALS, st.data())
def test_the_baselines_follow_their_definitions(deals, data):
    events = events_of(deals)
    tags = data.draw(st.lists(st.sampled_from(events.tags.names), min_size=1))
    asked = np.isin(events.tags.names, tags)
    invested, tagged = events.investor_company.toarray(), events.company_tag.toarray()
    virtual = invested @ tagged
    cosines = tagged @ asked / np.sqrt(tagged.sum(axis=1) * asked.sum())
    expected = {
        "popularity": invested.sum(axis=1),
        "tag-voting": virtual @ asked,
        "tag-voting-normalized": virtual / virtual.sum(axis=0) @ asked,
        "neighbor-cf": invested @ cosines / cosines.sum(),
    }
    for name, literal in expected.items():
        [scores] = scores_of(Trained(parse_model(name), events), [startup(*tags)])
        np.testing.assert_allclose(scores / scores.sum(), literal / literal.sum(), rtol=1e-5)
