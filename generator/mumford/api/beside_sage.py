"""Loads python-flint so that it keeps to its own FLINT. Import this before anything that needs it.

Sage makes the symbols of its FLINT global. A python-flint wheel that is loaded afterwards would
call those, whose structures differ between versions, and crash.
"""

import os
import sys
from importlib import import_module

if "sage" in sys.modules and hasattr(os, "RTLD_DEEPBIND"):
    _flags = sys.getdlopenflags()
    sys.setdlopenflags(_flags | os.RTLD_DEEPBIND)
    try:
        import_module("flint")
    finally:
        sys.setdlopenflags(_flags)
