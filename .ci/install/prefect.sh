[ -x "$TOOLS/prefect/bin/prefect" ] || { uv venv -q --clear "$TOOLS/prefect" && uv pip install -q -p "$TOOLS/prefect" prefect==3.10.0; }
