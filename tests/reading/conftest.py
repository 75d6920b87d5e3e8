import pytest

from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import read_events


@pytest.fixture
def read(tmp_path):
    """Reads each text or byte string as a file, with the options given by keyword."""

    def read(*contents, **options):
        paths = [tmp_path / f"deals{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_events(paths, ReadOptions(**options))

    return read
