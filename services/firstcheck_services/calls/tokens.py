"""Bearer tokens, checked the same way over gRPC and HTTP."""

import hmac
from collections.abc import Sequence

from firstcheck_index.errors import Unauthenticated


def check_token(tokens: Sequence[str], authorization: str) -> None:
    """Refuse a call unless its `authorization` header carries one of the `tokens`."""
    scheme, _, offered = authorization.partition(" ")
    matches = [hmac.compare_digest(offered.strip().encode(), token.encode()) for token in tokens]
    if scheme.lower() != "bearer" or not any(matches):
        raise Unauthenticated("this server needs a valid bearer token")
