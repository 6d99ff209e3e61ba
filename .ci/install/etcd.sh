[ -x "$TOOLS/etcd/bin/etcd" ] || micromamba create -q -y -p "$TOOLS/etcd" -c conda-forge etcd=3.4.16
# This etcd has no reflection. Debian ships its .proto files, and those that they import, with the Go sources.
[ -d "$TOOLS/etcd-protos/usr/share/gocode/src/go.etcd.io" ] || (
  mkdir -p "$TOOLS/etcd-protos" && cd "$TOOLS/etcd-protos" && apt-get update -qq &&
    apt-get download -qq golang-etcd-server-dev golang-github-gogo-protobuf-dev &&
    for package in *.deb; do dpkg -x "$package" .; done && rm ./*.deb
)
