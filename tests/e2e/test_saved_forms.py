"""Files as people save them: each form gives the clean file's result, or a message that names the cause."""
import re
import subprocess
import unicodedata

import pytest

NOW = ["--now", "2027-01-01T00:00:00Z", "-n", 4]

PLAN = """; Les tâches de Zoé
zone Europe/Paris
fériés: [25-Dec
  1-Jan]
dire: func [prénom] [print :prénom]
réveil: every friday not fériés at 9am
  do dire "late" timeout 5 mn
0 8 * * sat do {echo one
echo two}
"""
STARTUP = """env WHO "me"
at startup do [print "1"
  %greet.sh "2" >> shell {echo 3
echo 4}]
"""
CRONTAB = """# Les tâches de Zoé
WHO = "me"
CRON_TZ=Europe/Paris
0 9 * jan fri echo "$WHO"
@reboot echo "[$WHO]"
"""
SCRIPT = '#!/bin/sh\n# SET SCHEDULE "every friday at 9am"\necho "hi"\n'


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def curled(text):
    return re.sub('"([^"]*)"', r"“\1”", text)


def respaced(space):
    """Replaces the spaces between words, but not those of a shell command."""
    return lambda text: re.sub(r'(?<!echo)(?<!^#) ', space, text)


FORMS = {
    "bom": lambda text: "\ufeff" + text,
    "files joined with their boms": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff", 1),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "blank lines and a page break": lambda text: f"\n \t\n{text}\f\n\n",
    "trailing spaces": lambda text: re.sub(r"(?<!echo one)\n", " \t\n", text),
    "indented": lambda text: re.sub(r"(?m)^(?!echo)", "    ", text),
    "tabs": respaced("\t"),
    "more spaces": respaced("   "),
    "no-break spaces": respaced("\u00a0"),
    "narrow no-break spaces": respaced("\u202f"),
    "ideographic spaces": respaced("\u3000"),
    "capitals": lambda text: re.sub("every|friday|fri|jan|@reboot|Paris|startup|do |not fériés|dire ",
                                    lambda word: word[0].upper(), text),
    "some accents decomposed": lambda text: re.sub("not fériés|:prénom", lambda word: decomposed(word[0]), text),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def said(done):
    """The reports of `--json`."""
    return [(one["severity"], one["line"], one["message"], one["hint"]) for one in done.objects]


@every_form
def test_a_plan(sched, form):
    sched.write("clean.sched", PLAN)
    sched.write("p.sched", form(PLAN))
    assert sched("check", "p.sched", status=0).stdout == "ok: 2 jobs\n"
    runs = sched("next", "p.sched", *NOW, status=0).lines
    assert runs[1] == "2027-01-08T09:00:00+01:00\tréveil"
    # The unnamed job keeps its name, and so its state.
    assert runs == sched("next", "clean.sched", *NOW).lines == sched("next", "-", *NOW, stdin=form(PLAN)).lines

    sched.write("greet.sh", '#!/bin/sh\necho "$1 $WHO."\n', executable=True)
    sched.write("startup.sched", form(STARTUP))
    assert sched("run", "startup.sched", status=0).lines == ["1", "2 me.", "3", "4"]


@every_form
def test_a_crontab(sched, form):
    sched.write("crontab", form(CRONTAB))
    # Debian's cron has no CRON_TZ, and refuses @REBOOT.
    warnings = "2 warnings" if "@REBOOT" in form(CRONTAB) else "1 warning"
    assert sched("check", "--crontab", "crontab", status=0).stdout == f"ok: 2 jobs, {warnings}\n"
    runs = sched("next", "--crontab", "crontab", *NOW, status=0).lines
    assert runs == sched("next", "--crontab", *NOW, stdin=CRONTAB).lines
    assert runs[0].startswith("2027-01-01T09:00:00+01:00\t")
    assert sched("next", "-", *NOW, stdin=sched("convert", "crontab", status=0).stdout).lines == runs

    sched.write("crontab", form(re.sub("0 9 .*\n", "", CRONTAB)))
    assert sched("run", "--crontab", "crontab", status=0).lines == ["[me]"]


@pytest.mark.parametrize("script", [
    "\ufeff" + SCRIPT, SCRIPT.replace(" ", "\t"), SCRIPT.replace(" ", "\u00a0"), SCRIPT.replace('"\n', '" \r\n'),
    SCRIPT.lower(), SCRIPT.encode() + b"# caf\xe9\n", SCRIPT.encode() + b"exit\n\x1f\x8b\x08\0\0"],
    ids=["bom", "tabs", "no-break spaces", "some crlf", "small letters", "latin-1", "a payload"])
@pytest.mark.parametrize("named", ["jobs", "jobs/a.sh"])
def test_a_script(sched, script, named):
    sched.write("jobs/a.sh", script, executable=True)
    assert sched("check", named, status=0).stdout == "ok: 1 job\n"
    assert sched("next", named, *NOW, status=0).lines[0] == "2027-01-01T09:00:00+00:00\ta.sh"


def test_a_script_with_a_bom_runs(sched):
    sched.write("a.sh", "\ufeff" + SCRIPT.replace("every friday at 9am", "at startup"), executable=True)
    assert sched("run", "a.sh", status=0).lines == ["hi"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-16-le"])
def test_utf16_is_named(sched, encoding):
    sched.write("p.sched", PLAN.encode(encoding))
    sched.write("crontab", CRONTAB.encode(encoding))
    sched.write("jobs/a.sh", SCRIPT.encode(encoding), executable=True)
    for command in ("check", "next", "run"):
        assert sched(command, "p.sched", status=2).stderr.startswith("p.sched:1:1: error: this text is UTF-16\n")
    for command in (["convert"], ["run", "--crontab"]):
        assert ": error: this is UTF-16 or binary data, not UTF-8 text\n" in sched(*command, "crontab", status=2).stderr
    assert sched("check", "jobs").stderr == (
        "jobs/a.sh: warning: it sets a schedule but is UTF-16, not UTF-8, so it is not a job\n")


STRAIGHT = 'strings take straight quotes: "like this"'
NOT_UTF8 = "the byte 0xE9 is not valid UTF-8", "save the text as UTF-8"


@pytest.mark.parametrize("content, message, hint", [
    ('daily do print "café"'.encode("latin-1"), *NOT_UTF8),
    ("café: daily do print".encode("latin-1"), *NOT_UTF8),
    (curled('daily do "true"'), "expected a %file, a URL, a \"command\" or a function, found the curly quote '“'",
     STRAIGHT),
    ('daily do "true”', "this string has no closing '\"'", "a curly quote does not close it"),
    ("daily at 9\u200b do print", "expected a clause or 'do', found a zero-width space (U+200B)", "delete it"),
    ("\x1a", "expected a schedule such as 'every day at 9am', found an end-of-file mark (Ctrl-Z)", "delete it"),
])
def test_a_plan_is_refused_by_the_cause(sched, content, message, hint):
    sched.write("p.sched", content)
    assert said(sched("check", "p.sched", "--json", status=2)) == [("error", 1, message, hint)]


@pytest.mark.parametrize("content, severity, message, hint", [
    ("@daily echo café".encode("latin-1"), "error", *NOT_UTF8),
    ("0 9\u200b * * * true", "error", "expected a time field, found a zero-width space (U+200B)", "delete it"),
    ("\x1b[1m@daily true", "error", "expected a time field, found an escape code for a terminal", "delete it"),
    (curled('WHO="me"'), "warning", "the curly quote '“' is passed on as part of a word", STRAIGHT),
    (curled('@daily ls "a b"'), "warning", "the curly quote '“' is passed on as part of a word", STRAIGHT),
    ("@daily ls\u00a0-l", "warning", "a no-break space (U+00A0) is passed on as part of a word",
     "type a plain space in its place"),
    ("cron_tz=Asia/Tokyo", "warning", "'cron_tz' is an ordinary variable: cron reads it only in capitals",
     "write CRON_TZ"),
])
def test_a_crontab_is_told_the_cause(sched, content, severity, message, hint):
    sched.write("crontab", content)
    assert said(sched("check", "--crontab", "crontab", "--json")) == [(severity, 1, message, hint)]


def test_text_is_left_alone_in_comments_and_strings(sched):
    sched.write("p.sched", b"; caf\xe9\n" + 'at startup do print "“e\u0301\u00a0é”"'.encode())
    assert sched("run", "p.sched", status=0).lines == ["“e\u0301\u00a0é”"]
    assert sched("check", "--crontab", stdin='@daily echo "“a”" l’été # “b”\n').stdout == "ok: 1 job\n"


@pytest.mark.parametrize("spell", [str, decomposed])
def test_accents_in_paths(sched, spell):
    sched.write(spell("mes tâches/été.sh"), "#!/bin/sh\necho $SCHED_JOB\n")
    plan = sched.write(spell("mes tâches/à faire.sched"), spell("Zoé: at startup do %été.sh"))
    assert sched("run", plan, status=0).lines == [spell("Zoé")]
    for name in ("zoé", decomposed("ZOÉ")):
        assert [run["outcome"] for run in sched("history", name, "--plan", plan, "--json").objects] == ["ok"]


@pytest.mark.parametrize("typed", [decomposed("été.sh"), "Été.sh"])
def test_a_file_that_is_spelled_otherwise_is_pointed_out(sched, typed):
    sched.write("été.sh", "#!/bin/sh\n")
    assert said(sched("check", "--json", "-e", f"daily do %{typed}", status=2)) == [
        ("error", 1, f"cannot run '{typed}': no such file or directory",
         "there is 'été.sh', which differs in letter case or in how its accents are encoded")]


@pytest.mark.parametrize("locale", ["C", "tr_TR.ISO-8859-9", "de_DE.ISO-8859-1", "no such locale"])
def test_the_locale_makes_no_difference(sched, locale):
    if "." in locale:
        language, charset = locale.split(".")
        if subprocess.run(["localedef", "-i", language, "-f", charset, sched.private / locale]).returncode != 0:
            pytest.skip("needs the sources of the locales")
    sched.write("p.sched", PLAN + "LIST: EVERY 1.5 MINUTES ON FRIDAY IN APRIL ZONE ASIA/ISTANBUL DO PRINT\n")
    sched.write("crontab", CRONTAB.replace("fri", "FRI"))
    for arguments, status in [(["explain", "p.sched", *NOW], 0), (["calendar", "p.sched", "--now", "2027-04-01"], 0),
                              (["next", "p.sched", *NOW], 0), (["convert", "crontab"], 0), (["check", "é.sched"], 2)]:
        usual = sched(*arguments, env={"LC_ALL": "C.UTF-8"}, status=status)
        done = sched(*arguments, env={"LC_ALL": locale, "LOCPATH": str(sched.private)}, status=status)
        assert (done.stdout, done.stderr) == (usual.stdout, usual.stderr)
    assert sched("run", "-e", 'AT STARTUP DO [WAIT 0.01 s PRINT "é" 1.5]', status=0,
                 env={"LC_ALL": locale, "LOCPATH": str(sched.private)}).lines == ["é 1.5"]


@pytest.mark.parametrize("mark", ["\x85", "\u2028", "\u2029"])
@pytest.mark.parametrize("before", ["; note", "a: daily do print 1 ; note"])
def test_a_unicode_line_end_hides_no_job_in_a_comment(sched, before, mark):
    plan = sched.write("p.sched", f"{before}{mark}b: daily do print 2\n")
    assert f"U+{ord(mark):04X}" in sched("check", plan, status=2).stderr
