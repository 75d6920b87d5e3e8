"""Page sizes and page tokens. A token names its version, its offset and its query."""

import re
import zlib
from typing import NamedTuple

from firstcheck_index.errors import BadInput

MAX_PAGE_SIZE = 1_000
_TOKEN = re.compile(r"([\w-]{1,64})\.([0-9]{1,9})\.([0-9a-f]{1,8})")


class Page(NamedTuple):
    size: int
    offset: int = 0
    version: str = ""
    """Empty on the first page."""
    signature: str = ""

    def next_token(self, version: str, query: object, more: bool) -> str:
        """The token for the page after this one, once this one's has proved to fit the query."""
        signature = f"{zlib.crc32(repr(query).encode()):x}"
        if self.version and signature != self.signature:
            raise BadInput("the page token belongs to another query; only page_size may change")
        return f"{version}.{self.offset + self.size}.{signature}" if more else ""


def page_of(size: int, token: str, default_size: int) -> Page:
    if not 0 <= size <= MAX_PAGE_SIZE:
        raise BadInput(f"page_size must be from 1 to {MAX_PAGE_SIZE:,}, not {size:,}")
    if not token:
        return Page(size or default_size)
    if parts := _TOKEN.fullmatch(token):
        return Page(size or default_size, int(parts[2]), parts[1], parts[3])
    raise BadInput("bad page token; pass next_page_token exactly as it was returned")
