import pytest

from firstcheck_index.errors import Refused
from firstcheck_index.evaluation import scenarios
from firstcheck_index.queries.split import cutoff_day, split_at
from tests.harness import events_of, startup

PAST = [
    ("Alder", "Old", "food|ai", "2020-01-01"),
    ("Birch", "Older", "food", "2020-01-01"),
    ("Cedar", "Oldest", "food", "2020-01-01"),
]
FUTURE = [
    ("Alder", "Bolt", "ai|food|new", "2021-01-01", "seed", "West"),
    ("Birch", "Dune", "food", "2021-01-01", "series-b"),
    ("Cedar", "Fern", "new", "2021-01-01", "series-a"),
    ("Alder", "Gale", "food", "2021-01-01"),
]


def split_of(future):
    events = events_of([*PAST, *future])
    return split_at(events, cutoff_day(events))


def test_early_stage_keeps_targets_up_to_series_a_with_their_own_pairs():
    split = scenarios.early_stage(split_of(FUTURE))
    assert [target.texts["stage"] for target in split.targets] == [["seed"], ["series-a"]]
    assert [split.train.investors[at] for at in split.pairs.indices] == ["Alder", "Cedar"]
    with pytest.raises(Refused, match="series A or earlier"):
        scenarios.early_stage(split_of(FUTURE[1::2]))


def test_tags_only_hides_everything_else():
    assert scenarios.tags_only(split_of(FUTURE)).targets[0] == startup("ai", "food", "new")


def test_one_tag_is_the_rarest_known_one():
    rarest = [startup("ai"), startup("food"), startup(), startup("food")]
    assert scenarios.one_tag(split_of(FUTURE)).targets == rarest
