"""The wheel. maturin builds the binary for it, and every other package takes that same binary."""

import json
import os
import shutil
import subprocess
import zipfile

from .release import CRATE, DESCRIPTION, LICENSE_NAME, ROOT, Binary, Platform, Release


def build(release: Release, profile: str, target: str | None) -> Binary:
    triple = target or _host()
    platform = Platform.of(triple)
    folder = release.stage("wheel")
    (folder / "pyproject.toml").write_text(_pyproject(release), "utf-8")
    command = ["maturin", "build", "--locked", "--profile", profile, "--out", "built"]
    # Cargo looks for its config above the working folder, which is outside the checkout.
    command += ["--config", str(ROOT / ".cargo/config.toml")]
    environment = dict(os.environ)
    if "CARGO_TARGET_DIR" in environment:
        environment["CARGO_TARGET_DIR"] = os.path.abspath(environment["CARGO_TARGET_DIR"])

    # A debug build stays as cargo made it, so that nothing is compiled again.
    is_static = profile != "dev" and platform.os != "darwin"
    if is_static or target:
        # With an explicit target, the flags below leave build scripts and macros alone.
        command += ["--target", triple]
    if is_static:
        flags = environment.get("RUSTFLAGS", "")
        environment["RUSTFLAGS"] = f"{flags} -C target-feature=+crt-static".strip()
    if is_static and platform.os == "linux":
        # A static binary runs on both kinds of Linux, but maturin says so only of a musl target.
        command += ["--compatibility", "manylinux2014"]
        command += ["musllinux_1_1"] if triple.endswith("-musl") else []
    subprocess.run(command, cwd=folder, env=environment, check=True)

    [wheel] = (folder / "built").glob("*.whl")
    path = release.scratch / platform.program
    with zipfile.ZipFile(wheel) as files:
        [name] = [it for it in files.namelist() if it.endswith(f"/scripts/{platform.program}")]
        path.write_bytes(files.read(name))
    path.chmod(0o755)
    shutil.copy(wheel, release.out)
    return Binary(path, platform, needs_glibc="-linux-gnu" in triple and not is_static)


def _host() -> str:
    return subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()


def _pyproject(release: Release) -> str:
    urls = f"urls.Repository = {json.dumps(release.url)}" if release.url else ""
    return f"""
[build-system]
requires = ["maturin>=1.9,<2"]
build-backend = "maturin"

[project]
name = "seqthink"
dynamic = ["version"]
description = {json.dumps(DESCRIPTION)}
readme = "README.md"
license = {json.dumps(LICENSE_NAME)}
license-files = ["LICENSE"]
{urls}

[tool.maturin]
bindings = "bin"
manifest-path = {json.dumps(str(CRATE), ensure_ascii=False)}
"""
