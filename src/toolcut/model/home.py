"""Where state is kept."""

import os
from pathlib import Path

import platformdirs


def state_path() -> Path:
    """The user's state folder, which may not exist yet. `TOOLCUT_HOME` moves it."""
    return Path(os.environ.get("TOOLCUT_HOME") or platformdirs.user_state_dir("toolcut")).expanduser()
