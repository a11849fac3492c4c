# Checks: tsc (typecheck) and Node's runner (test). Node cannot load TypeScript, so tests cover lib/.
tools: node
checks:
  - npm run typecheck
  - npm test
files:
  .gitignore: "node_modules/\n"
  package.json: |
    { "name": "shop", "type": "module", "scripts": { "typecheck": "tsc", "test": "node --test" } }
  tsconfig.json: |
    { "extends": "./config/base.json", "include": ["src"] }
  config/base.json: |
    {
      "compilerOptions": { "strict": true, "noEmit": true, "lib": ["es2015"], "module": "preserve", "types": [], "skipLibCheck": true }
    }
  src/users.ts: |
    export interface User {
      id: number;
      name: string;
    }

    const users: User[] = [{ id: 1, name: "Ada" }];

    export function findUser(id: number): User | undefined {
      return users.find((user) => user.id === id);
    }
  lib/price.js: |
    export function total(price, count) {
      return price * count;
    }
  test/price.test.js: |
    import assert from "node:assert";
    import { test } from "node:test";
    import { total } from "../lib/price.js";

    test("multiplies", () => {
      assert.equal(total(4, 3), 12);
    });
