"""The state folder."""

import os
from pathlib import Path

import platformdirs


def state_folder() -> Path:
    """Created on first use, readable by its owner alone. `TOOLCUT_HOME` moves it."""
    folder = Path(os.environ.get("TOOLCUT_HOME") or platformdirs.user_state_dir("toolcut")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
