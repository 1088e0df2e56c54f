"""A scheduler with its page, for the tests of both the page and its HTTP."""
import http.client
import json
import re

from conftest import wait_until


class Web:
    def __init__(self, sched, plan, *arguments, endpoint="0", **options):
        sched.write("jobs.sched", plan)
        self.process = sched.start("run", "jobs.sched", "--stay", "--web", endpoint, *arguments, **options)

        def address():
            assert self.process.poll() is None, self.process.err
            return re.search(r"http://(\S+):(\d+)/\?token=([\w$]+)", self.process.err + self.process.out)

        found = sched.wait_until(address)
        self.address, self.host, self.port, self.token = found[0], found[1].strip("[]"), int(found[2]), found[3]
        self.token = options.get("env", {}).get("SCHED_WEB_TOKEN", self.token).strip()
        sched.wait_until(lambda: self.ask("pulse")["jobs"] > 0)

    @property
    def read_token(self):
        return wait_until(lambda: re.search(r"to read only, use \S+token=(\w+)", self.process.err))[1]

    def fetch(self, path, body=None, **headers):
        """With the token, unless Authorization is given as None. Returns the response, with its `text`."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        connection = http.client.HTTPConnection(self.host, self.port, timeout=30)
        connection.request("GET" if body is None else "POST", path, body,
                           {name.replace("_", "-"): value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def lines(self, request, **members):
        text = self.fetch("/api", json.dumps({"request": request, **members})).text
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def ask(self, request, **members):
        """The one item of a request that succeeds."""
        *items, closing = self.lines(request, **members)
        assert closing["status"] == 0, closing
        return items[0]

    def refusal(self, request, **members):
        (closing,) = self.lines(request, **members)
        assert closing["status"] == 2
        return closing["error"]

    def run(self, job):
        """Triggers a job and returns the receipt once the run has ended."""
        return self.lines("trigger", job=job, wait=True)[0]
