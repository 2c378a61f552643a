"""How this package's kernels are compiled.

Kernels use plain loops on arrays made by the caller. That keeps compilation short, and lets them
do without numba's reference counting (`_nrt`), which costs more than a small kernel's own work.
numba's cache misses a change to a callee in another file, so kernels call only their neighbours.
"""

from typing import Any

from numba import njit

OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}
_KERNEL_OPTIONS: dict[str, Any] = OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}

kernel: Any = njit(**_KERNEL_OPTIONS)
