// An ESLint formatter that leaves the results in a file for goald, and prints a line for each problem.
const { writeFileSync } = require("node:fs");

module.exports = (results) => {
  const problems = results.flatMap(({ filePath, messages }) =>
    messages.map(({ line, ruleId, fatal, message, severity }) => ({
      file: filePath,
      line: line ?? null,
      code: ruleId ?? (fatal ? "syntax" : "eslint"),
      // Some rules go on to quote the code, with line numbers.
      message: message.split("\n")[0],
      isError: severity === 2,
    })),
  );
  writeFileSync(process.env.GOAL_ESLINT_REPORT, JSON.stringify({ files: results.length, problems }));

  const describe = ({ file, line, code, message, isError }) =>
    `${file}:${line ?? 1}: ${isError ? "error" : "warning"}: ${message} (${code})`;
  return problems.map(describe).join("\n");
};
