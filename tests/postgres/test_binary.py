"""The stdio server, the commands and the hooks, with PostgreSQL as their store."""

import json
import re
import unittest
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from support import PASSWORD, Agent, User, new_database, shell


def work(agent):
    """Two chains with a dead end, a decision, a branch, a revision and a conclusion."""
    return [
        agent.step("Redis lost writes on failover.", ruledOut="keep carts in Redis", chainId="old"),
        agent.step("Carts time out. Nul \0 and 接続 stay.", thoughtNumber=1),
        agent.step("Let us keep carts in Redis.", thoughtNumber=2),
        agent.step("Let us keep carts in Redis.", thoughtNumber=2),
        agent.step("Try a cookie.", thoughtNumber=2, branchFromThought=1, branchId="cookie"),
        agent.step("A table is enough.", revisesThought=2, decided="keep carts in a table"),
        agent.call("sequential_conclude", conclusion="Carts go in a table.", chain_id="carts"),
    ]


def stable(value):
    text = json.dumps(value, indent=1, ensure_ascii=False)
    text = re.sub(r"ch_[0-9a-f]{16}|f_[0-9a-f]{10}|[0-9a-f]{8}-[0-9a-f-]{27}", "ID", text)
    return re.sub(r"\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?", "TIME", text).replace("\\n", "\n")


class Binary(unittest.TestCase):
    maxDiff = None

    def transcript(self, store):
        user = User(self, store)
        agent = Agent(user)
        said = work(agent)
        artifact = said[-1]["artifact_id"]
        warned = Agent(user).step("Let us keep carts in Redis.", chainId="new")
        self.assertIn("dead_end", [notice["kind"] for notice in warned["notices"]])
        said += [
            warned,
            agent.call("sequential_search", query="redis failover"),
            agent.call("sequential_resume", artifact_id=artifact),
            agent.call("sequential_resume", chain_id="old", view="brief"),
            agent.call("sequential_resume"),
            agent.request("resources/list"),
            user.hook("SessionStart", source="startup"),
        ]
        for command in [
            "list --json",
            f"show {artifact[:8]}",
            "show carts --json",
            "search 接続 --json",
            "brief",
            "retract old 1",
            "brief --json",
            "rm carts --yes",
            "search carts --json",
            "list --json",
        ]:
            said.append(user.run(*command.split()))
        said += [user.fail("show", artifact), agent.step("Let us keep carts in Redis.")]
        return stable(said)

    def test_every_answer_is_the_same_as_on_sqlite(self):
        transcript = self.transcript(new_database())
        self.assertEqual(transcript, self.transcript(None))
        self.assertEqual(transcript.count('"kind": "repeat"'), 1)

    def test_a_project_moves_there_and_back_with_its_artifact_ids(self):
        laptop, team, later = User(self), User(self, new_database()), User(self)
        artifact = work(Agent(laptop))[-1]["artifact_id"]
        exported = laptop.run("export", "--format", "jsonl")
        self.assertIn("Imported 6 entries into 2 chains", team.run("import", "-", stdin=exported))
        self.assertIn("Already there in full", team.run("import", "-", stdin=exported))
        later.run("import", "-", stdin=team.run("export", "--format", "jsonl"))
        self.assertEqual(later.run("export", "--format", "jsonl"), exported)
        self.assertEqual(team.run("show", artifact), laptop.run("show", artifact))
        notices = Agent(team).step("Let us keep carts in Redis.")["notices"]
        self.assertEqual(notices[0]["kind"], "dead_end")

    def test_a_failed_import_leaves_nothing(self):
        laptop, team = User(self), User(self, new_database())
        work(Agent(laptop))
        broken = laptop.run("export", "--format", "jsonl") + "{\n"
        self.assertIn("nothing was imported", team.attempt("import", "-", stdin=broken).stderr)
        self.assertEqual(json.loads(team.run("list", "--json")), [])

    def test_a_hook_on_another_machine_brings_the_chain_back(self):
        store = new_database()
        one, other = User(self, store), User(self, store)
        step = {"thought": "The pool holds four connections."}
        reply = json.dumps(Agent(one).step(**step))
        tool = "mcp__seqthink__sequentialthinking"
        other.hook("PostToolUse", tool_name=tool, tool_input=step, tool_response=reply)
        output = other.hook("SessionStart", source="compact")["hookSpecificOutput"]
        self.assertIn(step["thought"], output["additionalContext"])

    def test_a_session_outlives_the_server(self):
        user = User(self, new_database())
        agent = Agent(user)
        chain = agent.step("First.")["chainId"]
        shell("halt_postgres immediate")
        try:
            failure = agent.attempt("sequentialthinking", thought="Second.")
            notice = user.hook("SessionStart", source="startup")["systemMessage"]
            newcomer = Agent(user)
        finally:
            shell("resume_postgres")
        self.assertTrue(failure["isError"])
        for text in [failure["content"][0]["text"], notice]:
            self.assertIn("Cannot use PostgreSQL at postgres://seqthink@127.0.0.1", text)
            self.assertNotIn(PASSWORD, text)
        self.assertEqual(agent.step("Second.")["chainId"], chain)
        self.assertEqual(newcomer.step("Third.", chainId=chain)["thoughtHistoryLength"], 3)

    def test_tail_the_viewer_and_the_doctor_read_it(self):
        user = User(self, new_database())
        agent = Agent(user)
        agent.step("The first step.", chainId="plan")
        tail = user.start("tail", "--json").stdout
        self.assertIn("The first step.", tail.readline())
        agent.step("The second step.", chainId="other")
        self.assertIn("The second step.", tail.readline())

        address = re.search(r"http://127\S+", user.start("view", "--no-open").stdout.readline())[0]
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        with browser.open(address) as page:
            self.assertIn("The second step.", page.read().decode())

        self.assertRegex(user.attempt("doctor").stdout, r"ok .*postgres://seqthink@127")

    def test_a_stalled_reader_holds_no_transaction(self):
        store = new_database()
        user = User(self, store)
        agent = Agent(user)
        for number in range(8):
            agent.step(f"{number} " + "A long thought. " * 5000, chainId="long")
        agent.step("To be removed.", chainId="doomed")
        export = user.start("export")
        self.assertIn('"name":"long"', export.stdout.readline())
        held = (
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            " AND state = 'idle in transaction'"
        )
        query = '"$POSTGRES_BIN/psql" -XAt "$1" -c "$2"'
        self.assertTrue(any(shell(query, store, held) == "0" for _ in range(200)))
        user.run("rm", "doomed", "--yes")
        self.assertEqual(len(export.stdout.readlines()), 8)
        self.assertEqual(export.wait(), 0)

    def test_tokens_are_listed_and_revoked_and_never_stored(self):
        store = new_database()
        user = User(self, store)
        secret = user.run("token", "create", "--project", "shop", "--read-only").strip()
        [token] = json.loads(user.run("token", "list", "--json"))
        self.assertTrue(token["read_only"])
        dump = shell('"$POSTGRES_BIN/pg_dump" "$1"', store)
        self.assertIn(token["id"].encode().hex(), dump)
        self.assertNotIn(secret.encode().hex(), dump)
        user.run("token", "revoke", secret)
        self.assertEqual(json.loads(user.run("token", "list", "--json")), [])

    def test_the_pgbench_script_writes_steps(self):
        store = new_database()
        User(self, store).run("list")
        self.assertIn("processed: 6/6", shell('pgbench_steps "$1" thought -c 2 -t 3', store))
        count = "SELECT count(*) FROM seqthink.entries"
        self.assertEqual(shell('"$POSTGRES_BIN/psql" -XAt "$1" -c "$2"', store, count), "6")
