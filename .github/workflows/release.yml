# Builds a wheel for each platform that Blender runs on, and the extension that carries them all.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          # The oldest glibc that Blender 4.2 runs on.
          manylinux: "2_28"
          args: --release --locked --out wheels
      - uses: actions/upload-artifact@v4
        with: { name: "wheel-${{ matrix.target }}", path: wheels }

  extension:
    needs: wheel
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { pattern: wheel-*, path: wheels, merge-multiple: true }
      - run: cargo xtask blender wheels/*.whl
      - uses: actions/upload-artifact@v4
        with: { name: extension, path: out/meshseg-blender-*.zip }

  test:
    needs: extension
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: actions/download-artifact@v4
        with: { name: extension, path: out }
      - shell: bash
        run: |
          pip install bpy pytest
          MESHSEG_EXTENSION=$(echo out/*.zip) python -m pytest blender/tests
