// Assembles a document tree from a parser's events.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace steelyard {

class TreeBuilder {
 public:
  explicit TreeBuilder(std::size_t max_values) : max_values_(max_values) {}

  /// Starts an array or an object.
  void open(Json empty, int line);
  /// Ends the innermost array or object, and hands it over, to be passed to `add`.
  Json close();
  void key(std::string key, int line);
  void add(Json value);

  bool expects_key() const { return !open_.empty() && open_.back().value.is_object() && !open_.back().has_key; }
  std::size_t depth() const { return open_.size(); }
  Json take_root() { return std::move(root_); }

 private:
  struct Open {
    Json value;
    bool has_key = false;
  };

  std::vector<Open> open_;
  Json root_;
  std::size_t values_ = 0;
  std::size_t max_values_;
};

[[noreturn]] void refuse_document(std::string message, int line, std::string hint = {});

}  // namespace steelyard
