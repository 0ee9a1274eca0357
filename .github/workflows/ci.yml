name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  hosted:
    name: Everything that needs no GPU
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  # The GPU jobs run once a repository variable says that their runner exists. They never run for pull requests, whose
  # code a self-hosted machine should not trust.
  cuda:
    name: ${{ matrix.preset }} on an NVIDIA GPU
    if: vars.HAS_CUDA_RUNNER == 'true' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux, cuda]
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        preset: [cuda, hip-nvidia]
    steps:
      - uses: actions/checkout@v4
      - run: scripts/gpu-check ${{ matrix.preset }}

  rocm:
    name: hip-amd on an AMD GPU
    if: vars.HAS_ROCM_RUNNER == 'true' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux, rocm]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: scripts/gpu-check hip-amd
