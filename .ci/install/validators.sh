# An independent reader and validator for forms that nest values in brackets.
[ -d "$TOOLS/validators/node_modules/ajv" ] || npm install --silent --prefix "$TOOLS/validators" qs@6 ajv@8
