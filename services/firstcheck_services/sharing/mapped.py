"""Objects in a file, written so that a process that maps the file copies almost none of them.

Arrays come back as read-only views of the file. Long lists, and long dictionaries of texts, come
back packed into such arrays. Each is a pickle, so only our own processes may write the file.
"""

import io
import mmap
import pickle
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from firstcheck_services.sharing.packed import PackedDict, PackedList

LONG = 2_000
"""A shorter collection is copied, which costs little room and makes it quicker to use."""
_ALIGNMENT = 64


class _Packer(pickle.Pickler):
    """`persistent_id` is the one hook that sees plain lists and dictionaries."""

    def persistent_id(self, thing: Any) -> PackedList | PackedDict | None:
        if type(thing) is list and len(thing) >= LONG:
            return PackedList(thing)
        if type(thing) is dict and len(thing) >= LONG and set(map(type, thing)) == {str}:
            return PackedDict(thing)
        return None


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, packed: Any) -> Any:
        return packed


def write_object(file: IO[bytes], thing: object) -> None:
    """Append an object to a file: first all but its arrays, and then those."""
    outline, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
    _Packer(outline, protocol=5, buffer_callback=arrays.append).dump(thing)
    pickle.dump((outline.getvalue(), [array.raw().nbytes for array in arrays]), file)
    for array in arrays:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        file.write(array.raw())


def map_objects(descriptor: int) -> Iterator[Any]:
    """The objects in an open file. It stays mapped for as long as any of their arrays lives."""
    mapping = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    whole = memoryview(mapping)
    while mapping.tell() < len(mapping):
        outline, sizes = pickle.load(mapping)
        arrays = []
        for size in sizes:
            start = mapping.tell() + -mapping.tell() % _ALIGNMENT
            arrays.append(whole[start : start + size])
            mapping.seek(start + size)
            np.frombuffer(arrays[-1], np.uint8)[:: mmap.PAGESIZE].sum()  # No call waits for a page.
        yield _Unpacker(io.BytesIO(outline), buffers=arrays).load()
