import { expect, test } from "vitest";
import { withoutByProducts } from "./by-products.ts";

test("the output of a build is left out, and sources in folders of the same names are kept", () => {
  const output = [
    ...["api/target/classes/a/A.class", "api/target/a.jar", ".gradle/9.0/lock"],
    ...["app/build/classes/java/main/A.class", "app/build/libs/a.jar", "build/CMakeCache.txt", "build/Makefile"],
  ];
  const kept = ["src/target/A.java", "tools/build/run.sh", "lib/CMakeCache.txt", "lib/new.c"];
  expect(withoutByProducts([...output, ...kept])).toEqual(kept);
});
