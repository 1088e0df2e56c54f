#include "chains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace sched::plan {
namespace {

/// For two spellings, such as `every hour` and `0 * * * *`: whether they begin alike, and keep in step for eight years.
bool occur_alike(const Timeline& one, const Timeline& other) {
  constexpr int compared = 500;
  constexpr Duration horizon = std::chrono::days{8 * 366};
  const Instant start = one.start();
  Occurrences ones = one.after(start);
  Occurrences others = other.after(start);
  auto next = ones.begin();
  auto match = others.begin();
  for (int count = 0; count < compared; ++count, ++next, ++match) {
    if (next->at != match->at) return false;
    if (next == Occurrences::end()) return true;
  }
  return one.count(start, start + horizon) == other.count(start, start + horizon);
}

/// Whether the job itself says `jitter`, and not only its defaults.
bool has_own_jitter(const Task& task) {
  return task.jitter != Duration{} && (!task.scope->defaults || task.scope->defaults->jitter != task.jitter);
}

}  // namespace

void ChainLinker::note(std::uint32_t position, const ast::Job& job, std::uint32_t base) {
  Node& node = nodes_.emplace_back(Node{.position = position, .follows = job.schedule.rules.empty()});
  for (const auto& [name, span] : job.upstreams) node.edges.push_back({name, place(span, base)});
  own_nodes_.emplace(position, &node);
}

void ChainLinker::link(const JobNames& names, SpecOf spec_of) {
  spec_of_ = std::move(spec_of);
  for (Node& node : nodes_) {
    node.name = jobs_[*node.position].name;
    node.spec = spec_of_(*node.position);
  }
  for (std::size_t index = 0, noted = nodes_.size(); index < noted; ++index) {
    if (nodes_[index].state == Node::State::fresh) walk_from(nodes_[index], names);
  }
}

ChainLinker::Node* ChainLinker::find(const std::string& name, const JobNames& names) {
  if (const auto at = names.find(name)) {
    Node*& node = own_nodes_[*at];
    if (node == nullptr)
      node = &nodes_.emplace_back(Node{.name = jobs_[*at].name, .position = at, .spec = spec_of_(*at)});
    return node;
  }
  if (!outer_.find_job) return nullptr;
  const auto [known, fresh] = outer_nodes_.try_emplace(name);
  if (const std::optional<Job> job = fresh ? outer_.find_job(name) : std::nullopt) {
    const Links& links = job->spec->task->links();
    known->second = &nodes_.emplace_back(Node{.name = job->name, .spec = *job->spec, .leader = links.leader});
    for (const std::string& upstream : links.upstreams) known->second->edges.push_back({upstream});
  }
  return known->second;
}

/// Depth first, so that each node is finished after its upstreams.
void ChainLinker::walk_from(Node& start, const JobNames& names) {
  start.state = Node::State::open;
  for (std::vector<Visit> path{{&start}}; !path.empty();) {
    Node& node = *path.back().node;
    if (path.back().taken == node.edges.size()) {
      if (node.position && !node.edges.empty()) finish(node);
      node.state = Node::State::done;
      path.pop_back();
      continue;
    }
    Edge& edge = node.edges[path.back().taken++];
    Node* upstream = edge.upstream = find(edge.name, names);
    if (upstream == nullptr) {
      if (node.position) report_unknown(edge);
    } else if (upstream->state == Node::State::open) {
      report_cycle(path, upstream->depth);
    } else if (upstream->state == Node::State::fresh) {
      upstream->state = Node::State::open;
      upstream->depth = path.size();
      path.push_back({upstream});
    }
  }
}

void ChainLinker::report_unknown(const Edge& edge) {
  // A job whose statement has a fault is not there either.
  if (faulty_.contains(edge.name)) return;
  std::string hint = same_name(edge.name, "startup") || same_name(edge.name, "boot")
                         ? "write 'at startup', or give a delay, as in '5 mn after startup'"
                         : texts_.suggest(edge.name, std::views::transform(jobs_, &Job::name));
  if (hint.empty()) hint = "'after' takes a job of the plan, or a time as in 'after 6pm'";
  texts_.report({edge.place, fmt::format("unknown job '{}'", printable(edge.name)), std::move(hint)});
}

void ChainLinker::report_cycle(const std::vector<Visit>& path, std::size_t first) {
  constexpr std::size_t most_shown = 8;
  const std::size_t length = path.size() - first;
  // It is reported at the last job in it that this text says.
  std::size_t own = length - 1;
  while (own > 0 && !path[first + own].node->position) --own;
  const auto [node, taken] = path[first + own];
  if (!node->position) return;
  std::string chain;
  for (std::size_t step = 0; step < std::min(length, most_shown); ++step) {
    chain += path[first + ((own + step) % length)].node->name + " after ";
  }
  if (length > most_shown) chain += fmt::format("{} more after ", length - most_shown);
  texts_.report({node->edges[taken - 1].place,
                 printable(fmt::format("'{}' waits for itself, in a cycle: {}{}", node->name, chain, node->name)),
                 "take one 'after' out; to repeat a job, write a head such as '10 mn after each run'"});
}

void ChainLinker::finish(Node& node) {
  for (const Edge& edge : node.edges) {
    if (edge.upstream == nullptr || same_user(edge.upstream->spec.user(), node.spec.user())) continue;
    texts_.report({edge.place, printable(fmt::format("'{}' is a job of another user", edge.upstream->name)),
                   "no job may steer another user's; hand over a file, and write 'wait %path'"});
  }
  const auto is_sound = [](const Edge& edge) {
    return edge.upstream != nullptr && edge.upstream->state == Node::State::done && edge.upstream->spec.schedule;
  };
  if (!std::ranges::all_of(node.edges, is_sound) || (node.follows && !check_due_times(node))) return;
  const Node& first = *node.edges.front().upstream;
  if (node.follows) {
    node.leader = first.top();
    node.spec.schedule = bare(first.spec.schedule);
  }
  if (!node.spec.task) return;
  Links links{.leader = node.leader, .pools = node.spec.task->links().pools};
  for (const Edge& edge : node.edges) links.upstreams.push_back(edge.upstream->name);
  const auto task = std::make_shared<Task>(*node.spec.task->action(), node.spec.task->scope, std::move(links));
  if (node.follows) task->jitter = first.spec.jitter();
  if (node.follows && !task->missed && first.spec.task) task->missed = first.spec.task->missed;
  node.spec.task = task;
}

bool ChainLinker::check_due_times(const Node& follower) {
  const Edge& first = follower.edges.front();
  if (follower.spec.task && has_own_jitter(*follower.spec.task)) {
    texts_.report({first.place,
                   "a job with no schedule of its own has its upstreams' due times, so it takes no 'jitter'",
                   printable(fmt::format("give the jitter to '{}'", first.upstream->top()))});
    return false;
  }
  for (const Edge& edge : follower.edges) {
    const Node& one = *first.upstream;
    const Node& other = *edge.upstream;
    if (same_due_times(one, other)) continue;
    const bool jittered = one.spec.jitter() != Duration{} || other.spec.jitter() != Duration{};
    texts_.report(
        {edge.place,
         printable(fmt::format("'{}' and '{}' have different due times{}", one.name, other.name,
                               jittered ? ", jitter included" : "")),
         printable(fmt::format("give this job a schedule of its own, as in 'every day at 06:00 after [{} {}]'",
                               one.name, other.name))});
    return false;
  }
  return true;
}

bool ChainLinker::same_due_times(const Node& one, const Node& other) {
  if (same_name(one.top(), other.top())) return true;
  for (const JobSpec* spec : {&one.spec, &other.spec}) {
    if (spec->depends_on_name() || !spec->schedule->has_fixed_due_times()) return false;
  }
  const auto ones = bare(one.spec.schedule);
  const auto others = bare(other.spec.schedule);
  if (ones == others) return true;
  const std::pair prints{ones->fingerprint(), others->fingerprint()};
  if (prints.first == prints.second) return true;
  const auto [known, fresh] = alike_.try_emplace(prints);
  if (fresh) known->second = occur_alike({ones, now_}, {others, now_});
  return known->second;
}

std::shared_ptr<const Schedule> ChainLinker::bare(const std::shared_ptr<const Schedule>& schedule) {
  auto& found = without_presets_[schedule.get()];
  for (std::size_t rule = 0; !found && rule < schedule->size(); ++rule) {
    if (!schedule->preset(rule).empty()) found = schedule->without_presets();
  }
  return found ? found : found = schedule;
}

bool ChainLinker::has_upstreams(std::uint32_t position) const {
  const auto found = own_nodes_.find(position);
  return found != own_nodes_.end() && !found->second->edges.empty();
}

void ChainLinker::check(std::uint32_t position, ParamNeeds needs, const ast::Action& action, Diagnostics& faults) {
  const Node& node = *own_nodes_.at(position);
  if (!node.spec.schedule || std::ranges::count(node.edges, nullptr, &Edge::upstream) > 0) return;
  std::map<std::string_view, const Node*, NameOrder> setters;
  for (const Edge& edge : node.edges) {
    Node& upstream = *edge.upstream;
    if (!upstream.spec.task) continue;
    if (!upstream.results) upstream.results = result_names(*upstream.spec.task);
    for (const auto& [name, need] : needs) {
      if (!upstream.results->contains(name)) continue;
      const auto [setter, fresh] = setters.emplace(name, &upstream);
      if (fresh) continue;
      faults.push_back({need.place,
                        printable(fmt::format("':{}' is ambiguous: both '{}' and '{}' set it", name,
                                              setter->second->name, upstream.name)),
                        "give the two results different names"});
    }
  }
  std::erase_if(needs, [&](const auto& need) { return setters.contains(need.first); });
  for (auto& [name, need] : needs) {
    if (!need.hint.empty() || !need.function.empty()) continue;
    need.hint = fmt::format(
        "no job that this one is directly after sets it: write '{0}: STEP' in one, name the one that does in 'after', "
        "or add: with [{0}: \"value\"]",
        name);
  }
  CallChecker::check(needs, action, *node.spec.schedule, faults);
}

void ChainLinker::apply() {
  for (const Node& node : nodes_) {
    if (node.position && !node.edges.empty()) jobs_[*node.position].spec = std::make_shared<const JobSpec>(node.spec);
  }
}

void ChainLinker::explain_unknown_sets(const JobNames& names) {
  for (Diagnostic& fault : texts_.diagnostics()) {
    if (!fault.message.starts_with("unknown set ")) continue;
    const std::string_view name = texts_.words(fault.span);
    if (!names.find(name)) continue;
    fault.hint = fmt::format(
        "to wait for the job, write 'after {0}' before the schedule, and several as 'after [{0} other]'; for a delay, "
        "begin the action with 'wait 10 mn >>'",
        name);
  }
}

}  // namespace sched::plan
