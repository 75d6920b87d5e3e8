"""Model names, and the MODEL strings that users type: NAME or NAME:key=value,..."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.data.events import Events
from firstcheck_index.errors import BadInput
from firstcheck_index.models import baselines
from firstcheck_index.models.blend.model import blend
from firstcheck_index.models.diffusion import PAPER_BEST, diffusion
from firstcheck_index.models.fitted import Fitted
from firstcheck_index.models.layout import Layout, rare_below

MAX_REACH = 50
DEFAULT_MODEL = "blend"
DEFAULT_MODELS = (DEFAULT_MODEL, *(f"probs-{name}" for name in PAPER_BEST["probs"]), "popularity")
"""What an index holds unless told otherwise."""
EVALUATED_ONLY = "bpr-mf"
LOG_ODDS_TYPE, LOG_ODDS_STEP = "int8", 1 / 16
"""How a blended model's rows are stored. Log odds from -8 to 8 fit."""


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    """The MODEL string in its one fixed spelling, without parameters that are the default."""
    train: Callable[[Events], Fitted]
    blended: bool = False
    """See `Layout`. A blended model has rows for every attribute, and the others for tags."""
    uses_tags: bool = True

    def layout(self, events: Events) -> Layout:
        """Its dense rows, which are known before any training."""
        used = events.attributes if self.blended else [TAG.name] * self.uses_tags
        names = tuple(name for name in used if events.attributes[name].has_rows)
        layout = Layout(names, self.blended, rare_below=rare_below(events, names, self.blended))
        if self.blended:
            return replace(layout, unit=LOG_ODDS_STEP, number_type=LOG_ODDS_TYPE)
        return layout

    def dense_bytes(self, events: Events) -> int:
        layout = self.layout(events)
        an_investor = sum(layout.type_of(kind).itemsize for kind, _ in layout.dense_keys(events))
        return len(events.investors) * an_investor


_WITHOUT_PARAMETERS = {
    model.name: model
    for model in (
        Model("blend", blend, blended=True),
        Model("popularity", baselines.popularity, uses_tags=False),
        Model("tag-voting", baselines.tag_voting),
        Model("tag-voting-normalized", baselines.tag_voting_normalized),
        Model("neighbor-cf", baselines.neighbor_cf),
    )
}
_DIFFUSIONS = [f"{process}-{name}" for process, names in PAPER_BEST.items() for name in names]
SERVED_NAMES = (*_WITHOUT_PARAMETERS, *_DIFFUSIONS)


def parse_model(text: str) -> Model:
    """The served model that a MODEL string names.

    >>> parse_model("ProbS-cit-w: lambda=.360, reach=2").name
    'probs-cit-w:reach=2,lambda=0.36'
    >>> parse_model("probs-cit-w:reach=4").name
    'probs-cit-w'
    """
    name, _, settings = "".join(text.lower().split()).partition(":")
    if name == EVALUATED_ONLY:
        raise BadInput(f"{name} is no sum of rows: it can be evaluated, but not built or served")
    if name not in SERVED_NAMES:
        known = ", ".join((*SERVED_NAMES, EVALUATED_ONLY))
        raise BadInput(f"unknown model {name[:60]!r}; the models are {known}")
    if name in _WITHOUT_PARAMETERS:
        if settings:
            raise BadInput(f"the model {name} takes no parameters")
        return _WITHOUT_PARAMETERS[name]
    process, _, shape = name.partition("-")
    default = PAPER_BEST[process][shape]
    reach, lam = _parameters(settings, *default)
    if (reach, lam) != default:
        name += f":reach={reach},lambda={lam}"
    return Model(
        name, partial(diffusion, process=process, representation=shape, reach=reach, lam=lam)
    )


def parse_models(texts: Sequence[str]) -> list[Model]:
    """The distinct models for an index, with the one that answers by default first."""
    models = {model.name: model for model in map(parse_model, texts or DEFAULT_MODELS)}
    return sorted(models.values(), key=lambda model: model.name != DEFAULT_MODEL)


def _parameters(settings: str, reach: int, lam: float) -> tuple[int, float]:
    for setting in filter(None, settings.split(",")):
        key, _, value = setting.partition("=")
        try:
            if key == "reach" and 1 <= int(value) <= MAX_REACH:
                reach = int(value)
            elif key in ("lambda", "λ") and 0 <= float(value) <= 1:
                lam = float(value)
            else:
                raise ValueError(setting)
        except ValueError:
            raise BadInput(
                f"bad model parameter {setting[:60]!r}; give reach=1..{MAX_REACH} or lambda=0..1"
            ) from None
    return reach, lam
