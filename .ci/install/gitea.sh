[ -x "$TOOLS/gitea/bin/gitea" ] || micromamba create -q -y -p "$TOOLS/gitea" -c conda-forge gitea=1.25.5
