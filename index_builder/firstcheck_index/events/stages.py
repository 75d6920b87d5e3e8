"""One small vocabulary of stages, for files and queries alike."""


def canonical_stage(spelling: str) -> str:
    """The usual name of a stage. An unknown stage stays as it is."""
    return spelling.strip()
