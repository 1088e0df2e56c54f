"""What `cmake --install` and the Debian package deliver works on its own."""
import os
import subprocess

import pytest
from conftest import BINARY, ROOT

pytestmark = pytest.mark.skipif(bool(os.environ.get("SCHED_SANITIZED")), reason="no one ships a sanitizer's build")


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BINARY.parent, "--prefix", folder)
    return folder


def test_the_package_runs_jobs_wherever_it_is_unpacked(sched):
    run("cpack", "-B", sched.folder, cwd=BINARY.parent)
    package, = sched.folder.glob("sched_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libcurl", "libical", "libsqlite3", "libstdc++"))
    run("dpkg-deb", "--extract", package, sched.folder / "root")
    usr = sched.folder / "root/usr"
    assert "ExecStart=/usr/bin/sched run /etc/sched" in (usr / "lib/systemd/system/sched.service").read_text()
    assert (usr / "share/zsh/vendor-completions/_sched").exists()
    sched.binary = usr / "bin/sched"
    assert sched(stdin='every 50 ms 2 times not [30-Dec-2020] do print "hi"', status=0).lines == ["hi", "hi"]
    assert sched("next", "us-holidays", "--now", "2027-07-01", "-n", 1).lines == ["2027-07-04T00:00:00+00:00"]
    assert sched("--version").stdout == f"sched {run('dpkg-deb', '--field', package, 'Version')}"
    assert "the page is at http" in sched("run", "--web", 0, "-e", "at startup do print", status=0).stderr


def test_zsh_reaches_the_command_by_its_second_name(sched, prefix):
    assert (prefix / "bin/schedule").is_symlink()
    environment = {**sched.env, "PATH": f"{prefix}/bin:{sched.env['PATH']}"}
    assert run("zsh", "-fc", """schedule run --quiet -e 'at startup do print "hi"'""", env=environment) == "hi\n"


def test_the_units_name_the_installed_program(prefix):
    for kind in ("system", "user"):
        assert f"ExecStart={prefix}/bin/sched run " in (prefix / f"lib/systemd/{kind}/sched.service").read_text()


def test_the_man_page_has_every_command_and_option(prefix):
    page = run("groff", "-man", "-Tutf8", "-P-cbou", "-ww", prefix / "share/man/man1/sched.1")
    for words in ("sched run [OPTIONS] PLAN...", "sched status", "--grace DURATION", "--why MOMENT"):
        assert words in page


@pytest.mark.parametrize("typed, offered", [
    ("sched ex", ["explain"]),
    ("sched run --gr", ["--grace"]),
    ("sched next --zone Europe/Pa", ["Europe/Paris"]),
    ("sched pause ba", ["backup"]),
    ("sched stop ba", ["backup"]),
    ("sched stats ba", ["backup"]),
])
def test_completion(sched, prefix, typed, offered):
    sched.start("run", "-e", "backup: every year do print 1")
    sched.wait_until(lambda: "backup" in sched("list").stdout)
    environment = {**sched.env, "PATH": f"{prefix}/bin:{sched.env['PATH']}"}
    bash = f'''source {prefix}/share/bash-completion/completions/sched
               COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _sched; echo "${{COMPREPLY[@]}}"'''
    assert run("bash", "-c", bash, env=environment).split() == offered
    if "--zone" not in typed:  # zsh has its own completion for zones.
        zsh = f'''words=({typed}); CURRENT=$#words; PREFIX=$words[-1]
                  _describe() {{ print -l -- ${{(M)${{${{(P)2}}%%:*}}:#$PREFIX*}} }}
                  () {{ source {prefix}/share/zsh/site-functions/_sched }}'''
        assert run("zsh", "-fc", zsh, env=environment).split() == offered


def test_an_outside_project_builds_against_it(prefix, tmp_path):
    run("cmake", "-S", ROOT / "tests/consumer", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "app") == "hello, world\nhello, world\n"
