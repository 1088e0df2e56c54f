#include "sched/explain/explain.hpp"

#include <set>

#include "explain/phrases.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/preview/diff.hpp"

namespace sched::explain_test {

TEST_CASE("each phrase has its sentence") {
  for (const auto& row : table_rows("sentences.tsv")) {
    CAPTURE(row.at(0));
    CHECK(describe(*timeline_for(row.at(0)).schedule()) == row.at(1));
  }
}

TEST_CASE("notes say what may surprise") {
  for (const auto& row : table_rows("notes.tsv")) {
    CAPTURE(row.at(0), row.at(1));
    std::string said;
    for (const Note& note : explain(timeline_for(row.at(0)), friday).notes) {
      if (to_string(note.kind) == row.at(1)) said += (said.empty() ? "" : " ") + note.text;
    }
    CHECK(said == (row.size() > 2 ? row[2] : ""));
  }
}

TEST_CASE("why names the deciding clause") {
  for (const auto& row : table_rows("reasons.tsv")) {
    const Timeline timeline = timeline_for(row.at(0));
    Diagnostics none;
    const auto at = resolve(grammar::parse_moment(row.at(1), none).value(), timeline.schedule()->zone(), friday);
    const Reason reason = why(timeline, at.value()).reasons.at(0);
    const Span span = reason.verdict.clause;
    CHECK(row == std::vector<std::string>{row[0], row[1], std::string{to_string(reason.verdict.kind)},
                                          row[0].substr(span.begin, span.end - span.begin), reason.text});
  }
}

TEST_CASE("a diff's changes turn the old runs into the new") {
  const auto rows = table_rows("sentences.tsv");
  const Instant until = friday + std::chrono::days{3};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    CAPTURE(rows[i - 1][0], rows[i][0]);
    const Jobs before = phrases_in(rows[i - 1][0], "UTC").jobs;
    const Jobs after = phrases_in(rows[i][0], "UTC").jobs;
    const auto runs_of = [&](const Jobs& jobs) {
      std::set<Instant> runs;
      for (const Occurrence& run : jobs.at(0).timeline(friday).after(friday)) {
        if (run.at > until) break;
        runs.insert(run.at);
      }
      return runs;
    };
    if (before.at(0).timeline(friday).count(friday, until) + after.at(0).timeline(friday).count(friday, until) > 2000)
      continue;
    std::set<Instant> runs = runs_of(before);
    bool sound = true;
    for (const JobChange& job : diff(before, after, {.now = friday, .until = until, .most = 2000})) {
      for (const RunChange& run : job.runs) {
        if (run.before) sound = runs.erase(run.before->at) == 1 && sound;
        if (run.after) sound = runs.insert(run.after->at).second && sound;
      }
    }
    CHECK((sound && runs == runs_of(after)));
  }
}

TEST_CASE("a diff sees an edit to a set that a job reaches through another") {
  const auto plan_with = [](const std::string& day) {
    return phrases_in("inner: [" + day +
                          "]\nouter: [inner sun]\nother: [sat]\na: every day not outer do print\n"
                          "b: every day not other do print\nc: every hour not [[outer 09:00]] do print",
                      "UTC")
        .jobs;
  };
  const Jobs before = plan_with("mon");
  const Jobs after = plan_with("tue");
  std::vector<std::string> changed;
  for (const JobChange& change : diff(before, after, {.now = friday})) changed.push_back(change.after->name);
  CHECK(changed == std::vector<std::string>{"a", "c"});
}

TEST_CASE("a diff pairs jobs by name wherever they stand") {
  const auto plan_of = [](std::string_view names, char edited) {
    std::string text;
    for (const char name : names) {
      text += std::string{"job"} + name + (name == edited ? ": hourly" : ": daily") + " do \"" +
              lower_case({&name, 1}) + "\"\n";
    }
    return phrases_in(text, "UTC").jobs;
  };
  const auto [names, changed] = GENERATE(table<std::string, std::string>({
      {"abcde", "c>c "},
      {"edcba", "c>c "},
      {"aBcde", "c>c "},
      {"abxcde", ">x c>c "},
      {"cde", "c>c a> b> "},
      {"abc", "c>c d> e> "},
      {"abde", "c> "},
      {"abcdex", "c>c >x "},
  }));
  const Jobs before = plan_of("abcde", ' ');
  const Jobs after = plan_of(names, 'c');
  std::string said;
  const auto letter = [](const Job* job) { return job != nullptr ? job->name.substr(3) : ""; };
  for (const JobChange& job : diff(before, after, {.now = friday}))
    said += letter(job.before) + '>' + letter(job.after) + ' ';
  CHECK(said == changed);
}

TEST_CASE("an edited job keeps its start and its used runs in a diff") {
  const Jobs before = phrases_in("a: every 2 days 5 times do \"x\"", "UTC").jobs;
  const Jobs after = phrases_in("a: every 2 days 6 times do \"x\"", "UTC").jobs;
  const std::vector<JobProgress> standings{{friday - std::chrono::days{9}, friday, {4}}};
  const auto changes = diff(before, after, {.now = friday, .standings = standings});
  REQUIRE(changes.at(0).runs.size() == 1);
  CHECK(iso(changes[0].runs[0].after.value().at) == "2027-01-11T00:00:00+00:00");
}

TEST_CASE("a set that a later plan hides is explained as it runs") {
  const plan::Plan first = phrases_in("inner: [mon]\nouter: [inner]\nevery day", "UTC");
  const plan::Settings settings{.zones = std::make_shared<const ZoneDatabase>(), .now = friday};
  const plan::Plan later =
      plan::load_phrases({"<phrase>", "inner: [tue]\nevery day on outer"}, settings, first.definitions);
  const Timeline timeline = later.jobs.at(0).timeline(friday);
  CHECK(timeline.schedule()->zone().iso(timeline.next_after(friday)->at) == "2027-01-11T00:00:00+00:00");
  CHECK(describe(*timeline.schedule()) == "At midnight on Mondays");
}

}  // namespace sched::explain_test
