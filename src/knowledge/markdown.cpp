// Cuts Markdown at its headings.
#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "knowledge/passages.h"

namespace steelyard::knowledge {
namespace {

/// A section is cut at the first empty line past this, and at any line past twice this.
constexpr std::size_t usual_passage_bytes = 1'500;
/// Every passage under a heading has a copy of it.
constexpr std::size_t max_heading_bytes = 200;

/// From 1 to 6; 0 for a line that is no heading.
std::size_t heading_level(std::string_view line) {
  const std::size_t marks = line.find_first_not_of('#');
  return marks <= 6 && line[marks] == ' ' ? marks : 0;
}

class SectionCutter {
 public:
  void add(std::string_view line) {
    ++lines_;
    const std::string_view bare = trim(line);
    const bool is_code = !fence_.empty();
    if (is_code ? bare.starts_with(fence_) : bare.starts_with("```") || bare.starts_with("~~~")) {
      fence_ = is_code ? "" : bare.substr(0, 3);
    }
    if (const std::size_t level = is_code ? 0 : heading_level(line); level > 0) {
      finish_passage();
      std::fill(headings_.begin() + static_cast<int>(level), headings_.end(), "");
      headings_[level - 1] = excerpt(line.substr(level), max_heading_bytes);
      return;
    }
    if (current_.text.size() > usual_passage_bytes * (bare.empty() && !is_code ? 1 : 2)) finish_passage();
    if (current_.text.empty() && bare.empty()) return;
    if (current_.text.empty()) current_.line = lines_;
    current_.text.append(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line).append("\n");
  }

  std::vector<Passage> finish() {
    finish_passage();
    return std::move(passages_);
  }

 private:
  void finish_passage() {
    if (current_.text.empty()) return;
    current_.text = std::string(trim(current_.text));
    for (const std::string_view heading : headings_) {
      if (!heading.empty()) current_.title.append(current_.title.empty() ? "" : " > ").append(heading);
    }
    passages_.push_back(std::exchange(current_, {}));
  }

  std::vector<Passage> passages_;
  Passage current_;
  std::array<std::string, 6> headings_;
  /// What closes the block of code that is open, if one is.
  std::string_view fence_;
  int lines_ = 0;
};

}  // namespace

std::vector<Passage> sections_of(std::string_view markdown) {
  SectionCutter cutter;
  for (const auto line : std::views::split(markdown, '\n')) cutter.add(std::string_view(line));
  return cutter.finish();
}

}  // namespace steelyard::knowledge
