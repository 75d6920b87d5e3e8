"""Each measure and each model, in a line."""

from firstcheck_index.models.diffusion import PAPER_BEST

MEASURES = {
    "Recall@10": "The share of real investors who are in the top ten. Higher is better.",
    "RS": "Ranking score: how far down the whole list a real investor comes, on average. 0.1 is a"
    " tenth of the way, and 0.5 is chance. Lower is better.",
    "AUC": "The chance that a real investor is ranked above one who did not invest.",
    "NDCG@10": "Like recall, but a place counts for more the higher it is. 1 is a perfect top ten.",
    "MRR": "One over the rank of a startup's best-placed real investor, on average.",
    "Coverage": "The share of all investors who are in some startup's top ten.",
    "Popularity bias": "How many times larger the recommended investors' portfolios are than the"
    " real investors'.",
    "Ranges": "95% intervals, from resampling the startups. Two models are compared on the same"
    " resamples, so a gap can be clear even where their own ranges overlap.",
}
_MODELS = {
    "blend": "The default. It weighs recent activity, sector, stage, place and round size.",
    "popularity": "The investors with the most companies, whatever the startup.",
    "tag-voting": "Counts an investor's companies that have each of the startup's tags.",
    "tag-voting-normalized": "Tag voting in which a rare tag counts as much as a common one.",
    "neighbor-cf": "Companies with similar tags vote for their investors.",
    "bpr-mf": "Matrix factorisation, borrowing from the six most similar companies. Never served.",
}
_PROCESSES = {"probs": "spreading", "heats": "averaging"}
_LAYERS = {"c": "companies", "i": "investors", "t": "tags"}


def model_line(model: str) -> str:
    """What a model does, given its MODEL string or the name of a user's own."""
    name, _, settings = "".join(model.lower().split()).partition(":")
    process, _, shape = name.partition("-")
    if shape not in PAPER_BEST.get(process, ()):
        return _MODELS.get(name, "A scoring function of your own.")
    chain = "–".join(_LAYERS[layer] for layer in shape.removesuffix("-w"))
    weighted = ", weighted by portfolio" * shape.endswith("-w")
    tuned = "" if settings else ", at the paper's reach and λ"
    return f"The paper's diffusion, {_PROCESSES[process]} over {chain}{weighted}{tuned}."
