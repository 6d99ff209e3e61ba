# CrewAI pins mcp<2 and older SDKs, so it gets an environment of its own, with toolcut's dependencies beside it.
# toolcut itself is left out: tests put the checkout's source on the path.
[ -x "$TOOLS/crewai/bin/python" ] || uv venv -q --python 3.11 "$TOOLS/crewai"
uv pip install -q -p "$TOOLS/crewai" -r pyproject.toml --extra crewai
