"""Replaying later startups against a running scorer, to check what it really answers."""

import time
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck.v1.scorer_pb2 import GetIndexResponse, RankQuery, RecommendRequest
from firstcheck_client import Client
from firstcheck_client.tables.cohorts import fields_of
from firstcheck_index.arrays import row_of
from firstcheck_index.data.days import day_text
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.engine.scores.top import mean_ranks
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.evaluation.metrics import TOP, Outcome
from firstcheck_index.pitches.reader import Pitch
from firstcheck_index.progress import Progress
from firstcheck_index.queries.split import Split
from firstcheck_services.evaluation.profile import profile
from firstcheck_services.evaluation.results import Results
from firstcheck_services.evaluation.study import ALL, expanded, splits_of

_BATCH = 100


def replay_live(
    client: Client, events: Events, origin: Origin, request: pb.EvaluateRequest, progress: Progress
) -> pb.Evaluation:
    """Unless the request says otherwise, split where the index stops and try all its models."""
    if request.each_attribute:
        raise BadInput("leaving attributes out needs new training, so it cannot be done live")
    index = client.get_index()
    if index.until and not (request.cutoffs or request.test_fractions):
        request = pb.EvaluateRequest(
            models=request.models,
            scenario=request.scenario,
            rolling=request.rolling,
            cutoffs=[index.until],
            with_ranks=request.with_ranks,
        )
    split, *others = splits_of(events, request)
    if others:
        raise BadInput("an index has one cutoff, so a live replay takes one split")
    _check(index, split)
    models = expanded(request.models or [ALL], index.models)
    outcomes = {m: _ask(client, index.index_version, m, split, progress) for m in models}
    data = profile(events, origin)
    data.index_version = index.index_version
    results = Results(request)
    results.add(replace(split, read_pitch=partial(_read_there, client, models[0], split)), outcomes)
    return results.evaluation(data)


def _read_there(client: Client, model: str, split: Split, text: str, ignored: object) -> Pitch:
    names = client.recommend(pitch=text, model=model, page_size=1).inferred_tags
    tags = (tag for name in names for tag in split.train.tags.matches(name))
    return Pitch(dict.fromkeys(tags, 1.0), None)


def _check(index: GetIndexResponse, split: Split) -> None:
    cutoff = day_text(split.cutoff)
    remedy = f"build these files with --until {cutoff} in a namespace of its own"
    if index.last_date >= cutoff:
        raise Refused(f"the index has seen the test period, up to {index.last_date}; {remedy}")
    if (index.events, index.investors) != (len(split.train), len(split.train.investors)):
        raise Refused(
            f"the index has {index.events:,} events of {index.investors:,} investors, but the"
            f" training period has {len(split.train):,} of {len(split.train.investors):,}; {remedy}"
        )


def _ask(client: Client, version: str, model: str, split: Split, progress: Progress) -> Outcome:
    investors = split.train.investors
    ranks, tied, recommended, seconds = [], [], [], []
    for first in range(0, len(split.targets), _BATCH):
        startups = [fields_of(startup) for startup in split.targets[first : first + _BATCH]]
        queries = [
            RankQuery(**startup, investors=[investors.ids[i] for i in row_of(split.pairs, at)])
            for at, startup in enumerate(startups, start=first)
        ]
        placed = client.rank_investors(queries=queries, model=model)
        started = time.perf_counter()
        pages = client.batch_recommend(
            requests=[RecommendRequest(**fields, model=model, page_size=TOP) for fields in startups]
        ).responses
        seconds.append((time.perf_counter() - started) / len(startups))
        if {placed.index_version, pages[0].index_version} != {version}:
            raise Refused(
                "the scorer moved to another index version during the replay; run it again"
            )
        ranks += [rank for result in placed.results for rank in result.ranks]
        tied += [ties for result in placed.results for ties in result.ties]
        recommended += [investors.by_id.get(found.id) for page in pages for found in page.investors]
        progress(f"Asking for {model}", first + len(startups), len(split.targets))
    if None in recommended:
        raise Refused("the index has investors that these files do not; it was built from others")
    # A mean rank is the number of investors above, plus the middle of its tie.
    above = ranks - mean_ranks(0, tied)
    return Outcome(above.astype(np.int64), np.array(tied), np.array(recommended), median(seconds))
