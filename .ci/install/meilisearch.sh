[ -x "$TOOLS/meilisearch/bin/meilisearch" ] || micromamba create -q -y -p "$TOOLS/meilisearch" -c conda-forge meilisearch=1.5.1
