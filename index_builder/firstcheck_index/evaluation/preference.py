"""The paper's two statistics of domain preference, for investors with five or more companies."""

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Sparse, binary, counts
from firstcheck_index.data.events import Events

MIN_COMPANIES = 5


def domain_preference(events: Events, shuffled: bool = False) -> tuple[Floats, Floats]:
    """For each investor, the share of the portfolio that has its commonest tag, and the share in
    its largest group of companies connected by shared tags.

    Shuffling deals the same investments out at random, so portfolio sizes stay as they are.
    """
    links = events.investor_company
    if shuffled:
        companies = np.random.default_rng(0).permutation(links.indices)
        links = binary(csr_array((links.data.copy(), companies, links.indptr.copy()), links.shape))
    links = links[np.flatnonzero(np.diff(links.indptr) >= MIN_COMPANIES)]
    sizes = np.diff(links.indptr)
    if not len(sizes) or not len(events.tags):
        return np.zeros(0), np.zeros(0)
    favourite = (links @ events.company_tag).max(axis=1).toarray()
    return favourite / sizes, _largest_groups(links, events.company_tag) / sizes


def _largest_groups(links: Sparse, company_tag: Sparse) -> Floats:
    """All portfolios form one graph, of (investor, company) and (investor, tag) nodes."""
    from scipy.sparse.csgraph import connected_components  # It would slow every start.

    investor = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
    edges = company_tag[links.indices].tocoo()
    tag_node = np.unique(investor[edges.row] << 32 | edges.col, return_inverse=True)[1]
    nodes = links.nnz + len(tag_node)
    graph = counts(edges.row, links.nnz + tag_node, (nodes, nodes))
    group = connected_components(graph, directed=False)[1][: links.nnz]
    return np.maximum.reduceat(np.bincount(group)[group], links.indptr[:-1]).astype(np.float64)
