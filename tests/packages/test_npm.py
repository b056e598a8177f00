"""The npm packages, installed from a registry by the real npm."""

import signal
from pathlib import Path

from job import main_job, server
from support import DIST, InScratchHome, manifest_of, npm_registry

NPX = ["npx", "-y", "seqthink"]
# Node.js before 22.15, and any on Windows, cannot replace its own process.
WITHOUT_EXECVE = ["--import", "data:text/javascript,delete process.execve"]


class Npm(InScratchHome):
    def setUp(self):
        super().setUp()
        self.env["npm_config_registry"] = self.enterContext(npm_registry())
        self.env |= {f"npm_config_{it}": "false" for it in ["audit", "fund", "update_notifier"]}
        self.launcher = self.home / "node_modules/.bin/seqthink"

    def test_no_package_has_a_script(self):
        scripts = [manifest_of(tarball).get("scripts") for tarball in DIST.glob("npm/*.tgz")]
        self.assertEqual(scripts, [None] * 3)

    def test_npx_does_the_job_and_setup_outlives_its_cache(self):
        main_job(NPX, **self.options())
        self.check_setup_outlives_cache(NPX, ".npm")

    def test_the_launcher_passes_on_signals_and_the_exit_code(self):
        self.output("npm", "install", "--prefix", ".", "seqthink")
        for node in [["node"], ["node", *WITHOUT_EXECVE]]:
            command = [*node, self.launcher]
            with self.subTest(node):
                main_job(command, **self.options())
                refused = self.attempt(*command, "no such command")
                self.assertEqual(refused.returncode, 2)
                self.assertIn("'no such command'", refused.stderr)
            for sent in [signal.SIGTERM, signal.SIGHUP]:
                with self.subTest((node, sent)), server(command, **self.options()) as process:
                    process.send_signal(sent)
                    self.assertEqual(process.wait(60), -sent)
                    # The binary holds this pipe open for as long as it lives.
                    self.assertEqual(process.stdout.read(), b"")

    def test_a_missing_platform_package_is_named(self):
        self.output("npm", "install", "--prefix", ".", "--omit=optional", "seqthink")
        refused = self.attempt(self.launcher)
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stderr, r"^seqthink: the package seqthink-\S+ is missing")

    def test_the_omp_extension_brings_the_binary(self):
        self.output("npm", "install", "--prefix", ".", "omp-sequential-thinking")
        extension = self.home / "node_modules/omp-sequential-thinking"
        [entry] = manifest_of(next(DIST.glob("npm/omp-*")))["omp"]["extensions"]
        self.assertTrue((extension / entry).is_file())
        binary = self.output("node", "-p", "require('seqthink').binaryPath()").strip()
        main_job([Path(binary)], **self.options())
