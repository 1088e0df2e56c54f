"""Runs the real program, each test in a folder, home and state folder of its own."""
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SCHED", ROOT / "build" / "sched")).resolve()


def wait_until(condition, timeout=20):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


class Result(subprocess.CompletedProcess):
    @property
    def lines(self):
        return self.stdout.splitlines()

    @property
    def objects(self):
        """The output of --json."""
        return [json.loads(line) for line in self.lines]


class Background(subprocess.Popen):
    """A process whose output goes to files, to be read at any time as `out` and `err`."""

    def __init__(self, command, logs, **options):
        self.out_path, self.err_path = logs.with_suffix(".out"), logs.with_suffix(".err")
        with open(self.out_path, "wb") as out, open(self.err_path, "wb") as err:
            super().__init__(command, **{"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, **options})

    @property
    def out(self):
        return self.out_path.read_text(encoding="utf-8", errors="replace")

    @property
    def err(self):
        return self.err_path.read_text(encoding="utf-8", errors="replace")

    def stop(self):
        """Asks it to end, then insists. Returns its exit status."""
        for how, patience in ((signal.SIGTERM, 2), (signal.SIGTERM, 12), (signal.SIGKILL, None)):
            self.send_signal(how)
            self.send_signal(signal.SIGCONT)
            try:
                return self.wait(patience)
            except subprocess.TimeoutExpired:
                continue


class Sched:
    """`sched("next", "daily")` runs to the end; `sched.start("run", "p.sched")` runs until the test ends."""

    root = ROOT
    binary = BINARY
    wait_until = staticmethod(wait_until)

    def __init__(self, folder, private):
        self.folder = folder
        self.private = private
        self.home = private / "home"
        self.home.mkdir()
        self.started = []
        self.env = {name: value for name, value in os.environ.items()
                    if not name.lower().endswith("_proxy") and not name.startswith(("SCHED_", "XDG_"))}
        self.env.update(TZ="UTC", HOME=str(self.home), XDG_STATE_HOME=str(private / "state"),
                        XDG_RUNTIME_DIR=str(private))

    def _options(self, env, options):
        """A variable given as None is unset."""
        merged = {name: value for name, value in {**self.env, **(env or {})}.items() if value is not None}
        return {"cwd": self.folder, "env": merged, **options}

    def __call__(self, *arguments, stdin="", status=None, env=None, timeout=60, **options):
        """With `status`, also asserts the exit status."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **self._options(env, options)}
        done = subprocess.run([self.binary, *map(str, arguments)], input=stdin, encoding="utf-8",
                              errors="surrogateescape", timeout=timeout, **options)
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return Result(done.args, done.returncode, done.stdout, done.stderr)

    def start(self, *arguments, env=None, **options):
        logs = self.private / f"process-{len(self.started)}"
        self.started.append(Background([self.binary, *map(str, arguments)], logs, **self._options(env, options)))
        return self.started[-1]

    def write(self, name, content, executable=False):
        """Saves text, with its line ends as they are, or bytes."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if executable:
            path.chmod(0o755)
        return path


@pytest.fixture
def sched(tmp_path):
    # Not under tmp_path: that is the test's to list, and too long for a socket's address.
    with tempfile.TemporaryDirectory(prefix="sched-") as private:
        program = Sched(tmp_path, Path(private))
        yield program
        for process in program.started:
            process.stop()
