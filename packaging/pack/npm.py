"""The npm packages: a launcher, a package per platform, and the OMP extension."""

import json
import shutil
import subprocess
from pathlib import Path

from .release import (
    DESCRIPTION,
    LICENSE,
    LICENSE_NAME,
    PLATFORMS,
    ROOT,
    VERSION,
    Binary,
    Release,
    write_json,
)


def pack_binary(release: Release, binary: Binary) -> None:
    platform = binary.platform
    folder = release.stage("npm-binary")
    (folder / "bin").mkdir()
    shutil.copy(binary.path, folder / "bin")
    manifest: dict[str, object] = {
        "name": f"seqthink-{platform.name}",
        "version": VERSION,
        "description": f"The seqthink binary for {platform.os} on {platform.cpu}",
        "license": LICENSE_NAME,
        "os": [platform.os],
        "cpu": [platform.cpu],
        # Yarn would otherwise keep the binary in a zip file, where it cannot be run.
        "preferUnplugged": True,
    }
    if binary.needs_glibc:
        manifest["libc"] = ["glibc"]
    _pack(release, folder, manifest)


def pack_launcher(release: Release) -> None:
    folder = release.stage("npm-launcher")
    for script in (ROOT / "packaging/npm").glob("*.cjs"):
        shutil.copy(script, folder)
    manifest: dict[str, object] = {
        "name": "seqthink",
        "version": VERSION,
        "description": DESCRIPTION,
        "license": LICENSE_NAME,
        "keywords": ["mcp", "sequential-thinking", "agents"],
        "mcpName": release.registry_name,
        "main": "binary.cjs",
        "bin": {"seqthink": "seqthink.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"seqthink-{it.name}": VERSION for it in PLATFORMS},
    }
    _pack(release, folder, manifest)


def pack_omp_extension(release: Release) -> None:
    folder = release.scratch / "npm-omp"
    unwanted = shutil.ignore_patterns("node_modules")
    shutil.copytree(ROOT / "crates/hosts/integrations/omp", folder, ignore=unwanted)
    shutil.copy(LICENSE, folder)
    manifest = json.loads((folder / "package.json").read_text("utf-8"))
    manifest["version"] = VERSION
    # A local build must not fetch whatever the registry holds under our name; it looks on PATH.
    if release.repository:
        manifest["dependencies"] = {"seqthink": VERSION}
    _pack(release, folder, manifest)


def _pack(release: Release, folder: Path, manifest: dict[str, object]) -> None:
    if release.url:
        manifest["repository"] = {"type": "git", "url": f"git+{release.url}.git"}
    write_json(folder / "package.json", manifest)
    out = release.out / "npm"
    out.mkdir(exist_ok=True)
    # On Windows npm is a .cmd file, which only a full path finds.
    npm = shutil.which("npm") or "npm"
    command = [npm, "pack", "--loglevel", "error", "--pack-destination", str(out)]
    subprocess.run(command, cwd=folder, check=True)
