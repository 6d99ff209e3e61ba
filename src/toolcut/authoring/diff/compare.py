"""What changed for the selected tools between two versions of a toolset or of its description."""

import os
from pathlib import Path
from typing import Any

from toolcut.authoring.diff.changes import Change, Diff, changes_between
from toolcut.authoring.diff.loading import read_side
from toolcut.authoring.diff.recording import record
from toolcut.authoring.diff.snapshots import Snapshot, stored_snapshot
from toolcut.authoring.loading import open_toolset
from toolcut.common.errors import ToolcutError
from toolcut.sources.settings_file import holds_settings, read_settings
from toolcut.toolset import Toolset


def diff(old: Any, new: Any, *, config: Any = None, **settings: Any) -> Diff:
    """Compare two sides, each a toolcut.yaml, a description, a Toolset or a snapshot. Nothing is sent to the API.

    A side that is a bare description is cut by `config`, a toolcut.yaml, or else by the other side's own.
    """
    stored = [stored_snapshot(side) for side in (old, new)]
    bare = [found is None and _is_description(side) for side, found in zip((old, new), stored, strict=True)]
    if config is None and sum(bare) == 1:
        other = bare.index(False)
        config = _config_of((old, new)[other], stored[other])
    (before, _), (after, misfits) = (
        (found, []) if found else _read(side, config if is_bare else None, settings)
        for side, found, is_bare in zip((old, new), stored, bare, strict=True)
    )
    explained = {(change.tool, change.where) for change in misfits}
    found_changes = changes_between(before, after)
    changes = [*misfits, *(c for c in found_changes if (c.tool, c.where) not in explained or "removed" not in c.kind)]
    return Diff(sorted(changes, key=lambda change: (not change.breaking, change.is_wording)))


def snapshot(source: Any, *, config: Any = None, **settings: Any) -> Snapshot:
    """The selected tools, for a later `diff`. Its `to_json()` is the text to commit."""
    taken, misfits = _read(source, config, settings)
    if misfits:
        raise ToolcutError(misfits[0].message)
    return taken


def _is_description(side: Any) -> bool:
    if isinstance(side, dict):
        return not holds_settings(side)
    return not isinstance(side, Toolset | list | tuple) and read_settings(side, {}, offline=True)[1].file is None


def _config_of(side: Any, stored: Snapshot | None) -> Any:
    if stored is None:
        if not isinstance(side, Toolset):
            return side
        options = side.apis[0].options
        return None if _is_description(options.source) else options.source
    if stored.config is None:
        return None
    beside = Path(side).with_name(Path(stored.config).name) if isinstance(side, str | os.PathLike) else None
    if beside is None or not beside.is_file():
        raise ToolcutError(f"the snapshot's tools were chosen by {stored.config}; name that file with --config")
    return beside


def _read(side: Any, config: Any, settings: dict[str, Any]) -> tuple[Snapshot, list[Change]]:
    if isinstance(side, Toolset | list | tuple):
        with open_toolset(side, {} if isinstance(side, Toolset) else settings) as toolset:
            return record([(loaded.catalog, loaded.origin, toolset.scope) for loaded in toolset.apis]), []
    source, overrides = (side, settings) if config is None else (config, {**settings, "source": side})
    return read_side(*read_settings(source, overrides, offline=True))
