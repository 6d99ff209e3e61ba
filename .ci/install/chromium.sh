#!/usr/bin/env bash
# Debian's Chromium, which the report's browser test drives through Playwright.
set -euo pipefail
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core fonts-liberation >/dev/null
fi
mkdir -p "$TOOLS/chromium"
ln -sf "$(command -v chromium)" "$TOOLS/chromium/chromium"
