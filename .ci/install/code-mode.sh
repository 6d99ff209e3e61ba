# FastMCP's code mode, the peer in benchmarks/agent.
[ -x "$TOOLS/code-mode/bin/fastmcp" ] || { uv venv -q --clear "$TOOLS/code-mode" && uv pip install -q -p "$TOOLS/code-mode" 'fastmcp[code-mode]==4.2.12'; }
