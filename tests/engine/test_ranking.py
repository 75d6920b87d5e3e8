"""Every fast path against the plain sum and sort."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from firstcheck_index.engine.scores import top as ranking
from firstcheck_index.engine.scores.top import add


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32),
    investors=st.sampled_from([1, 7, 40, 41, 300, 3000]),
    rows=st.integers(1, 9),
    levels=st.sampled_from([1, 3, 30_000]),
    number_type=st.sampled_from(["int8", "int16", "float32"]),
    allowed_share=st.sampled_from([None, 0, 0.01, 0.7]),
    count=st.sampled_from([1, 10, 100, 5000]),
    pruned=st.booleans(),
)
def test_top_is_exact(seed, investors, rows, levels, number_type, allowed_share, count, pruned):
    rng = np.random.default_rng(seed)
    values = rng.integers(-levels, levels, (rows, investors)).astype(number_type)
    is_sparse = rng.random(rows) < 0.3
    values[is_sparse] *= rng.random((is_sparse.sum(), investors)) < 0.05
    if number_type == "float32":
        values /= 7
    if seed % 2:
        values[0] = -np.sort(-values[0])  # As a prior falls, so that blocks do get skipped.
    weights = rng.choice([1, 1, 0.75, 1 / 3], rows).tolist()
    allowed = rng.random(investors) < (1 if allowed_share is None else allowed_share)

    total = add(list(values), weights)
    np.testing.assert_allclose(total, weights @ values.astype(float), atol=1e-5 * levels)
    expected = sorted(np.flatnonzero(allowed).tolist(), key=lambda at: (-total[at], at))[:count]

    with patch.multiple(ranking, WHOLE=40 if pruned else 10**6, HEAD=16, BLOCK=8):
        laid_out = [
            ranking.scatter(investors, row.nonzero()[0], row[row != 0])
            if sparse
            else ranking.lay_out(row)
            for row, sparse in zip(values, is_sparse, strict=True)
        ]
        if allowed_share is not None:
            few = ranking.only_row(investors, np.flatnonzero(allowed))
            laid_out.append(few if seed % 3 else ranking.filter_row(allowed))
            weights.append(weights[-1])
        assert ranking.top(laid_out, weights, count) == (expected, total[expected].tolist())
