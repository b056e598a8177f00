"""The main job under Wine, on a store that starts in AppData: short.py SEQTHINK.exe"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "packages"))
from job import call, main_job, server

with tempfile.TemporaryDirectory(prefix="a home é ") as folder:
    home = Path(folder)
    old, new = home / "AppData/seqthink/seqthink.db", home / ".local/share/seqthink/seqthink.db"
    (home / "app").mkdir()
    options = {
        "cwd": home / "app",
        "env": {k: v for k, v in os.environ.items() if "SEQTHINK" not in k},
    }

    def seqthink(*arguments, app_data="AppData"):
        """Wine sets these two variables itself, so they are changed from inside."""
        variables = f"set USERPROFILE=Z:{home}&& set APPDATA=Z:{home / app_data}&&".replace(
            "/", "\\"
        )
        return [
            "wine",
            "cmd",
            "/c",
            *variables.split(" "),
            f"Z:{sys.argv[1]}".replace("/", "\\"),
            *arguments,
        ]

    def output(*arguments):
        return subprocess.check_output(seqthink(*arguments), text=True, **options)

    older = seqthink("--store", "../AppData/seqthink/seqthink.db", app_data="elsewhere")
    with server(older, **options) as process:
        call(process, "sequentialthinking", thought="The zebra is striped.", chainId="early")
        assert "zebra" in output("list") and not new.exists()

    main_job(seqthink(), **options)
    assert new.is_file() and not old.is_file()
    (home / "app/new.txt").touch()
    assert "zebra" in output("list")

    output("rm", "early", "--yes")
    assert "zebra" not in output("list")
    assert not any(b"zebra" in it.read_bytes() for it in home.rglob("*") if it.is_file())
print("The main job, the move out of AppData and the wipe work under Wine.")
