# The app runs in the tests' own process, on their Starlette and Pydantic, so only what those lack is installed.
[ -d "$TOOLS/fastapi/fastapi" ] || uv pip install -q --no-deps --target "$TOOLS/fastapi" fastapi annotated-doc
