"""Where compiled kernels are kept. Asking does not import Numba."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def kernel_folder() -> Path:
    root = os.environ.get("PLUSPHASE_CACHE") or user_cache_path("plusphase", appauthor=False)
    return Path(root) / "kernels"
