[ -x "$TOOLS/vault/bin/vault" ] || micromamba create -q -y -p "$TOOLS/vault" -c conda-forge vault=2.0.1
