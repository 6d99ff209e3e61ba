[ -x "$TOOLS/dagster/bin/dagster-webserver" ] || {
  uv venv -q --clear "$TOOLS/dagster" && uv pip install -q --compile-bytecode -p "$TOOLS/dagster" dagster-webserver==1.13.33
}
