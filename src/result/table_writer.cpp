// Rows as a table for a terminal.
#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "result/formats.h"
#include "result/harmless.h"
#include "result/output.h"

namespace steelyard {
namespace {

constexpr std::size_t measured_rows = 10'000;
constexpr std::size_t gap = 2;
constexpr std::string_view bold = "\x1b[1m";
constexpr std::string_view dim = "\x1b[2m";
constexpr std::string_view reset = "\x1b[0m";

class TableWriter final : public RowSink {
 public:
  TableWriter(std::FILE* file, bool colour) : out_(file), colour_(colour) {}

  void begin(std::span<const Column> columns) override {
    for (const Column& column : columns) {
      header_.emplace_back(harmless(column.name), bold);
      layout_.push_back({header_.back().width, is_numeric(column.type)});
    }
  }

  bool row(std::span<const Cell> cells) override {
    Line line;
    for (const Cell& cell : cells) line.push_back(cell.is_null() ? Entry("NULL", dim) : Entry(harmless(cell.text)));
    if (measured_) {
      write(line);
      return true;
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      layout_[i].width = std::max(layout_[i].width, line[i].width);
      layout_[i].right_aligned |= is_numeric(cells[i].type);
    }
    held_.push_back(std::move(line));
    if (held_.size() == measured_rows) write_held();
    return true;
  }

  void end() override {
    if (!measured_) write_held();
    out_.flush();
  }

 private:
  struct Entry {
    explicit Entry(std::string shown, std::string_view style = {})
        : text(std::move(shown)), width(display_width(text)), style(style) {}

    std::string text;
    std::size_t width;
    std::string_view style;
  };
  using Line = std::vector<Entry>;

  struct Layout {
    std::size_t width;
    bool right_aligned;
  };

  void write_held() {
    measured_ = true;
    Line rule;
    for (const Layout& column : layout_) rule.emplace_back(std::string(column.width, '-'), dim);
    write(header_);
    write(rule);
    for (const Line& line : held_) write(line);
    held_.clear();
  }

  void write(const Line& line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const Entry& entry = line[i];
      const std::size_t padding = layout_[i].width - std::min(layout_[i].width, entry.width);
      if (layout_[i].right_aligned) out_.text.append(padding, ' ');
      if (colour_ && !entry.style.empty()) {
        out_.text.append(entry.style).append(entry.text).append(reset);
      } else {
        out_.text += entry.text;
      }
      out_.text.append(gap + (layout_[i].right_aligned ? 0 : padding), ' ');
    }
    out_.text.erase(out_.text.find_last_not_of(' ') + 1);
    out_.text += '\n';
    out_.flush_if_full();
  }

  Output out_;
  bool colour_;
  bool measured_ = false;
  std::vector<Layout> layout_;
  Line header_;
  std::vector<Line> held_;
};

}  // namespace

std::unique_ptr<RowSink> table_writer(std::FILE* file, bool colour) {
  return std::make_unique<TableWriter>(file, colour);
}

}  // namespace steelyard
