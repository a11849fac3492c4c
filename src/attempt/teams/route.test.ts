import { expect, test } from "vitest";
import { withShippedTeams } from "../../base/config/teams.ts";
import { rankTeams } from "./route.ts";

const teams = await withShippedTeams([]);

test.each([
  ["summarise the Markdown files here", "researcher"],
  ["Why is the build slow?", "researcher"],
  ["review src/api", "reviewer"],
  ["add unit tests for the parser", "tester"],
  ["update the README", "writer"],
  ["add a parser, with tests", "coder"],
  ["explain the flags in the README", "coder"],
  ["summarise the changes in NOTES.md", "coder"],
  ["find out why it is slow and fix it", "coder"],
  ["can you rename the module?", "coder"],
  ["listen on port 80", "coder"],
])("%s goes to the %s", (text, team) => {
  expect(
    rankTeams(teams, { text, request: { tags: [] }, isAimed: false }, () => ({ attempts: 0, accepted: 0 }))[0].name,
  ).toBe(team);
});

test("work never passes between a team that writes and one that reads", () => {
  const goal = { text: "look", request: { tags: ["code", "review"] }, isAimed: false };

  expect(rankTeams(teams, goal, () => ({ attempts: 0, accepted: 0 })).map(({ name }) => name)).toEqual(["coder"]);
});
