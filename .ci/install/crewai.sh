# CrewAI pins older SDKs, so it gets environments of its own, with toolcut's dependencies beside it: one for its newest
# release, and one for the oldest that pyproject.toml allows, which also pins mcp<2.
# toolcut itself is left out: tests put the checkout's source on the path.
install_crewai() {
  [ -x "$TOOLS/$1/bin/python" ] || uv venv -q --python 3.11 "$TOOLS/$1"
  uv pip install -q -p "$TOOLS/$1" -r pyproject.toml --extra crewai "$2"
}
install_crewai crewai-newest crewai
install_crewai crewai-oldest "crewai==$(sed -n 's/^crewai = \["crewai>=\(.*\)"\]$/\1/p' pyproject.toml)"
