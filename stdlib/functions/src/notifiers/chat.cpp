#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "notifiers/notifiers.hpp"
#include "sched/json/json.hpp"
#include "sched/text/clip.hpp"

namespace sched::functions {
namespace {

/// Discord refuses more than 2,000 characters. Slack splits a message at 4,000, and Mattermost at 16,383.
constexpr std::size_t most_chat_bytes = 1900;

enum class Chat : std::uint8_t { slack, discord };

/// For code spans and blocks, where nothing is markup but the backtick that ends them. Mentions are broken as well,
/// by a space of no width, since Slack reads `<!channel>` even there.
std::string inert(std::string_view text, Chat chat) {
  std::string safe = boost::replace_all_copy(std::string{text}, "`", "'");
  if (chat == Chat::slack) {
    boost::replace_all(safe, "&", "&amp;");
    boost::replace_all(safe, ">", "&gt;");
  }
  boost::replace_all(safe, "<", chat == Chat::slack ? "&lt;" : "<\u200B");
  boost::replace_all(safe, "@", "@\u200B");
  return safe;
}

/// The longest start or end of `text` that has at most `room` bytes once it is inert.
std::string fitted(std::string_view text, std::size_t room, Chat chat, bool keep_end) {
  std::string safe = inert(text, chat);
  if (safe.size() <= room) return safe;
  while (safe.size() > room) {
    // A byte becomes five at most. Cuts go back to a character's start, so each drops four bytes or more.
    const std::size_t cut = std::min(std::max<std::size_t>((safe.size() - room) / 5, 4), text.size());
    text =
        keep_end ? text.substr(character_start(text, cut)) : text.substr(0, character_start(text, text.size() - cut));
    safe = inert(text, chat);
  }
  return keep_end ? "…" + safe : safe + "…\n";
}

std::string chat_text(const Notice& notice, Chat chat) {
  constexpr std::size_t most_fact_bytes = 1000;
  std::string text = fmt::format("sched: `{}` {}\n```\n{}", inert(notice.job, chat), notice.event,
                                 fitted(notice.facts, most_fact_bytes, chat, false));
  if (!notice.output.empty()) text += '\n' + fitted(notice.output, most_chat_bytes - text.size(), chat, true) + '\n';
  return text + "```";
}

}  // namespace

ast::HttpRequest chat_request(const runtime::Step& step) {
  const Notice notice{step.request()};
  // Slack and Mattermost read `text`, and Discord `content`. Each ignores the members of the others.
  JsonLine body;
  body.text("text", chat_text(notice, Chat::slack)).boolean("unfurl_links", false).boolean("unfurl_media", false);
  body.text("content", chat_text(notice, Chat::discord)).raw("allowed_mentions", R"({"parse":[]})");
  return {.method = ast::Method::post,
          .url = {.text = step.only_argument().text},
          .body = ast::Value{.text = body.object()}};
}

}  // namespace sched::functions
