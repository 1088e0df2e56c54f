"""What holds for an application's requests whatever the store, and the clients that send them."""
import http.client
import json
import socket

PLAN = """\
remind: open func [text] [print :text]
secret: func [text] [print "secret" :text]
closed: [25-Dec]
backup: every day at 02:30 from 2090-01-01 do print "saved"
"""


class Http:
    """One connection for all of its requests."""

    def __init__(self, web):
        self.connection = http.client.HTTPConnection(web.host, web.port, timeout=60)
        self.headers = {"Authorization": f"Bearer {web.token}"}

    def __call__(self, request, **members):
        self.connection.request("POST", f"/api/{request}", json.dumps(members), self.headers)
        return json.load(self.connection.getresponse())


class Socket:
    """The same, for the scheduler that `web` is the page of."""

    def __init__(self, sched, web):
        (live,) = [path for path in sched.private.glob("state/sched/schedulers/*.live")
                   if json.loads(path.read_text())["pid"] == web.process.pid]
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(live.with_suffix(".sock")))
        self.lines = self.socket.makefile()

    def __call__(self, request, **members):
        self.socket.sendall(json.dumps({"request": request, **members}).encode() + b"\n")
        return self.reply()

    def reply(self):
        items = []
        while "status" not in (line := json.loads(self.lines.readline())):
            items.append(line)
        return {**line, "items": items}


def reminder(name, schedule="2090-03-01 at 9am", **more):
    return {"name": name, "schedule": schedule, "call": "remind", "params": {"text": f"for {name}"}, **more}


def names(ask, **members):
    reply = ask("list", **members)
    assert reply["status"] == 0, reply
    return [job["job"] for job in reply["items"]]


def check_batches(ask, other):
    """`other` may be another way in, or another node."""
    jobs = [reminder(f"u{index % 3}/{index:02}", f"in {index + 1} days") for index in range(30)]
    for fault, words in [(reminder("x", "whenever"), "whenever"), (reminder("x", "2001-01-01 at 9am"), "never run"),
                         (reminder("U0/00"), "two of the jobs"), (reminder("backup"), "the plan has a job"),
                         (reminder("x", zone="Mars/Base"), "unknown time zone"), (reminder("a b"), "cannot name")]:
        reply = ask("add", jobs=[*jobs, fault])
        assert (reply["status"], reply["index"], reply["items"]) == (2, 30, []) and words in reply["error"], reply
    assert names(ask) == ["backup"]

    first = ask("add", jobs=jobs)["items"]
    assert [(item["job"], item["unchanged"]) for item in first] == [(job["name"], False) for job in jobs]
    again = other("add", jobs=[*jobs, reminder("u3/00")])["items"]
    assert [(item["next"], item["unchanged"]) for item in again[:30]] == [(item["next"], True) for item in first]
    assert again[30]["unchanged"] is False
    clash = other("add", jobs=[reminder("u4/00"), reminder("u1/01", "in 5 years")])
    assert (clash["status"], clash["index"], names(ask, prefix="u4/")) == (2, 1, [])
    replaced = other("add", jobs=[reminder("u4/00"), reminder("u1/01", "2091-01-01 at 9am")], replace=True)
    assert replaced["status"] == 0 and ask("list", prefix="u1/01")["items"][0]["next"] == "2091-01-01T09:00:00+00:00"

    pages = [other("list", prefix="U1/", limit=4)]
    while "after" in pages[-1]:
        pages.append(ask("list", prefix="u1/", limit=4, after=pages[-1]["after"]))
    assert [len(page["items"]) for page in pages] == [4, 4, 2]
    assert [job["job"] for page in pages for job in page["items"]] == [job["name"] for job in jobs[1::3]]

    for name, status in [("nobody", 1), ("backup", 2)]:
        reply = other("remove", jobs=["u0/00", name])
        assert (reply["status"], reply["index"], len(names(ask, prefix="u0/"))) == (status, 1, 10)
    assert [item["job"] for item in other("remove", jobs=["u0/00", "u2/02"])["items"]] == ["u0/00", "u2/02"]
    assert ask("add", **jobs[0])["items"][0]["unchanged"] is False
    assert len(other("remove", prefix="u")["items"]) == 31
    assert other("remove", prefix="back") == {"status": 0, "items": []}
    assert names(ask) == ["backup"]
