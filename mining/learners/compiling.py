"""How this package's kernels are compiled.

Kernels use plain loops on arrays made by the caller. That keeps compilation short, and lets them
do without numba's reference counting (`_nrt`), which costs more than a small kernel's own work.
"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}
_KERNEL_OPTIONS: dict[str, Any] = OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
_ALLOCATING_OPTIONS: dict[str, Any] = _KERNEL_OPTIONS | {"_nrt": True}

kernel: Any = njit(**_KERNEL_OPTIONS)
allocating_kernel: Any = njit(**_ALLOCATING_OPTIONS)  # may make arrays and lists

# Given a literal or a narrower integer, numba would compile each callee a second time.
int64: Any = np.int64


def kernel_calling(*files: str) -> Any:
    """Return a decorator for kernels that call kernels in the named files of this package.

    numba's cache misses a change to a callee in another file. It names its entries after the
    function, so a checksum of those files in the name keeps stale code from being loaded.
    """
    checksum = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in files))

    def decorate(function: Any) -> Any:
        function.__qualname__ += f"_{checksum:08x}"
        return kernel(function)

    return decorate
