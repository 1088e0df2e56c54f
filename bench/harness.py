"""What the sections share: running programs, timing them, and printing a row."""
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Optional, Union

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SCHED = BUILD / "sched"
ROBFIG = BUILD / "bench" / "robfig"
FLOORS = BUILD / "bench" / "floors"
NO_OP = '[prin ""]'
SAYS_UP = 'ready: at startup do print "up"'

Word = Union[str, int, Path]


def output(*command: Word, stdin: Optional[str] = None) -> str:
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def objects(*arguments: Word) -> list[Any]:
    return [json.loads(line) for line in output(SCHED, *arguments, "--json").splitlines()]


def median_of(text: str) -> float:
    return statistics.median(float(word) for word in text.split())


def milliseconds(*command: Word, repeats: int = 3) -> float:
    """The median time of the whole process, with its output thrown away."""
    words = [str(word) for word in command]
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
        times.append((time.perf_counter() - began) * 1000)
        if status != 0:
            sys.exit(f"{words} failed")
    return statistics.median(times)


def since_due(record: Any, field: str) -> float:
    """In milliseconds."""
    return (datetime.fromisoformat(record[field]) - datetime.fromisoformat(record["due"])).total_seconds() * 1000


@dataclass
class Daemon:
    pid: int
    lines: IO[str]
    start_ms: float = 0
    first_line: str = ""

    def await_line(self, pattern: str) -> str:
        for line in self.lines:
            if re.search(pattern, line):
                return line
        sys.exit(f"a program ended before it printed {pattern!r}")

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def wake_ups(self) -> int:
        tasks = Path(f"/proc/{self.pid}/task").glob("*/status")
        return sum(int(count) for task in tasks for count in re.findall(r"ctxt_switches:\s*(\d+)", task.read_text()))


@contextmanager
def daemon(*command: Word, ready: str = r"\bup$") -> Iterator[Daemon]:
    """Runs a program from the line that matches `ready` to the end of the block."""
    began = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as process:
        assert process.stdout
        try:
            running = Daemon(process.pid, process.stdout)
            running.first_line = running.await_line(ready)
            running.start_ms = (time.perf_counter() - began) * 1000
            yield running
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def postgres() -> Iterator[str]:
    """The URL of a server of its own."""
    serve = 'echo "$SCHED_TEST_POSTGRES"; while [ ! -e done ]; do sleep 0.2; done'
    with daemon(ROOT / "tests/support/with-postgres", "sh", "-c", serve, ready="postgresql://") as server:
        try:
            yield server.first_line.strip()
        finally:
            Path("done").touch()


def write_plan(name: str, jobs: Sequence[str]) -> Path:
    Path(name).write_text("".join(f"job{index}: {job}\n" for index, job in enumerate(jobs)))
    return Path(name)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(work: str, ours: float, unit: str, note: str = "", **peers: float) -> None:
    """Each ratio is the peer's figure over sched's, so for a time, more is better."""
    beside = [f"{name} {figure(theirs)}" + (f" ({figure(theirs / ours)}x)" if ours else "")
              for name, theirs in peers.items()]
    print(f"  {work:<52}{figure(ours):>9} {unit:<4} {', '.join(beside + [note] * bool(note))}".rstrip(), flush=True)


def agree(work: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        sys.exit(f"the answers differ on {work}: {str(ours)[:200]} and {str(theirs)[:200]}")
