#!/bin/sh
# Installs the trial's two servers into the folder given. Needs uv, micromamba and a C++ compiler.
set -eu
INTO=$1

if [ ! -x "$INTO/label-studio/bin/label-studio" ]; then
  uv venv -q --clear "$INTO/label-studio"
  uv pip install -q -p "$INTO/label-studio" label-studio==1.23.2
fi

[ -x "$INTO/node/bin/node" ] || micromamba create -q -y -p "$INTO/node" -c conda-forge nodejs=22
export PATH="$INTO/node/bin:$PATH"
[ -d "$INTO/directus/node_modules" ] || npm install --silent --ignore-scripts --prefix "$INTO/directus" directus@11.17.4

# Two native modules are compiled here, since their ready-made builds are not in the registry.
if [ ! -f "$INTO/directus/built" ]; then
  export CPATH="$INTO/node/include" LIBRARY_PATH="$INTO/node/lib" CFLAGS=-O0 CXXFLAGS=-O0
  export npm_config_nodedir="$INTO/node" npm_config_build_from_source=true
  npm rebuild --prefix "$INTO/directus" isolated-vm sqlite3
  touch "$INTO/directus/built"
fi
