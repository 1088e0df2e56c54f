"""libcurl, libpq, libical, SQLite and cpp-httplib are in a scheduler only if it uses them."""
import re
from pathlib import Path

import pytest
from conftest import BINARY

CACHE = BINARY.parent / "CMakeCache.txt"
SETTINGS = CACHE.read_text() if CACHE.exists() else ""
pytestmark = pytest.mark.skipif("SCHED_LOAD_ON_DEMAND:BOOL=OFF" in SETTINGS, reason="this build links them all")


@pytest.mark.parametrize("action, options, loaded", [
    ("print", ["--state", ":memory:"], set()),
    ("print", ["--state", "state.db"], {"sqlite3"}),
    ('get :url with [url: "no URL"]', ["--state", ":memory:"], {"curl"}),
])
def test_only_what_is_used_is_loaded(sched, action, options, loaded):
    process = sched.start("run", "--json", "--stay", "-e", f"at startup do {action}", *options)
    sched.wait_until(lambda: '"ended"' in process.err)
    maps = Path(f"/proc/{process.pid}/maps").read_text()
    assert set(re.findall(r"/lib(curl|pq|ical|sqlite3|cpp-httplib)\b", maps)) == loaded


def spoil(sched, *sonames):
    """An environment in which the loader finds these first, and cannot use them."""
    for soname in sonames:
        sched.write(f"lib/{soname}", "")
    return {"LD_LIBRARY_PATH": str(sched.folder / "lib")}


def cannot_load(sched, soname):
    return f"cannot load {soname} ({sched.folder}/lib/{soname}: file too short)"


@pytest.mark.parametrize("state, shown, soname", [
    ("state.db", "state.db", "libsqlite3.so.0"),
    pytest.param("postgresql://me:secret@127.0.0.1/x", "postgresql://me@127.0.0.1/x", "libpq.so.5",
                 marks=pytest.mark.skipif("SCHED_POSTGRESQL:BOOL=OFF" in SETTINGS, reason="built without it")),
])
def test_state_whose_library_is_broken_is_refused(sched, state, shown, soname):
    result = sched("run", "-e", "at startup do print", "--state", state, env=spoil(sched, soname), status=2)
    assert result.stderr == f"sched: error: cannot keep state in {shown}: {cannot_load(sched, soname)}\n"


def test_requests_fail_while_libcurl_is_broken_and_no_longer(sched):
    process = sched.start("run", "-e", 'every 100 ms do get :url with [url: "file:///"]',
                          env=spoil(sched, "libcurl.so.4"))
    sched.wait_until(lambda: f": get :url: {cannot_load(sched, 'libcurl.so.4')}\n" in process.err)
    (sched.folder / "lib/libcurl.so.4").unlink()
    sched.wait_until(lambda: ": get :url: the URL is neither http nor https\n" in process.err)
