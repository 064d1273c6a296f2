# Builds, packs and tries Pulse on every platform. A version tag also publishes it.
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
  plan:
    runs-on: ubuntu-24.04
    outputs:
      platforms: ${{ steps.platforms.outputs.json }}
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - name: List the platforms
        id: platforms
        run: echo "json=$(node -p 'JSON.stringify(require("./lib/platforms.cjs").PLATFORMS)')" >> "$GITHUB_OUTPUT"
      - name: Pack the main package
        run: mkdir dist && npm pack --ignore-scripts --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: main
          path: dist

  build:
    needs: plan
    strategy:
      matrix:
        platform: ${{ fromJSON(needs.plan.outputs.platforms) }}
    name: build ${{ matrix.platform.name }}
    runs-on: ${{ matrix.platform.runner }}
    env:
      PLATFORM: ${{ matrix.platform.name }}
      TARGET: ${{ matrix.platform.target }}
      EXECUTABLE: ${{ matrix.platform.executable }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that Windows needs no Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: rustup default stable && rustup update stable
      - name: Build against glibc 2.28, as Node itself is
        if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig" && source "$RUNNER_TEMP/zig/bin/activate"
          pip install cargo-zigbuild
          cargo zigbuild --locked --profile dist --target "$TARGET.2.28" -p pulse-cli -p pulse-node
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --profile dist --target "$TARGET" -p pulse-cli -p pulse-node
      - name: Pack the platform's package and its archive
        run: |
          node scripts/build.mjs --from "target/$TARGET/dist"
          mkdir dist
          npm pack "./npm/$PLATFORM" --pack-destination dist
          tar -czf "dist/pulse-$TARGET.tar.gz" -C "npm/$PLATFORM" "$EXECUTABLE" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform.name }}
          path: dist

  try:
    needs: [plan, build]
    strategy:
      fail-fast: false
      matrix:
        platform: ${{ fromJSON(needs.plan.outputs.platforms) }}
        node: ["18.20.0", "lts/*"]
    name: try ${{ matrix.platform.name }} on Node ${{ matrix.node }}
    runs-on: ${{ matrix.platform.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/download-artifact@v5
        with:
          pattern: "{main,${{ matrix.platform.name }}}"
          merge-multiple: true
          path: dist
      - name: Install the packed packages, and run a search, a hook and the library
        run: node scripts/try-install.mjs dist/*.tgz
      - name: Run the archive's executable on an old glibc
        if: runner.os == 'Linux'
        run: |
          tar -xzf dist/*.tar.gz -C dist
          docker run --rm -v "$PWD:/src" almalinux:8 /src/dist/pulse search "release" --path /src/docs

  publish:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v5
        with:
          path: packages
      - name: Gather the files and their checksums
        run: mkdir dist && cp packages/*/* dist && cd dist && sha256sum -- *.tar.gz *.tgz > SHA256SUMS
      - name: Publish to npm, the main package last so that it never lacks a platform
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for package in ./packages/*-*/*.tgz ./packages/main/*.tgz; do
            npm publish "$package" --access public
          done
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
