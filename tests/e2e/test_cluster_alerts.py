"""Alerts in a cluster."""
from postgres import Server
from webhook import Webhook


def test_any_node_shows_an_alert_and_another_takes_it_over(sched):
    with Server() as server, Webhook() as webhook:
        webhook.status = 500
        sched.write("p.sched", f'a: in 10 ms do "sleep 60" overdue 100 ms on-failure notify {webhook.url}\n')
        state = ["--state", server.url]
        first = sched.start("run", "p.sched", *state, "--grace", "10 ms")
        status = sched.wait_until(lambda: next(
            (found for found in sched("status", "--jobs", "--json", *state).objects if found.get("alerts")), None))
        assert status["overdue"] == [{"job": "a", "run": "a:1"}]
        first.stop()
        webhook.status = 200
        sched.start("run", "p.sched", *state).wait(20)
        assert sorted(webhook.headlines) == ["sched: `a` is overdue", "sched: `a` was interrupted"]
