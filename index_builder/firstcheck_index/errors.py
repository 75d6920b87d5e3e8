"""Failures that a user can act on. Each message is one line: what is wrong, and what to do."""


class FirstcheckError(Exception):
    """Base of every error whose message is safe to show to a user or a caller."""


class BadInput(FirstcheckError):
    """A file, option or request is wrong in itself."""


class NotFound(FirstcheckError):
    """A named model, investor or version is not in the index."""


class Refused(FirstcheckError):
    """The request is well formed, but the data or the store is in no state to meet it."""


class Unavailable(FirstcheckError):
    """Redis cannot be reached or holds no index yet. Trying again may work."""


class LoadFailed(FirstcheckError):
    """Redis has a version, but this scorer could not load it. Waiting will not help."""


class Damaged(FirstcheckError):
    """A stored key is missing or fails its checksum."""


class VersionGone(FirstcheckError):
    """A page token names an index version that is no longer kept."""


class Overloaded(FirstcheckError):
    """A limit on work in progress was reached."""


class Unauthenticated(FirstcheckError):
    """The call carries no valid bearer token."""
