"""`defaults`, `try` and variables from files; and what `check` and `diff` say before a plan ships."""
import socket

import pytest


def test_a_jobs_own_options_win_over_defaults(sched):
    done = sched("run", "-", status=1, stdin="""defaults retry 1 after 10 ms with [a: 1 b: 2]
defaults timeout 5 s
    on-failure (print "told" :a :b & print "both")
one: in 10 ms do "echo try; false"
two: in 10 ms do "echo try; false" retry 0 with [b: 3]
own: in 10 ms do wait 1 h timeout 10 ms retry 0 on-failure print :outcome
defaults none
bare: in 10 ms do "echo try; false"
""")
    assert sorted(done.lines) == ["bare: try", "one: both", "one: told 1 2", "one: try", "one: try", "own: timed-out",
                                  "two: both", "two: told 1 3", "two: try"]


def test_a_fault_in_defaults_is_reported_once_at_its_line(sched):
    plan = "\ndefaults on-failure notfy env URL\na: daily do print 1\nb: daily do print 2\n"
    found = sched("check", "--json", "-", stdin=plan, status=2).objects
    assert [(fault["line"], fault["column"]) for fault in found] == [(2, 21), (2, 27)]


def test_the_new_words_take_no_name_from_a_plan(sched):
    done = sched("run", "-", status=0, stdin="""defaults: [mon]
try: does [prin "t"]
notify: func [text: "n"] [prin :text]
overdue: func [time] [prin :time]
mail: does [try prin "x" notify "y" overdue 5 s]
env-file: in 10 ms do mail >> try >> print
""")
    assert done.stdout == "txy5 s" + "t\n"


def test_try_goes_on_after_a_failure_and_after_a_server_that_never_answers(sched):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = sched("run", "-e", f"""in 10 ms do try [print 1 (fail & [wait 20 ms print 2]) print "no"] >> print 3
            >> try http://127.0.0.1:{silent.getsockname()[1]}/ >> try shell "exit 3" >> print 4 timeout 2 s""",
                     status=0)
    assert done.lines == ["1", "2", "3", "4"]
    assert sched("run", "-e", "in 10 ms do try wait 1 h >> print 1 timeout 20 ms", status=1).stdout == ""


ENV = r"""# Docker
A=plain value  # comment
; systemd
export B = "two \"words\"\n$A"
C='a # b
c\n'
set D=C:\new\
E=-x \
  y=1
F=
HOME
G=p#ss=é
"""


@pytest.mark.parametrize("saved", [ENV.encode(), ENV.replace("\n", "\r\n").encode("utf-8-sig"),
                                   ENV.replace("\n", "\r\n").encode("utf-16")], ids=["unix", "notepad", "powershell"])
def test_an_env_file_is_read_as_it_is_commonly_written(sched, saved):
    sched.write(".env", saved)
    done = sched("run", "-", stdin='env-file %.env\nin 10 ms do {printf "[%s]" "$A" "$B" "$C" "$D" "$E" "$F" "$G"}',
                 status=0)
    assert done.stdout == '[plain value][two "words"\n$A][a # b\nc\\n][C:\\new\\][-x   y=1][][p#ss=é]\n'


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), ("A=1\nhunter2 x", "line 2 is not NAME=value"), ('\nA="hunter2', "line 2 opens a quote"),
    (b"A=hunter2\xe9", "line 1 is not UTF-8"), ("A=" + "x" * 2 ** 20, "limit of 1 MiB")], ids=range(5))
def test_a_bad_env_file_is_an_error_that_shows_none_of_it(sched, content, cause):
    if content:
        sched.write(".env", content)
    plan = sched.write("p.sched", "env-file %.env\ndaily do print env A\n")
    for command in ("check", "run"):
        said = sched(command, plan, status=2).stderr
        assert cause in said and ".env" in said and "hunter2" not in said and "is not set" not in said
    sched("check", "--syntax", plan, status=0)


def test_files_are_read_at_each_run_and_the_later_line_wins(sched):
    sched.write(".env", "A=file\nB=file\n")
    secret = sched.write("secret", "one\r\n")
    scheduler = sched.start("run", sched.write("p.sched", """env A "line"
env-file %.env
env B "line"
env C %secret
a: every year do print env A env B env C on-failure print :detail
"""))
    sched.wait_until(lambda: sched("trigger", "a", "--wait").returncode == 0)
    secret.write_text("two")
    sched("trigger", "a", "--wait", status=0)
    sched("add", "b: in 10 ms do print env A env B env C", status=0)
    sched.wait_until(lambda: scheduler.out.count("file line two") == 2)
    secret.unlink()
    sched("trigger", "a", "--wait", status=1)
    sched.wait_until(lambda: "cannot read C from 'secret': No such file" in scheduler.out)
    assert scheduler.out.startswith("file line one\n")


def test_check_warns_and_strict_fails(sched):
    sched.write("plans/a.sched", """zone Asia/Tokyo
env PATH "$PATH:/opt/bin"
env HASH "pa$sword"
backup: daily do trigger "bakup" >> trigger "Other" >> plan "tea: in 1 h do print" >> cancel "tea" >> cancel "no"
""")
    sched.write("plans/b.sched", "other: daily do %missing.sh env MISSING\n")
    sched.write("plans/c.sched", "third: daily zone UTC do print\n")
    found = sched("check", "--syntax", "--json", "plans", status=0).objects
    assert [(fault["file"][-7:], fault["line"]) for fault in found] == [
        ("a.sched", 2), ("a.sched", 4), ("a.sched", 4), ("b.sched", 1)]
    assert found[1]["hint"] == "did you mean 'backup'?" and "names no zone" in found[3]["message"]
    assert sched("check", "--syntax", "--strict", "plans", status=2).stdout == ""
    sched("check", "--strict", "plans/c.sched", status=0)
    sched("check", "plans/b.sched", status=2)
    sched("check", "--syntax", "-e", "daily do unknown", status=2)


def test_diff_names_changed_actions_and_options_and_no_secret(sched):
    plan = """defaults timeout {timeout}
pack: does [%{packer}]
same: daily do print 1 timeout 5 s
a: daily do pack >> post https://example.org/{secret} header "Key" "{secret}" with [key: "{secret}"] {retry}
env TOKEN "{secret}"
b: daily do "login {secret}" timeout 5 s on-failure notify https://example.org/{secret}
"""
    sched.write("old.sched", plan.format(timeout="1 h", packer="gzip.sh", secret="hunter2", retry=""))
    sched.write("new.sched", plan.format(timeout="2 h", packer="zstd.sh", secret="hunter3", retry="retry 2"))
    found = sched("diff", "old.sched", "new.sched", "--json", status=0)
    assert [(change["job"], change["change"]) for change in found.objects] == [
        ("a", "action"), ("a", "function pack"), ("a", "retry"), ("a", "timeout"), ("a", "with key"),
        ("b", "action"), ("b", "on-failure"), ("b", "env TOKEN")]
    text = sched("diff", "old.sched", "new.sched", status=0).stdout
    assert "~ changed timeout: 1 hour -> 2 hours" in text and "~ changed retry: none -> 2" in text
    assert "%gzip.sh -> %zstd.sh" in text and "hunter" not in text + found.stdout
