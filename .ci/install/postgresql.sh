[ -x "$TOOLS/postgresql/bin/postgres" ] || micromamba create -q -y -p "$TOOLS/postgresql" -c conda-forge postgresql
