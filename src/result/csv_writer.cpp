// Rows as CSV that is safe to open in a spreadsheet.
#include <algorithm>

#include "result/formats.h"
#include "result/output.h"

namespace steelyard {
namespace {

bool is_negative_number(std::string_view text) {
  return text.starts_with('-') && text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
}

bool runs_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").contains(text[first]) && !is_negative_number(text);
}

/// Some spreadsheets split at semicolons and tabs too.
bool needs_quotes(char c) {
  return c == '"' || c == ',' || c == ';' || c == '\t' || c == '\r' || c == '\n';
}

class CsvWriter final : public RowSink {
 public:
  explicit CsvWriter(std::FILE* file) : out_(file) {}

  void begin(std::span<const Column> columns) override {
    for (const Column& column : columns) {
      if (&column != columns.data()) out_.text += ',';
      write_text(column.name);
    }
    out_.text += '\n';
  }

  bool row(std::span<const Cell> cells) override {
    for (const Cell& cell : cells) {
      if (&cell != cells.data()) out_.text += ',';
      if (cell.type == Type::String || cell.type == Type::Opaque) {
        write_text(cell.text);
      } else {
        out_.text += cell.text;
      }
    }
    out_.text += '\n';
    out_.flush_if_full();
    return true;
  }

  void end() override { out_.flush(); }

 private:
  void write_text(std::string_view text) {
    const bool formula = runs_as_formula(text);
    if (!formula && !text.empty() && std::ranges::none_of(text, needs_quotes)) {
      out_.text += text;
      return;
    }
    out_.text += formula ? "\"'" : "\"";
    for (const char c : text) out_.text.append(c == '"' ? 2 : 1, c);
    out_.text += '"';
  }

  Output out_;
};

}  // namespace

std::unique_ptr<RowSink> csv_writer(std::FILE* file) {
  return std::make_unique<CsvWriter>(file);
}

}  // namespace steelyard
