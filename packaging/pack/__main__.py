"""The command line of scripts/package."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from . import bundles, npm, wheel
from .release import ROOT, Release


def repository(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]+/[A-Za-z0-9._-]+", text):
        raise argparse.ArgumentTypeError(f"give OWNER/NAME, not {text!r}")
    return text


def pack_platform(release: Release, profile: str, target: str | None) -> None:
    binary = wheel.build(release, profile, target)
    bundles.write_archive(release, binary)
    bundles.write_mcpb(release, binary)
    npm.pack_binary(release, binary)
    if binary.needs_glibc:
        print("No Docker context is written: its image needs a static binary.", file=sys.stderr)
    elif binary.platform.os == "linux":
        bundles.write_docker_context(release, binary)


def pack_shared(release: Release) -> None:
    subprocess.run([ROOT / "packaging/build-plugin", release.out / "seqthink.wasm"], check=True)
    npm.pack_launcher(release)
    npm.pack_omp_extension(release)
    bundles.write_server_json(release)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/package", description="Builds and packs seqthink.")
    parser.add_argument("--profile", default="release", help="a cargo profile (default: release)")
    parser.add_argument("--target", help="a Rust target (default: this machine's)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="a folder (default: dist)")
    parser.add_argument(
        "--repository",
        type=repository,
        metavar="OWNER/NAME",
        help="the GitHub repository, for links and the name in the MCP registry",
    )
    parser.add_argument(
        "--only",
        choices=["platform", "shared"],
        help="the packages that hold the binary, or those that are the same everywhere",
    )
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        release = Release(options.out.resolve(), Path(scratch), options.repository)
        if options.only != "shared":
            pack_platform(release, options.profile, options.target)
        if options.only != "platform":
            pack_shared(release)


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"scripts/package: {Path(error.cmd[0]).name} failed, as it says above.")
