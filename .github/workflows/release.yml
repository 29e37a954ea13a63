# A tag `vX.Y.Z` drafts a release with a binary and a .vsix for each platform. A manual run only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # Each is built natively. An older Ubuntu gives a binary that needs an older glibc.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe }
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: toolset${{ matrix.suffix }}
      TOOLSET_BIN: ${{ github.workspace }}/target/release/toolset${{ matrix.suffix }}
      # The TLS library then needs no assembler on Windows, and the binary no Visual C++ runtime.
      AWS_LC_SYS_PREBUILT_NASM: "1"
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build the binary
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --release --locked

      - name: Run the tests
        run: cargo +stable test --locked

      - name: Run the demo
        run: '"$TOOLSET_BIN" demo --once "$RUNNER_TEMP/demo"'

      - name: Check that the tag, the binary and the extension have one version
        if: github.ref_type == 'tag'
        run: |
          test "$("$TOOLSET_BIN" --version)" = "toolset ${GITHUB_REF_NAME#v}"
          test "$(node --print 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"

      - name: Package the extension
        working-directory: editors/vscode
        run: npm run package

      - name: Gather the files
        run: |
          mkdir assets
          cp "editors/vscode/toolset-$PLATFORM.vsix" assets/
          cp "target/release/$BINARY" .
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "assets/toolset-$PLATFORM.zip" "$BINARY" LICENSE-*
          else
            tar -czf "assets/toolset-$PLATFORM.tar.gz" "$BINARY" LICENSE-*
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: assets
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum toolset-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes toolset-* SHA256SUMS
