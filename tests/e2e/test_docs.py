"""Runs the examples in the README, docs/ and specs/.

A `sched` block is a plan that must pass `sched check`; if its first line is `; NAME.sched` it is also saved under that
name. A `console` block holds `$ command` lines, each followed by its output, in which `...` stands for any lines.
A `cpp` block is one of the example programs, which the build compiles and runs.
"""
import os
import re
import subprocess

import pytest
from conftest import BINARY, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("specs/**/*.md")])
FENCE = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def check_plan(sched, text):
    for quoted, bare in re.findall(r'(?<![\w\\])%(?:"([^"]+)"|([\w./-]+))', text):
        if not (quoted or bare).startswith(("/", "..")):
            sched.write(quoted or bare, "#!/bin/sh\n", executable=True)
    named = re.match(r"; (\S+\.sched)\n", text)
    variables = dict.fromkeys(re.findall(r"\benv ([A-Z_]+)", text), "https://example.org/")
    sched("check", sched.write(named[1] if named else "example.sched", text), env=variables, status=0)


def run_commands(sched, text):
    environment = {**sched.env, "PATH": f"{BINARY.parent}{os.pathsep}{sched.env['PATH']}"}
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        done = subprocess.run(["bash", "-c", command], cwd=sched.folder, env=environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=60)
        lines = expected.rstrip("\n").splitlines()
        pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in lines)
        assert re.fullmatch(pattern + "\n*", done.stdout), f"$ {command}\nexpected:\n{expected}\ngot:\n{done.stdout}"


@each_page
def test_examples(sched, page):
    programs = [path.read_text() for path in ROOT.glob("embed/example/*.cpp")]
    for language, text in FENCE.findall(page.read_text(encoding="utf-8")):
        if language == "sched":
            check_plan(sched, text)
        elif language == "console":
            run_commands(sched, text)
        elif language == "cpp":
            assert any(text in program for program in programs), text


@each_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
