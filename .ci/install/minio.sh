[ -x "$TOOLS/minio/bin/minio" ] || micromamba create -q -y -p "$TOOLS/minio" -c conda-forge minio-server=2025.01.20.14.49.07
