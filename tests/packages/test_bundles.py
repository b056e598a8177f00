"""The archive, the wheel, the Docker context, the Claude Desktop bundle and server.json."""

import json
import tempfile
import zipfile

from job import call, main_job, server
from pack.bundles import write_docker_context
from pack.release import Binary, Platform, Release
from support import DIST, InScratchHome, manifest_of, packed


class Bundles(InScratchHome):
    def unpack_archive(self):
        self.output("tar", "xzf", packed("*.tar.gz"), "--strip-components=1")
        return self.home / "seqthink"

    def test_the_archive_needs_no_sqlite_or_openssl(self):
        binary = self.unpack_archive()
        main_job([binary], **self.options())
        self.assertNotRegex(self.attempt("ldd", binary).stdout, "sqlite|ssl|crypto")
        self.assertTrue((self.home / "LICENSE").is_file())

    def test_uvx_does_the_job_and_setup_outlives_its_cache(self):
        uvx = ["uvx", "--quiet", "--offline", "--no-index", "--find-links", DIST, "seqthink"]
        main_job(uvx, **self.options())
        self.check_setup_outlives_cache(uvx, ".cache/uv")

    def test_the_mcpb_is_valid_and_starts_as_its_manifest_says(self):
        folder = self.home / "bundle"
        self.output("mcpb", "unpack", packed("*.mcpb"), folder)
        self.output("mcpb", "validate", folder / "manifest.json")
        config = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
        words = [config["command"], *config["args"]]
        command = [word.replace("${__dirname}", str(folder)) for word in words]
        # As Claude Desktop leaves it on macOS.
        (folder / "server/seqthink").chmod(0o600)
        main_job(command, **self.options(**config["env"]))

    def test_server_json_names_the_packages_and_they_name_it(self):
        listing = json.loads(packed("server.json").read_text())
        launcher = manifest_of(packed("npm/seqthink-[0-9]*.tgz"))
        with zipfile.ZipFile(packed("*.whl")) as wheel:
            metadata = wheel.read(f"seqthink-{listing['version']}.dist-info/METADATA").decode()
        self.assertEqual(launcher["mcpName"], listing["name"])
        self.assertIn(f"mcp-name: {listing['name']} ", metadata)
        for package in listing["packages"]:
            named = (package["identifier"], package["version"])
            self.assertEqual(named, (launcher["name"], launcher["version"]))
        self.assertLessEqual(len(listing["description"]), 100)

    def test_the_docker_context_is_whole_and_its_server_warns_once(self):
        binary = Binary(self.unpack_archive(), Platform("linux", "x64"), needs_glibc=False)
        write_docker_context(Release(self.home, self.home, None), binary)
        context = self.home / "docker"
        lines = [line.split() for line in (context / "Dockerfile").read_text().splitlines()]
        copied = [context / words[-2] for words in lines if words[:1] == ["COPY"]]
        self.assertEqual([path.is_file() for path in copied], [True, True])

        [variables] = [words[1:] for words in lines if words[:1] == ["ENV"]]
        in_memory = self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm"))
        image = dict(it.replace("/data", in_memory).split("=") for it in variables)
        with server([context / "seqthink"], **self.options(**image)) as process:
            first = call(process, "sequentialthinking", thought="One.")
            self.assertIn("-v seqthink:/data", first["warning"])
            self.assertNotIn("warning", call(process, "sequentialthinking", thought="Two."))
        with server([context / "seqthink"], **self.options(HOME=in_memory)) as process:
            self.assertNotIn("warning", call(process, "sequentialthinking", thought="Outside."))
