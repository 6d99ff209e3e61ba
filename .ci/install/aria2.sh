[ -x "$TOOLS/aria2/bin/aria2c" ] || micromamba create -q -y -p "$TOOLS/aria2" -c conda-forge aria2=1.37.0
