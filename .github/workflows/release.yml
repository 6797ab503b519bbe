name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: mamba-org/setup-micromamba@v2
        with: { micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none }
      - run: sudo apt-get update && sudo apt-get install -y nsis libegl1 libgl1 libxkbcommon0
      - run: pip install -e ".[installer]"
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: test "$(plusphase --version)" = "plusphase ${GITHUB_REF_NAME#v}"
      - run: python -m app.installer
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: dist, if-no-files-found: error }

  check:
    needs: build
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - run: pip install pytest
      - run: python .ci/check_installer.py (Get-Item dist/*-setup.exe).FullName

  draft:
    needs: check
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "plusphase ${GITHUB_REF_NAME#v}"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
