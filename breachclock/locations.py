"""Where the installation keeps its state. The launcher needs this before Django starts."""

import os
from pathlib import Path


def data_dir() -> Path:
    if chosen := os.environ.get("BREACHCLOCK_DATA_DIR"):
        return Path(chosen).expanduser().resolve()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "breachclock"
