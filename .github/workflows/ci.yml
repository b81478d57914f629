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
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install
      - name: Fetch the face detector, whose tests are skipped without it
        run: >-
          curl --fail --location --retry 5 --output-dir models --remote-name
          https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx
      - run: .ci/run

  # A workspace build unifies features, which would hide one that a crate forgot to ask for.
  alone:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install
      - run: for crate in crates/*; do cargo clippy --package "${crate#crates/}" --locked -- -D warnings; done
      - name: Build the example as its readers do
        working-directory: examples/outside-method
        run: cargo clippy --all-targets -- -D warnings && cargo test

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install
      - name: Build hfr without libtorch
        run: cargo build --package hfr --no-default-features --features cli --locked
      - name: Search generated faces
        run: |
          target/debug/hfr generate faces
          target/debug/hfr train faces/train --recipe classic --output model.hfr
          target/debug/hfr enroll gallery faces/test/photos --model model.hfr
          target/debug/hfr search gallery faces/test/sketches/person-0150.png
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install, link and run libtorch
        run: cargo test --package hfr-torch --locked
