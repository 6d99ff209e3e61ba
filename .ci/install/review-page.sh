# For the review page's browser tests: axe-core, an OIDC provider, the official host side of MCP Apps, and Firefox.
[ -x "$TOOLS/node/bin/node" ] || micromamba create -q -y -p "$TOOLS/node" -c conda-forge 'nodejs>=24'
if [ ! -f "$TOOLS/review-page/app-bridge.js" ]; then (
    export PATH="$TOOLS/node/bin:$PATH"
    npm install --silent --prefix "$TOOLS/review-page" axe-core@4.14.1 oidc-provider@9.16.1 esbuild@0.28.2 \
        @modelcontextprotocol/{ext-apps@2.2.0,client@2.6.0,core@2.6.0} zod@4.7.2
    cd "$TOOLS/review-page"
    echo 'export * from "@modelcontextprotocol/ext-apps/app-bridge";' |
        node_modules/.bin/esbuild --bundle --global-name=ExtApps --log-level=warning --outfile=app-bridge.js
) fi
if ! command -v firefox-esr >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends firefox-esr >/dev/null
fi
[ -x "$TOOLS/geckodriver/bin/geckodriver" ] || micromamba create -q -y -p "$TOOLS/geckodriver" -c conda-forge geckodriver=0.37.1
ln -sf "$(command -v firefox-esr)" "$TOOLS/review-page/firefox"
