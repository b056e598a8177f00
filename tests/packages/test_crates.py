"""The crates, as `cargo publish` would send them."""

import json
import os
import shlex
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from pack.release import ROOT, VERSION


def cargo(*arguments):
    return subprocess.check_output(["cargo", *arguments, "-q", "--locked"], cwd=ROOT, text=True)


def sources_by_crate():
    """The files that the compiler read for each of our libraries, by the crate's manifest."""
    for message in map(json.loads, cargo("build", "--message-format=json").splitlines()):
        if message.get("package_id", "").startswith("path+"):
            for built in (Path(it) for it in message.get("filenames", []) if it.endswith(".rmeta")):
                listing = built.with_name(built.stem.removeprefix("lib") + ".d")
                _, *sources = shlex.split(listing.read_text().splitlines()[0])
                yield Path(message["manifest_path"]), [ROOT / it for it in sources]


class Crates(unittest.TestCase):
    # Cargo's own check would compile every crate and its dependencies again.
    def test_each_packs_with_every_file_that_it_is_built_from(self):
        out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        cargo("package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir", out)
        sources = dict(sources_by_crate())
        crates = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))["packages"]
        published = [it for it in crates if it["publish"] != []]
        self.assertIn("seqthink", [it["name"] for it in published])
        for crate in published:
            name, manifest = f"{crate['name']}-{VERSION}", Path(crate["manifest_path"])
            with self.subTest(name), tarfile.open(out / f"package/{name}.crate") as archive:
                paths = (os.path.relpath(it, manifest.parent) for it in sources[manifest])
                needed = {f"{name}/{path}" for path in paths}
                self.assertEqual(needed - set(archive.getnames()), set())
                self.assertTrue(crate["description"] and crate["license"])
