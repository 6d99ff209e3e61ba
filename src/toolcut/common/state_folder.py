"""Where state is kept."""

import os
from pathlib import Path

import platformdirs


def state_path() -> Path:
    """The user's state folder, which may not exist yet. `TOOLCUT_HOME` moves it."""
    return Path(os.environ.get("TOOLCUT_HOME") or platformdirs.user_state_dir("toolcut")).expanduser()


def state_folder() -> Path:
    """The state folder, created on first use and readable by its owner alone."""
    folder = state_path()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
