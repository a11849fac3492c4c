import { expect, test } from "vitest";
import { readBullets } from "./markdown.ts";

test.each([
  ["## Don't\n- a\n\n- b\n## Build\n- c", ["Don't: a", "Don't: b", "c"]],
  ["## Things to avoid ##\nSome prose.\n### Database\n- a", ["Things to avoid: Database: a"]],
  ["Don’ts\n---\n- a", ["Don’ts: a"]],
  ["**Never**\n- a\n- Never b", ["Never: a", "Never b"]],
  ["## Evitar\n- a\n## Qué no hacer\n- b", ["Evitar: a", "Qué no hacer: b"]],
  ["## Нельзя\n- a\n## Избегайте\n- b", ["Нельзя: a", "Избегайте: b"]],
  ["## 不要\n- a\n## 避免\n- b\n## 构建\n发布之前：\n- c", ["不要: a", "避免: b", "发布之前: c"]],
  ["We ship weekly. Before a\nrelease:\n\n- a\n\nThat is all.\n\n- b", ["Before a release: a", "b"]],
  ["Never do these. For example:\n- a", ["Never do these. For example: a"]],
  ["**Do not:**\n- a\n\n  ```\n  x\n  ```\n<!-- why -->\n- b", ["Do not: a", "Do not: b"]],
  ["## Notes\nRun this:\n```\n# never\n```\n- a", ["a"]],
  ["1. a\n   ```sh\nnpm x\n   ```\n2. b", ["a", "b"]],
  ["- a\n| x |\n- b", ["a", "b"]],
])("a bullet keeps the words that it depends on: %j", (file, texts) => {
  expect(readBullets(file.split("\n"), "MEMORY.md").map(({ text }) => text)).toEqual(texts);
});

test.each([
  ["Notes\n\n    - a\n    - b", ["a", "b"]],
  ["\t•\ta\n\t•\tb", ["a", "b"]],
  ["Steps\n2. a\n3) b", ["a", "b"]],
  ["<details>\n- a\n\n</details>", ["a"]],
  ["1. Never:\n  - a  \n  - b\n2. c", ["Never: a; b", "c"]],
  ["- ```sh fences need a language\n  - b", ["```sh fences need a language", "b"]],
  ["- a\n  - b\n      ```yaml\n      - code\n      ```\n- c", ["a", "b", "c"]],
  ["> - quoted\n\n| a |\n|---|\n| b |\n- c", ["c"]],
])("lists that CommonMark alone would misread are found: %j", (file, texts) => {
  expect(readBullets(file.split("\n"), "MEMORY.md").map(({ text }) => text)).toEqual(texts);
});
