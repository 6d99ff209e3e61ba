# The official conformance suite and the Inspector. Both need a newer Node than Debian's.
[ -x "$TOOLS/node/bin/node" ] || micromamba create -q -y -p "$TOOLS/node" -c conda-forge 'nodejs>=24'
[ -x "$TOOLS/mcp-checkers/node_modules/.bin/mcp-inspector" ] || PATH="$TOOLS/node/bin:$PATH" npm install --silent \
  --prefix "$TOOLS/mcp-checkers" @modelcontextprotocol/conformance@0.2.0-alpha.12 @modelcontextprotocol/inspector@2.19.0
