"""Each sslmode against a real server, whose certificate is for 127.0.0.1 alone."""

import unittest

from support import SERVER_HOME, Agent, User, admin, new_database, shell

AUTHORITY = f"sslrootcert={SERVER_HOME}/authority.pem"
SELF_SIGNED = f"sslrootcert={SERVER_HOME}/self-signed.pem"


def use_certificate(name):
    admin(
        f"ALTER SYSTEM SET ssl = {'on' if name else 'off'}",
        f"ALTER SYSTEM SET ssl_cert_file = '../{name}.pem'",
        f"ALTER SYSTEM SET ssl_key_file = '../{name}.key'",
    )
    shell("restart_postgres")


class Tls(unittest.TestCase):
    def setUp(self):
        self.url = new_database()
        self.connections = 0

    def user(self, parameters, host="127.0.0.1"):
        return User(self, f"{self.url.replace('127.0.0.1', host)}?{parameters}")

    def is_encrypted(self, parameters, host="127.0.0.1"):
        self.connections += 1
        name = f"{self.url[-16:]}-{self.connections}"
        Agent(self.user(f"{parameters}&application_name={name}", host)).step("Hello.")
        sessions = "pg_stat_ssl JOIN pg_stat_activity USING (pid)"
        ssl = admin(f"SELECT ssl FROM {sessions} WHERE application_name = '{name}'")
        return {"t": True, "f": False}[ssl]

    def assert_refused(self, cause, parameters, host="127.0.0.1"):
        self.assertIn(cause, self.user(parameters, host).fail("list"))

    def test_each_mode_encrypts_unless_it_is_disable(self):
        self.assertFalse(self.is_encrypted("sslmode=disable"))
        for parameters in [
            "",
            "sslmode=prefer",
            "sslmode=require&channel_binding=require",
            "sslmode=require&sslnegotiation=direct",
            f"sslmode=verify-full&{AUTHORITY}",
        ]:
            self.assertTrue(self.is_encrypted(parameters), parameters)
        self.assertTrue(self.is_encrypted(f"sslmode=verify-ca&{AUTHORITY}", "localhost"))

    def test_another_authority_or_name_is_refused(self):
        self.assert_refused("UnknownIssuer", "sslmode=verify-full")
        for mode in ["require", "verify-ca", "verify-full"]:
            self.assert_refused("UnknownIssuer", f"sslmode={mode}&{SELF_SIGNED}")
        self.assert_refused('not valid for name "localhost"', AUTHORITY, "localhost")

    def test_a_host_that_is_not_this_machine_is_verified_by_default(self):
        self.assert_refused("sslrootcert=FILE", "hostaddr=127.0.0.1", "db.test")

    def test_the_system_roots_are_used_without_sslrootcert(self):
        user = self.user("sslmode=verify-full")
        user.options["env"]["SSL_CERT_FILE"] = f"{SERVER_HOME}/authority.pem"
        self.assertEqual(user.run("list", "--json").strip(), "[]")

    def test_a_self_signed_certificate_is_accepted_only_where_it_is_named(self):
        self.addCleanup(use_certificate, "server")
        use_certificate("self-signed")
        self.assertTrue(self.is_encrypted(SELF_SIGNED))
        self.assert_refused("invalid peer certificate", AUTHORITY)
        self.assert_refused("not valid for name", SELF_SIGNED, "localhost")

    def test_a_server_without_tls_is_refused_where_tls_is_required(self):
        self.addCleanup(use_certificate, "server")
        use_certificate(None)
        self.assertFalse(self.is_encrypted(""))
        self.assert_refused("server does not support TLS", "sslmode=require")
        self.assert_refused("server does not support TLS", "hostaddr=127.0.0.1", "db.test")

    def test_a_client_certificate_logs_in(self):
        rules = SERVER_HOME / "data/pg_hba.conf"
        database = self.url.rsplit("/", 1)[1]
        rules.write_text(f"hostssl {database} all 127.0.0.1/32 cert\n{rules.read_text()}")
        shell("restart_postgres")
        self.assert_refused("requires a valid client certificate", AUTHORITY)
        identity = f"sslcert={SERVER_HOME}/seqthink.pem&sslkey={SERVER_HOME}/seqthink.key"
        self.assertTrue(self.is_encrypted(f"{AUTHORITY}&{identity}"))

    def test_a_unix_socket_needs_no_tls(self):
        folder = str(SERVER_HOME).replace("/", "%2F")
        self.assertFalse(self.is_encrypted("sslmode=require", folder))

    def test_a_root_file_is_read_as_it_was_saved(self):
        file = User(self).home / "roots.pem"
        self.assert_refused(f"cannot be read from {file}", f"sslrootcert={file}")
        file.write_text("No certificate.")
        self.assert_refused("PEM form", f"sslrootcert={file}")
        roots = [(SERVER_HOME / f"{name}.pem").read_text() for name in ["authority", "self-signed"]]
        file.write_text("\ufeff" + "\n# A comment\n".join(roots), "utf-8", newline="\r\n")
        self.assertTrue(self.is_encrypted(f"sslrootcert={file}"))
