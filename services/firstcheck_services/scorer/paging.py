"""Page sizes and page tokens. A token names its version, its offset and its query."""

import re
import zlib
from typing import NamedTuple

from firstcheck.v1.scorer_pb2 import GetInvestorRequest, ListTagsRequest, RecommendRequest
from firstcheck_index.errors import BadInput

MAX_PAGE_SIZE = 1_000
_TOKEN = re.compile(r"([\w-]{1,64})\.([0-9]{1,9})\.([0-9]{1,10})")


class Page(NamedTuple):
    size: int
    offset: int
    version: str
    """Empty on the first page."""
    signature: int

    def next_token(self, version: str, more: bool) -> str:
        return f"{version}.{self.offset + self.size}.{self.signature}" if more else ""


def page_of(
    request: RecommendRequest | ListTagsRequest | GetInvestorRequest, default_size: int
) -> Page:
    """Takes the paging fields out of a request. What is left is the query that a token signs."""
    size, token = request.page_size, request.page_token
    if size or token:
        request.page_size, request.page_token = 0, ""
    if not 0 <= size <= MAX_PAGE_SIZE:
        raise BadInput(f"page_size must be from 1 to {MAX_PAGE_SIZE:,}, not {size:,}")
    signature = zlib.crc32(request.SerializeToString())
    if not token:
        return Page(size or default_size, 0, "", signature)
    parts = _TOKEN.fullmatch(token)
    if not parts:
        raise BadInput("bad page token; pass next_page_token exactly as it was returned")
    if int(parts[3]) != signature:
        raise BadInput("the page token belongs to another query; only page_size may change")
    return Page(size or default_size, int(parts[2]), parts[1], signature)
