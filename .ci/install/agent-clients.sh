# Claude Code, Codex and Gemini CLI, which the tests drive with a scripted model on loopback.
[ -x "$TOOLS/node/bin/node" ] || micromamba create -q -y -p "$TOOLS/node" -c conda-forge 'nodejs>=24'
[ -x "$TOOLS/agent-clients/node_modules/.bin/gemini" ] || PATH="$TOOLS/node/bin:$PATH" npm install --silent \
  --prefix "$TOOLS/agent-clients" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0
