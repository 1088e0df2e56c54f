"""An application's million reminders: adding them, keeping them, and listing one user's."""
import json
import os
import random
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from harness import NO_OP, SAYS_UP, SCHED, agree, daemon, objects, postgres, row, since_due

COUNT = int(os.environ.get("SCHED_REMINDERS", 1_000_000))
BATCH = 10_000
EACH = 10
ZONES = ["America/New_York", "America/Los_Angeles", "Europe/London", "Europe/Paris", "Asia/Tokyo", "Australia/Sydney"]
PLAN = f"remind: open func [user text] {NO_OP}\ntick: every second do {NO_OP}\n{SAYS_UP}\n"


class Client:
    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        while not any(self.socket.connect_ex(os.path.relpath(path)) == 0 for path in Path().glob("sched/*/*.sock")):
            time.sleep(0.01)

    def send(self, request: bytes) -> bytes:
        self.socket.sendall(request)
        reply = bytearray()
        while not (reply.endswith(b"\n") and reply.startswith(b'{"status"', reply.rfind(b"\n", 0, -1) + 1)):
            reply += self.socket.recv(1 << 20) or b'{"status":"gone"}\n'
        return bytes(reply)

    def ask(self, **request: Any) -> list[Any]:
        return [json.loads(line) for line in self.send(json.dumps(request).encode() + b"\n").splitlines()]


def usual_phrase(chance: random.Random) -> str:
    """Mostly times on the quarter of an hour in the next 30 days; a fifth recur."""
    at = datetime.now().replace(hour=0, minute=0) + timedelta(days=2, minutes=15 * chance.randrange(30 * 96))
    return chance.choice([f"{at:%F at %H:%M}"] * 3 + [f"in {chance.randrange(2, 48)} hours",
                                                      f"every {at:%A at %H:%M} from today + 2"])


def batch(first: int, alike: bool) -> bytes:
    chance = random.Random(first)
    jobs = [{"name": f"user{index // EACH:06}/{index % EACH}", "zone": ZONES[index // EACH % len(ZONES)],
             "schedule": usual_phrase(chance) if alike else f"in {100_000 + index} seconds",
             "params": {"user": str(index // EACH), "text": f"Reminder number {index}"}}
            for index in range(first, first + BATCH)]
    return json.dumps({"request": "add", "call": "remind", "jobs": jobs}).encode() + b"\n"


def add_all(client: Client, batches: list[bytes]) -> None:
    for request in batches:
        agree("a batch", client.send(request)[-13:], b'{"status":0}\n')


def measure(store: str, state: str, alike: bool) -> None:
    Path("plan.sched").write_text(PLAN)
    command = (SCHED, "run", "plan.sched", "--quiet", "--state", state)
    label = f"{store}, {'usual phrases' if alike else 'no two alike'}:"
    batches = [batch(first, alike) for first in range(0, COUNT, BATCH)]
    with daemon(*command) as running:
        client = Client()
        began = time.perf_counter()
        with ThreadPoolExecutor() as pool:
            list(pool.map(add_all, [client, Client()], [batches[::2], batches[1::2]]))
        row(f"{label} adds", COUNT / (time.perf_counter() - began), "/s", f"{running.cpu_seconds():.1f} s of CPU")
        row(f"{label} peak memory", running.peak_mib(), "MiB")
        late = [since_due(run, "started") for run in objects("history", "tick", "-n", 1000, "--state", state)
                if run["started"]] or [0]
        row(f"{label} lateness meanwhile", statistics.median(late), "ms", f"worst {max(late):.0f} ms")
        times = []
        for user in random.Random(1).choices(range(COUNT // EACH), k=201):
            began = time.perf_counter()
            reply = client.send(json.dumps({"request": "list", "prefix": f"user{user:06}/"}).encode() + b"\n")
            times.append((time.perf_counter() - began) * 1000)
            agree("a user's list", reply.count(b"\n"), EACH + 1)
        row(f"{label} one user's list", statistics.median(times), "ms")
    began = time.perf_counter()
    with daemon(*command) as running:
        client = Client()
        while client.ask(request="pulse")[0].get("jobs", 0) < COUNT:
            time.sleep(0.05)
        row(f"{label} restart", time.perf_counter() - began, "s",
            f"{running.cpu_seconds():.1f} s of CPU, {running.peak_mib():.0f} MiB")


def on_sqlite(_: int) -> None:
    """1,000,000 reminders, or SCHED_REMINDERS, in batches of 10,000 from two clients, while a job runs every second"""
    measure("SQLite", "usual.db", True)
    measure("SQLite", "distinct.db", False)


def on_postgres(_: int) -> None:
    """the same, on one node of PostgreSQL"""
    with postgres() as url:
        measure("PostgreSQL", url, True)
