"""A Harbor environment that needs no Docker. bubblewrap shows scratch folders at the paths that Harbor expects."""

import asyncio
import os
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

OWN_FOLDERS = ["app", "installed-agent", "logs", "solution", "tests", "tmp"]
CHECKOUT = str(Path(__file__).resolve().parents[2])


class LocalEnvironment(BaseEnvironment):
    def __init__(self, *args, root: str, **kwargs):
        self.root = Path(root)
        super().__init__(*args, **kwargs)

    @staticmethod
    def type() -> str:
        return "local"

    def _validate_definition(self) -> None:
        pass

    def locate(self, path) -> Path:
        return self.root / str(path).lstrip("/")

    async def start(self, force_build: bool) -> None:
        for folder in [*OWN_FOLDERS, "logs/agent", "logs/verifier", "logs/artifacts"]:
            self.locate(folder).mkdir(parents=True, exist_ok=True)

    async def stop(self, delete: bool) -> None:
        pass

    async def upload_file(self, source_path, target_path) -> None:
        shutil.copy(source_path, self.locate(target_path))

    async def upload_dir(self, source_dir, target_dir) -> None:
        shutil.copytree(source_dir, self.locate(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path) -> None:
        shutil.copy(self.locate(source_path), target_path)

    async def download_dir(self, source_dir, target_dir) -> None:
        shutil.copytree(self.locate(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None) -> ExecResult:
        system = [name for name in os.listdir("/") if name not in [*OWN_FOLDERS, "dev", "proc"]]
        mounts = [word for name in system for word in ("--ro-bind-try", f"/{name}", f"/{name}")]
        mounts += [word for name in OWN_FOLDERS for word in ("--bind", str(self.locate(name)), f"/{name}")]
        # The checkout may be inside one of those folders, such as /tmp.
        mounts += ["--ro-bind", CHECKOUT, CHECKOUT]
        process = await asyncio.create_subprocess_exec(
            *("bwrap", *mounts, "--dev", "/dev", "--proc", "/proc", "--die-with-parent", "--chdir", cwd or "/app"),
            *("bash", "-c", command),
            env={"PATH": os.environ["PATH"], "HOME": "/tmp", **(self._merge_env(env) or {})},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
