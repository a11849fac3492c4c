# Checks: cargo check (typecheck), clippy (lint) and cargo test (test).
tools: rust
checks:
  - cargo check --workspace --all-targets --keep-going
  - cargo clippy --workspace --all-targets --keep-going -- -D warnings
  - cargo test --workspace --no-fail-fast
files:
  .gitignore: "target/\nCargo.lock\n"
  Cargo.toml: |
    [package]
    name = "shop"
    version = "0.1.0"
    edition = "2021"

    [lib]
    doctest = false
  src/lib.rs: |
    pub mod label;

    pub fn total(price: u32, count: u32) -> u32 {
        price * count
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn multiplies() {
            assert_eq!(total(4, 3), 12);
        }
    }
  src/label.rs: |
    pub fn label(count: u32) -> String {
        format!("{count} items")
    }
