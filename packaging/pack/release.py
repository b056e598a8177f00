"""What every package says about itself, and the platforms that there are packages for."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LICENSE = ROOT / "LICENSE"
_WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
VERSION: str = _WORKSPACE["version"]
LICENSE_NAME: str = _WORKSPACE["license"]
CRATE = ROOT / "crates/seqthink/Cargo.toml"
DESCRIPTION: str = tomllib.loads(CRATE.read_text("utf-8"))["package"]["description"]


@dataclass(frozen=True)
class Platform:
    """An operating system and a processor, as Node.js names them."""

    os: str
    cpu: str

    @staticmethod
    def of(target: str) -> "Platform":
        cpu = {"x86_64": "x64", "aarch64": "arm64"}.get(target.split("-")[0])
        systems = {"-linux-": "linux", "-darwin": "darwin", "-windows-": "win32"}
        os = next((name for part, name in systems.items() if part in target), None)
        if not (os and cpu):
            raise SystemExit(f"There are no packages for {target}.")
        return Platform(os, cpu)

    @property
    def name(self) -> str:
        return f"{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "seqthink.exe" if self.os == "win32" else "seqthink"


PLATFORMS = [Platform(os, cpu) for os in ("darwin", "linux", "win32") for cpu in ("arm64", "x64")]


@dataclass(frozen=True)
class Binary:
    path: Path
    platform: Platform
    # A Linux binary that is not static, such as a debug build.
    needs_glibc: bool


@dataclass(frozen=True)
class Release:
    out: Path
    scratch: Path
    # OWNER/NAME on GitHub, if there is one.
    repository: str | None

    @property
    def url(self) -> str | None:
        return self.repository and f"https://github.com/{self.repository}"

    @property
    def registry_name(self) -> str:
        """The MCP registry checks that each package carries this name."""
        owner = self.repository and self.repository.split("/")[0]
        return f"io.github.{owner}/seqthink" if owner else "localhost/seqthink"

    @property
    def readme(self) -> str:
        manual = f"\n\nThe manual is at {self.url}." if self.url else ""
        return (
            f"# seqthink\n\n{DESCRIPTION}. With no arguments it serves MCP on standard input and "
            f"output; `seqthink --help` lists its commands.{manual}\n\n"
            f"<!-- mcp-name: {self.registry_name} -->\n"
        )

    def stage(self, name: str) -> Path:
        """A new folder with the files that every package holds."""
        folder = self.scratch / name
        folder.mkdir()
        (folder / "LICENSE").write_bytes(LICENSE.read_bytes())
        (folder / "README.md").write_text(self.readme, "utf-8")
        return folder


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", "utf-8")
