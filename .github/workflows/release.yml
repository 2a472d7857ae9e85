name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # A runner's own linker would tie the binary to that runner's glibc, so Linux is linked with zig.
          - { platform: linux-x64-gnu, os: ubuntu-latest }
          - { platform: linux-arm64-gnu, os: ubuntu-latest }
          - { platform: linux-x64-musl, os: ubuntu-latest }
          - { platform: darwin-arm64, os: macos-latest }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: win32-x64-msvc, os: windows-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: The tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v3
      - if: runner.os == 'Linux'
        run: npm run cross-build -- ${{ matrix.platform }}
      - if: runner.os != 'Linux'
        run: npm run build -- --platform ${{ matrix.platform }}
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.platform }}
          path: dist/binaries/*.node
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          merge-multiple: true
          path: dist/binaries
      - run: npm run release
      - uses: actions/upload-artifact@v7
        with:
          name: standalone
          path: dist/pi-debrief-standalone-*.tgz
          if-no-files-found: error

  # Each binary runs on its own platform before anything is published.
  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
        working-directory: __test__/install/consumer
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v8
        with:
          name: standalone
          path: __test__/install/consumer
      - run: npm install --ignore-scripts ./pi-debrief-standalone-*.tgz
      - run: node use.mjs
      - if: matrix.os == 'ubuntu-latest'
        name: On musl
        run: docker run --rm --volume "$PWD:/app" --workdir /app node:22-alpine node use.mjs

  publish:
    needs: [test, try]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      # npm trades this job's identity for a short-lived token.
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          # Trusted publishing needs npm 11.5.1 or later, and Node 22 comes with npm 10.
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          merge-multiple: true
          path: dist/binaries
      - name: Push the release branch, and attach the tarball to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [[ "$GITHUB_REF_NAME" == *-* ]]; then
            npm run release
            gh release create "$GITHUB_REF_NAME" dist/pi-debrief-standalone-*.tgz --generate-notes --prerelease
          else
            npm run release -- --push origin
            gh release create "$GITHUB_REF_NAME" dist/pi-debrief-standalone-*.tgz --generate-notes
          fi
      - name: Publish to npm
        if: vars.PUBLISH_TO_NPM == 'true'
        run: npm run release -- --publish
