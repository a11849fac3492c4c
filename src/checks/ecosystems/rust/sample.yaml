# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  Cargo.toml: |
    [package]
    name = "shop"
    version = "0.1.0"
    edition = "2021"
  clippy.toml: ""
  old/Cargo.lock: ""
  src/lib.rs: |
    pub fn total() -> u32 {
        return 1;
    }

    #[cfg(test)]
    mod tests;
  src/tests.rs: |
    #[test]
    fn adds() {}

    #[test]
    fn totals() {
        assert_eq!(crate::total(), 0);
    }
  benches/speed.rs: |
    pub const RATE: u32 = "3";

programs:
  - cargo-clippy

checks:
  typecheck: cargo check --workspace --all-targets --keep-going
  lint: cargo clippy --workspace --all-targets --keep-going -- -D warnings
  test: cargo test --workspace --no-fail-fast

kinds:
  source: [src/lib.rs, src/tests.rs, benches/speed.rs]
  tests: [src/tests.rs]
  manifests: [Cargo.toml]
  locks: [old/Cargo.lock]
  settings: [clippy.toml]

dependencyPaths:
  - Cargo.lock

rejected:
  - path: Cargo.toml
    from: edition
    to: |-
      autotests = false
      edition
    why: changes the setting `package.autotests`
  - path: src/lib.rs
    from: pub fn
    to: "#[allow(clippy::all)] pub fn"
    why: an `allow` attribute

runs:
  - command: cargo check --benches --message-format=human
    exitCode: 101
    output: |2
          Checking shop v0.1.0 (.)
      error[E0308]: mismatched types
       --> benches/speed.rs:1:23
        |
      1 | pub const RATE: u32 = "3";
        |                       ^^^ expected `u32`, found `&str`

      For more information about this error, try `rustc --explain E0308`.
      error: could not compile `shop` (bench "speed") due to 1 previous error
    findings:
      - benches/speed.rs:1 E0308
  - command: cargo clippy --message-format=human -- -D warnings
    exitCode: 101
    output: |2
          Checking shop v0.1.0 (.)
      error: unneeded `return` statement
       --> src/lib.rs:2:5
        |
      2 |     return 1;
        |     ^^^^^^^^
        |
        = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_return
        = note: `-D clippy::needless-return` implied by `-D warnings`
        = help: to override `-D warnings` add `#[allow(clippy::needless_return)]`
      help: remove `return`
        |
      2 -     return 1;
      2 +     1
        |

      error: could not compile `shop` (lib) due to 1 previous error
    findings:
      - src/lib.rs:2 error
  - command: cargo test --workspace --no-fail-fast
    exitCode: 101
    output: |2
         Compiling shop v0.1.0 (.)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 2.00s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 2 tests
      test tests::totals ... FAILED
      test tests::adds ... ok

      failures:

      ---- tests::totals stdout ----

      thread 'tests::totals' (18813) panicked at src/tests.rs:6:5:
      assertion `left == right` failed
        left: 1
       right: 0
      note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


      failures:
          tests::totals

      test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s

      error: test failed, to rerun pass `--lib`
         Doc-tests shop

      running 0 tests

      test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

      error: 1 target failed:
          `--lib`
    tests:
      - fail src/tests.rs tests::totals
      - pass src/tests.rs tests::adds
