"""The state folder."""

from pathlib import Path

from toolcut.model.home import state_path


def state_folder() -> Path:
    """Created on first use, readable by its owner alone. `TOOLCUT_HOME` moves it."""
    folder = state_path()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
