"""SQLite: schema, migrations and queries."""

import sys
from importlib import import_module

# sqlite-utils loads NumPy if it can, for column types that we do not use. That would make the daemon larger, and on
# a processor that NumPy refuses it would end the daemon before the console could say why.
if "numpy" not in sys.modules:
    sys.modules["numpy"] = None  # type: ignore[assignment]  # makes the import raise ImportError
    import_module("sqlite_utils")
    del sys.modules["numpy"]
