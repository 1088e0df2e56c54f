"""An application's requests, sent to either node of a cluster."""
from concurrent.futures import ThreadPoolExecutor

from application import PLAN, Http, check_batches, names, reminder
from postgres import Server
from web import Web


def test_any_node_takes_any_request(sched):
    with Server() as database:
        nodes = [Web(sched, PLAN, "--state", database.url, "--quiet") for _ in range(2)]
        ways = [Http(node) for node in nodes]
        check_batches(*ways)

        # The same batch at both at once, and then two that share one name.
        jobs = [reminder(f"r/{index}", "in 1 s") for index in range(40)]
        rivals = [[reminder(f"{side}/1"), reminder("both", f"in {side} years")] for side in (1, 2)]
        with ThreadPoolExecutor() as pool:
            same = list(pool.map(lambda ask: ask("add", jobs=jobs), ways))
            rival = list(pool.map(lambda ask, own: ask("add", jobs=own), ways, rivals))
        assert sorted([item["unchanged"] for item in reply["items"]] for reply in same) == [[False] * 40, [True] * 40]
        assert sorted(reply["status"] for reply in rival) == [0, 2]
        assert len(names(ways[0], prefix="1/") + names(ways[0], prefix="2/")) == 1

        def printed():
            return sorted(line.split("for ")[1] for node in nodes for line in node.process.out.splitlines())

        sched.wait_until(lambda: len(printed()) >= len(jobs))
        assert {item["unchanged"] for item in ways[1]("add", jobs=jobs)["items"]} == {True}
        assert nodes[0].process.stop() == 0
        sched.wait_until(lambda: ways[1]("trigger", job="both", wait=True)["status"] == 0)
        assert nodes[1].process.stop() == 0
        assert printed() == sorted(["both", *(job["name"] for job in jobs)])
