"""What lies between seqthink and its tables: a real PgBouncer, and the URL's choice of server."""

import json
import os
import socket
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import PASSWORD, SERVER_HOME, Agent, User, admin, new_database

PORT = os.environ["POSTGRES_PORT"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Connections(unittest.TestCase):
    def setUp(self):
        self.url = new_database()

    def start_pooler(self):
        """Gives the URL of a pool of two sessions, which changes hands at each transaction."""
        port = free_port()
        (SERVER_HOME / "users.txt").write_text(f'"seqthink" "{PASSWORD}"\n')
        (SERVER_HOME / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={PORT}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users.txt\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        command = [os.environ["PGBOUNCER"], "--quiet", *user, "pgbouncer.ini"]
        pooler = self.enterContext(subprocess.Popen(command, cwd=SERVER_HOME))
        self.addCleanup(pooler.kill)
        while pooler.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return self.url.replace(f":{PORT}/", f":{port}/")
            time.sleep(0.01)
        self.fail("PgBouncer did not start")

    def test_agents_share_a_pool_in_transaction_mode(self):
        user = User(self, self.start_pooler())

        def work(number):
            agent = Agent(user)
            for step in range(48):
                label = f"plan {number} {step}"
                agent.step(label, chainId=f"chain{(number + step) % 3}", ruledOut=label)
            return agent.call("sequential_search", query="plan")["results"]

        with ThreadPoolExecutor(6) as pool:
            self.assertTrue(all(pool.map(work, range(6))))
        chains = json.loads(user.run("list", "--json"))
        self.assertEqual([chain["step_count"] for chain in chains], [96] * 3)
        exported = user.run("export")
        user.run("rm", "chain0", "--yes")
        self.assertIn("Imported 96 entries", user.run("import", "-", stdin=exported))

    def test_a_busy_direct_connection_prepares_its_statements(self):
        name = self.url.rsplit("/", 1)[1]
        admin(f"ALTER DATABASE {name} SET log_statement = 'all'")
        agent = Agent(User(self, self.url))
        for step in range(20):
            agent.step(f"Step {step}.")
        self.assertRegex((SERVER_HOME / "log").read_text(), r"execute s\d+: COMMIT")

    def test_the_url_chooses_the_server_and_the_log_in(self):
        no_port = self.url.replace(f":{PORT}/", "/")
        closed = free_port()
        for url in [
            f"{no_port}?port={PORT}&client_encoding=UTF8&gssencmode=disable&keepalives_count=3",
            f"{no_port}?host=127.0.0.1,127.0.0.1&port={closed},{PORT}&target_session_attrs=primary",
            f"{self.url}?target_session_attrs=prefer-standby&load_balance_hosts=random",
            f"{self.url}?target_session_attrs=read-write&require_auth=!password,!md5",
            f"{self.url}?require_auth=scram-sha-256&sslmode=disable",
            f"{self.url}?host={SERVER_HOME}&require_auth=none",
        ]:
            self.assertEqual(json.loads(User(self, url).run("list", "--json")), [])
        for parameters, cause in [
            ("target_session_attrs=standby", "of the kind that target_session_attrs"),
            ("target_session_attrs=read-only", "of the kind that target_session_attrs"),
            ("require_auth=md5,password", "method is scram-sha-256, which require_auth"),
            ("require_auth=!scram-sha-256&sslmode=disable", "method is scram-sha-256"),
            (f"require_auth=scram-sha-256&host={SERVER_HOME}", "method is none"),
        ]:
            self.assertIn(cause, User(self, f"{self.url}?{parameters}").fail("list"))
