// @module-tag tools
import { expect, test } from "vitest";
import { needs, put, scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, prepareChecks, testOutcomes } from "../../../../test/support/toolchains.ts";
import { SANDBOX } from "../../../../test/support/world.ts";

const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

test("cargo check, clippy and test in a workspace", async (context) => {
  needs(context, "cargo clippy --version");
  const root = scratch({
    "Cargo.toml": '[workspace]\nmembers = ["cart"]\nresolver = "2"\n',
    "cart/Cargo.toml": manifest("cart"),
    "cart/src/lib.rs": "mod total;\n/// ```\n/// cart::one();\n/// ```\npub fn one() -> i32 {\n    return 1;\n}\n",
    "cart/src/total.rs":
      "#[test]\nfn adds() {}\n#[test]\nfn sums() { assert_eq!(crate::one(), 2); }\n#[test]\n#[ignore]\nfn later() {}\n",
    "cart/tests/quit.rs": "#[test]\nfn quits() { std::process::exit(0) }\n",
  });
  const { run } = await prepareChecks(root);

  expect(await run("typecheck")).toMatchObject({ passed: true, empty: false });
  expect(findingLocations(await run("lint"))).toEqual(["cart/src/lib.rs:6 clippy::needless_return"]);

  const tested = await run("test");
  expect(testOutcomes(tested)).toEqual([
    "fail cart/src/total.rs total::sums",
    "pass cart/src/lib.rs one (example)",
    "pass cart/src/total.rs total::adds",
    "skip cart/src/total.rs total::later",
  ]);
  expect(tested.tests.find(({ status }) => status === "fail").message).toMatch(
    /^panicked at \S+ assertion .*\s+left: 1\s+right: 2/,
  );
  expect(tested.stoppedEarly).toBe(true);
  expect(tested.output).not.toContain('"reason"');
});

test.for(["auto", "off"])("one tree's build is never reused for another with sandbox: %s", async (sandbox, context) => {
  needs(context, "cargo --version");
  const [root, state] = [
    scratch({ "Cargo.toml": manifest("cart"), "src/lib.rs": "pub const A: i32 = 1;\n" }),
    scratch(),
  ];
  const good = await prepareChecks(root, { state, sandbox });
  put(root, { "src/lib.rs": 'pub const A: i32 = "";\n' });
  const bad = await prepareChecks(root, { state, sandbox });

  // The bad tree is checked out first and built last, which is when cargo would take it as unchanged.
  const [late, early] = await Promise.all([bad.run("sleep 1; cargo check"), good.run("cargo check")]);
  expect(early.passed).toBe(true);
  expect(findingLocations(late)).toEqual(["src/lib.rs:1 E0308"]);

  expect((await good.run("cargo check")).passed).toBe(true);
  expect(findingLocations(await bad.run("sh -c 'cargo check'"))).toEqual(["src/lib.rs:1 E0308"]);
});

test.for([true, false])(
  "a change builds on the caches and leaves nothing there, overlay: %s",
  async (overlay, context) => {
    needs(context, `cargo --version && ${SANDBOX}`);
    if (overlay) needs(context, "bwrap --help | grep -q overlay");
    const { workspaceConfig, run } = await prepareChecks(scratch({ "Cargo.toml": manifest("cart"), "src/lib.rs": "" }));
    const marks = '"$CARGO_TARGET_DIR/marks" "$XDG_CACHE_HOME/marks"';
    const mark = async (text) =>
      (await run(`cargo check -q && echo ${text} | tee -a ${marks} >/dev/null; cat ${marks}`)).output;
    workspaceConfig.sandbox.guarantees.hasOverlays = overlay;
    await mark("own");

    workspaceConfig.mayFillCache = () => false;
    expect(await mark("planted")).toBe("own\nplanted\n".repeat(2));

    workspaceConfig.mayFillCache = () => true;
    expect(await mark("later")).toBe("own\nlater\n".repeat(2));
  },
);
