"""The packages that are plain files: the archive, the Docker context and the MCP manifests."""

import shutil
import tarfile
import zipfile
from pathlib import Path

from .release import (
    DESCRIPTION,
    LICENSE,
    LICENSE_NAME,
    ROOT,
    VERSION,
    Binary,
    Release,
    write_json,
)

SERVER_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
STORE_HELP = "A file path, or a postgres:// URL. By default, a file in your data folder."
PROJECT_HELP = "A name that keeps this work's chains, search and dead ends apart from other work."


def write_archive(release: Release, binary: Binary) -> None:
    name = _file_name(binary)
    folder = release.stage(name)
    shutil.copy(binary.path, folder)
    if binary.platform.os == "win32":
        _zip(folder, release.out / f"{name}.zip", prefix=name)
    else:
        with tarfile.open(release.out / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(folder, name, filter=_without_owner)


def write_docker_context(release: Release, binary: Binary) -> None:
    folder = release.out / "docker"
    folder.mkdir(exist_ok=True)
    source = (ROOT / "packaging/docker/Dockerfile").read_text("utf-8")
    last_stage = source[source.rindex("\nFROM ") + 1 :].replace("--from=build /", "--chmod=755 ")
    label = f'LABEL io.modelcontextprotocol.server.name="{release.registry_name}"\n'
    (folder / "Dockerfile").write_text(last_stage + label, "utf-8")
    shutil.copy(binary.path, folder)
    shutil.copy(LICENSE, folder)


def write_mcpb(release: Release, binary: Binary) -> None:
    folder = release.stage("mcpb")
    (folder / "server").mkdir()
    shutil.copy(binary.path, folder / "server")
    entry_point = f"server/{binary.platform.program}"
    command = [f"${{__dirname}}/{entry_point}"]
    if binary.platform.os != "win32":
        # Claude Desktop unpacks every file with mode 0600.
        command[:0] = ["/bin/sh", "-c", 'test -x "$0" || chmod u+x "$0"; exec "$0"']
    optional_text = {"type": "string", "required": False, "default": ""}
    manifest: dict[str, object] = {
        "manifest_version": "0.3",
        "name": "seqthink",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": {"name": "seqthink"},
        "license": LICENSE_NAME,
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": {
                "command": command[0],
                "args": command[1:],
                "env": {"SEQTHINK_PROJECT": "${user_config.project}"},
            },
        },
        "tools_generated": True,
        "user_config": {
            "project": {"title": "Project", "description": PROJECT_HELP, **optional_text},
        },
        "compatibility": {"platforms": [binary.platform.os]},
    }
    if release.url:
        manifest["repository"] = {"type": "git", "url": release.url}
    write_json(folder / "manifest.json", manifest)
    _zip(folder, release.out / f"{_file_name(binary)}.mcpb")


def write_server_json(release: Release) -> None:
    variables = [
        {"name": "SEQTHINK_PROJECT", "description": PROJECT_HELP},
        {"name": "SEQTHINK_STORE", "description": STORE_HELP, "isSecret": True},
    ]
    packages = [
        {
            "registryType": registry,
            "identifier": "seqthink",
            "version": VERSION,
            "runtimeHint": runner,
            "transport": {"type": "stdio"},
            "environmentVariables": variables,
        }
        for registry, runner in [("npm", "npx"), ("pypi", "uvx")]
    ]
    server: dict[str, object] = {
        "$schema": SERVER_SCHEMA,
        "name": release.registry_name,
        "title": "seqthink",
        "description": DESCRIPTION,
        "version": VERSION,
        "packages": packages,
    }
    if release.url:
        server["repository"] = {"url": release.url, "source": "github"}
    write_json(release.out / "server.json", server)


def _file_name(binary: Binary) -> str:
    return f"seqthink-{VERSION}-{binary.platform.name}"


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _zip(folder: Path, path: Path, prefix: str = "") -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(it for it in folder.rglob("*") if it.is_file()):
            archive.write(file, prefix / file.relative_to(folder))
