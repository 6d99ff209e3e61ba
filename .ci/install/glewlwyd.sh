# Unpacked and not installed, so that no system service is set up.
if [ ! -x "$TOOLS/glewlwyd/usr/bin/glewlwyd" ]; then
    work=$(mktemp -d)
    apt-get update -qq
    # The package and whichever of its libraries this machine lacks.
    packages=$(apt-get install --simulate --no-install-recommends glewlwyd | awk '$1 == "Inst" { print $2 }')
    (cd "$work" && apt-get download -qq glewlwyd $packages && for each in *.deb; do dpkg -x "$each" root; done)
    rm -rf "$TOOLS/glewlwyd" && mv "$work/root" "$TOOLS/glewlwyd" && rm -r "$work"
fi
