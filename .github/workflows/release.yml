# A tag such as v0.1.0 builds, tries and publishes every package. A manual run stops before
# publishing. docs/install.md lists what the registries need.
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
  shared:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: npm install --global binaryen@121.0.0
      - run: cargo test --locked
      - run: tests/plugin/run
      - run: scripts/package --only shared --repository "$GITHUB_REPOSITORY"
      - name: Validate server.json
        run: pipx run check-jsonschema --schemafile "$(jq -r '."$schema"' dist/server.json)" dist/server.json
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version dist/server.json)"
      - uses: actions/upload-artifact@v5
        with:
          name: dist-shared
          path: dist

  platform:
    needs: shared
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          name: dist-shared
          path: target/shared
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup update --no-self-update stable && rustup target add "$TARGET"
      - run: pip install -r packaging/requirements.txt
      - run: scripts/package --only platform --target "$TARGET" --repository "$GITHUB_REPOSITORY"
      - name: Try the wheel
        run: pip install dist/*.whl && python tests/packages/job.py seqthink
      - name: Try the npm packages
        run: |
          npm install --offline --prefix "$RUNNER_TEMP/npm" ./dist/npm/*.tgz ./target/shared/npm/seqthink-*.tgz
          python tests/packages/job.py node "$RUNNER_TEMP/npm/node_modules/seqthink/seqthink.cjs"
      - name: Try the image
        if: runner.os == 'Linux'
        run: |
          docker build -t seqthink dist/docker
          python tests/packages/job.py docker run --rm -i -v seqthink:/data seqthink
          docker save seqthink >target/image.tar
      - uses: actions/upload-artifact@v5
        if: runner.os == 'Linux'
        with:
          name: image-${{ runner.arch }}
          path: target/image.tar
      - uses: actions/upload-artifact@v5
        with:
          name: dist-${{ matrix.target }}
          path: |
            dist
            !dist/docker

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update --no-self-update stable
      - run: cargo test --locked --no-fail-fast

  publish:
    if: github.event_name == 'push'
    needs: [platform, test]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
      packages: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: actions/download-artifact@v6
        with:
          pattern: image-*
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: oras-project/setup-oras@v1
      - uses: sigstore/cosign-installer@v3

      - name: npm, each package after those that it depends on
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for package in ./dist/npm/seqthink-[a-z]*.tgz ./dist/npm/seqthink-[0-9]*.tgz ./dist/npm/omp-*.tgz; do
            npm publish --provenance --access public "$package"
          done

      - run: mkdir wheels && mv dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels

      - name: The image and the plugin
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          name=ghcr.io/${GITHUB_REPOSITORY,,} version=${GITHUB_REF_NAME#v}
          for cpu in X64 ARM64; do
            docker load <"image-$cpu/image.tar"
            docker tag seqthink "$name:$version-${cpu,,}"
            docker push "$name:$version-${cpu,,}"
          done
          docker buildx imagetools create -t "$name:$version" -t "$name:latest" "$name:$version"-{x64,arm64}

          cp dist/seqthink.wasm plugin.wasm
          oras push "$name-plugin:$version,latest" \
            --artifact-type application/vnd.hyper-mcp.plugin.v2 plugin.wasm:application/wasm
          cosign sign --yes "$name-plugin@$(oras resolve "$name-plugin:$version")"

      - name: The GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: dist
        run: |
          sha256sum seqthink* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes seqthink* SHA256SUMS

  # A job of its own, so that it can be run again without publishing anything twice.
  mcp-registry:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: dist-shared
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar xzf mcp-publisher_linux_amd64.tar.gz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
