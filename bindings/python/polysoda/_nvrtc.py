"""Tells the C library about an NVRTC that pip installed."""

import importlib.util
import os
from pathlib import Path


def use_pip_package() -> None:
    """The oldest release is preferred, since its code runs on the most drivers."""
    spec = importlib.util.find_spec("nvidia")
    folders = (spec and spec.submodule_search_locations) or []
    found = [path for folder in folders for path in Path(folder).glob("*/lib/libnvrtc.so.1[2-9]")]
    if found:
        os.environ.setdefault("POLYSODA_NVRTC", str(min(found, key=lambda path: path.name)))
