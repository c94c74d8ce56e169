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
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -qq -y git ca-certificates python3-pip g++
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      # The kernels are compiled, and run on the emulator, so this needs a toolkit but no GPU.
      - run: scripts/download-cuda 13.0
      - run: .ci/run
