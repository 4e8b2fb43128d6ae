name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24, 26]
        kubernetes: ['1.34']
        include:
          # The oldest supported version.
          - node: 24
            kubernetes: '1.31'
    env:
      KUBEWRIGHT_KUBERNETES_VERSION: ${{ matrix.kubernetes }}
    steps:
      - uses: actions/checkout@v5
        with:
          # A test builds the released commit.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          # A change in a minor release has broken the transport before.
          check-latest: true
          cache: npm
      # The tests install etcd and the Kubernetes servers with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run --this-node-only
