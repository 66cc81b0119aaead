#include "knowledge/ranking.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <set>

#include "base/suggestions.h"
#include "base/text.h"
#include "knowledge/words.h"
#include "warehouse/sqlite_api.h"

namespace steelyard::knowledge {
namespace {

constexpr std::size_t max_query_bytes = 2'000;
constexpr std::size_t max_query_words = 64;
constexpr std::size_t kept_indexes = 8;
/// A shorter word is the beginning of too many.
constexpr std::size_t shortest_prefix = 4;

/// In memory. Safe to share between threads.
class Index {
 public:
  explicit Index(std::span<const Entry> entries) {
    sqlite3* database = nullptr;
    const int status = c_.sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE, nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) throw failure();
    run(
        prepare("CREATE VIRTUAL TABLE entries USING fts5(name, summary, body, content = '',"
                " tokenize = 'porter unicode61 remove_diacritics 2')"));
    run(prepare("BEGIN"));
    const Statement insert = prepare("INSERT INTO entries (name, summary, body) VALUES (?, ?, ?)");
    for (const Entry& entry : entries) run(insert, {learn(entry.name), learn(entry.summary), learn(entry.body)});
    run(prepare("COMMIT"));
  }

  std::vector<std::size_t> search(const std::vector<std::string>& words) {
    const std::scoped_lock lock(mutex_);
    const Statement any = prepare("SELECT rowid - 1 FROM entries WHERE entries MATCH ? LIMIT 1");
    const auto is_found = [&](const std::string& term) { return !run(any, {term}).empty(); };
    std::vector<std::string> terms;
    for (const std::string& word : words) {
      // A word has only letters and digits, so nothing in it can end its quotes.
      std::string term = fmt::format("\"{}\"", word);
      // Failing the word itself, one that starts with it; failing that, the one that it is a slip for.
      if (!is_found(term) && word.size() >= shortest_prefix) term += '*';
      if (!is_found(term)) {
        term = fmt::format("\"{}\"", Suggestions(word, vocabulary_).clear_favourite().value_or(word));
      }
      terms.push_back(std::move(term));
    }
    return run(prepare("SELECT rowid - 1 FROM entries WHERE entries MATCH ? ORDER BY bm25(entries, 8, 3, 1), rowid"),
               {join(terms, " OR ")});
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  std::string learn(std::string_view text) {
    const std::vector<std::string> words = words_in(text);
    vocabulary_.insert(words.begin(), words.end());
    return join(words, " ");
  }

  Error failure() const {
    return {"internal_error", fmt::format("The search index failed: {}.", c_.sqlite3_errmsg(database_.get()))};
  }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    if (c_.sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) throw failure();
    return {statement, c_.sqlite3_finalize};
  }

  /// The first column of each row.
  std::vector<std::size_t> run(const Statement& statement, std::initializer_list<std::string> parameters = {}) {
    c_.sqlite3_reset(statement.get());
    for (int position = 1; const std::string& text : parameters) {
      c_.sqlite3_bind_text(statement.get(), position++, text.data(), static_cast<int>(text.size()), nullptr);
    }
    std::vector<std::size_t> values;
    for (int status = 0; (status = c_.sqlite3_step(statement.get())) != SQLITE_DONE;) {
      if (status != SQLITE_ROW) throw failure();
      values.push_back(c_.sqlite3_column_int64(statement.get(), 0));
    }
    return values;
  }

  const Sqlite& c_ = loaded<Sqlite>();
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, c_.sqlite3_close};
  std::set<std::string> vocabulary_;
  std::mutex mutex_;
};

std::shared_ptr<Index> index_of(std::span<const Entry> entries) {
  struct Kept {
    std::vector<Entry> entries;
    std::shared_ptr<Index> index;
  };
  static std::mutex mutex;
  static std::list<Kept> latest;

  const std::scoped_lock lock(mutex);
  const auto kept =
      std::ranges::find_if(latest, [&](const Kept& each) { return std::ranges::equal(each.entries, entries); });
  if (kept != latest.end()) {
    latest.splice(latest.begin(), latest, kept);
  } else {
    latest.push_front({{entries.begin(), entries.end()}, std::make_shared<Index>(entries)});
    if (latest.size() > kept_indexes) latest.pop_back();
  }
  return latest.front().index;
}

}  // namespace

std::vector<std::size_t> rank(std::span<const Entry> entries, std::string_view words) {
  std::vector<std::string> wanted;
  for (std::string& word : words_in(words.substr(0, max_query_bytes))) {
    if (!std::ranges::contains(wanted, word)) wanted.push_back(std::move(word));
  }
  if (!std::ranges::all_of(wanted, is_filler)) std::erase_if(wanted, is_filler);
  wanted.resize(std::min(wanted.size(), max_query_words));
  if (wanted.empty() || entries.empty()) return {};
  return index_of(entries)->search(wanted);
}

}  // namespace steelyard::knowledge
