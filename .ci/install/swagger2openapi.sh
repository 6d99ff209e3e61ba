# Converts Gitea's Swagger 2 for FastMCP, which does not read it.
[ -x "$TOOLS/swagger2openapi/node_modules/.bin/swagger2openapi" ] ||
  npm install --silent --prefix "$TOOLS/swagger2openapi" swagger2openapi@7.0.8
