"""Lets Harbor run goald as an agent. docs/guides/benchmarks.md says how."""

import asyncio
import json
import shlex
import tempfile
from pathlib import Path

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.installed.node_install import nvm_node_install_snippet
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from pydantic import Field

PACKAGE = Path(__file__).resolve().parents[2]
TARBALL = "/installed-agent/goald.tgz"
LAUNCHER = "/installed-agent/goal"
STATE = "/tmp/goald-state"
# Harbor's task is the sandbox, and nobody is there to answer a question.
SETTINGS = {"sandbox": "off", "permissions": {"mode": "auto", "deny": ["ask_user"]}}
MODEL_VARIABLES = [
    f"{provider}_{name}"
    for provider in ("ANTHROPIC", "OPENAI", "OPENROUTER", "GEMINI", "DEEPSEEK", "MISTRAL")
    for name in ("API_KEY", "BASE_URL")
]
# goald exits with 0, 1 and 3 when a goal is done, failed or blocked. The task's own tests judge all three.
ENDED_EXIT_CODES = "0|1|3"
# These endings say nothing about the model, so Harbor has to count them as errors.
FAULT_REASONS = {"credentials", "no_model", "setup", "error"}


class GoaldOptions(InstalledAgentOptions):
    flags: str = Field(default="", description="More options for `goal add`, such as `--max-cost 2`.")


class Goald(BaseInstalledAgent):
    """Runs a task's instruction as one goal, and applies its result to the task's folder."""

    capabilities = AgentCapabilities(atif=True)
    options_model = GoaldOptions
    options: GoaldOptions

    @staticmethod
    def name() -> str:
        return "goald"

    def get_version_command(self) -> str:
        return f"{LAUNCHER} --version"

    async def install(self, environment: BaseEnvironment) -> None:
        """Installs the copy of goald that this file belongs to, on a Node of its own."""
        with tempfile.TemporaryDirectory() as folder:
            await environment.upload_file(await pack(folder), TARBALL)
        await self.ensure_system_dependencies(environment, ("curl", "git"))
        await self.exec_as_root(environment, "chmod -R a+rwX /installed-agent")
        # The launcher names Node by its path, so that the task's own commands keep the Node that they had.
        await self.exec_as_agent(
            environment,
            f"set -e; node -e 'process.exit(+!(parseInt(process.versions.node) >= 24))' 2>/dev/null"
            f" || {{ {nvm_node_install_snippet(24)}; }};"
            f" npm install --global --ignore-scripts --prefix /installed-agent/npm {TARBALL};"
            f" printf '#!/bin/sh\\nexec %s /installed-agent/npm/bin/goal \"$@\"\\n' \"$(command -v node)\" > {LAUNCHER};"
            f" chmod +x {LAUNCHER}",
        )

    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        if not self.model_name:
            raise ValueError("goald needs a model. Name one with --model, such as anthropic/claude-sonnet-5-5.")

        folder = (await self.exec_as_agent(environment, "pwd")).stdout.strip()
        # goald copies its project, which cannot be the whole file system.
        if folder == "/":
            folder = (await self.exec_as_agent(environment, "mktemp -d")).stdout.strip()
        text = f"{instruction}\n\nThe project's root stands for {folder}. Give paths inside it relative to the root."
        keys = {name: value for name in MODEL_VARIABLES if (value := self._get_env(name))}
        flags = shlex.join(["--model", self.model_name, *shlex.split(self.options.flags)])
        logs = shlex.quote(str(self.environment_logs_dir))

        script = f"""
            set -e
            mkdir -p {STATE}
            printf %s {shlex.quote(json.dumps(SETTINGS))} > {STATE}/config.yaml
            {LAUNCHER} trust --json > /dev/null
            status=0
            printf %s "$GOAL_TEXT" | {LAUNCHER} add - --no-daemon --network --no-memory --json {flags} \\
                > {logs}/goal.json 2> {logs}/progress.txt || status=$?
            case $status in {ENDED_EXIT_CODES}) ;; *) cat {logs}/goal.json; exit $status ;; esac
            cat {logs}/goal.json
        """
        env = {"GOAL_HOME": STATE}
        result = await self.exec_as_agent(environment, script, env={**env, **keys, "GOAL_TEXT": text}, cwd=folder)

        goal = json.loads(result.stdout.strip().splitlines()[-1])
        record_usage(context, goal)
        # A task with several steps has a goal for each.
        commands = [
            f"{LAUNCHER} transcript {goal['id']} --atif > {logs}/trajectory.json",
            f"{LAUNCHER} transcript {goal['id']} > {logs}/transcript.txt",
        ]
        if goal["changed"]:
            commands.append(f"{LAUNCHER} apply {goal['id']} --partial --no-verify")
        await self.exec_as_agent(environment, " && ".join(commands), env=env, cwd=folder)
        if goal["reason"] in FAULT_REASONS:
            raise RuntimeError(f"goald stopped ({goal['reason']}): {goal['explanation']}")


async def pack(folder: str) -> Path:
    process = await asyncio.create_subprocess_exec(
        *("npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", folder),
        cwd=PACKAGE,
        stdout=asyncio.subprocess.DEVNULL,
    )
    if await process.wait():
        raise RuntimeError(f"`npm pack` failed in {PACKAGE}.")
    return next(Path(folder).glob("*.tgz"))


def record_usage(context: AgentContext, goal: dict) -> None:
    usage = goal["usage"]
    context.n_input_tokens = usage["inputTokens"]
    context.n_cache_tokens = usage["cacheReadTokens"]
    context.n_output_tokens = usage["outputTokens"]
    context.cost_usd = usage["costUsd"]
    context.metadata = {name: goal[name] for name in ("status", "reason", "evidence")}
