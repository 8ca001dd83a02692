"""Named arrays as bytes, for what detection hands to the daemon to keep."""

import io
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def pack_arrays(arrays: Arrays) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return zlib.compress(packed.getvalue(), 1)


def unpack_arrays(packed: bytes) -> Arrays:
    """Empty if the bytes are damaged, which zlib's checksum shows."""
    try:
        return dict(np.load(io.BytesIO(zlib.decompress(packed))))
    except (zlib.error, ValueError, EOFError):
        return {}
