// Cells as JSON values, and rows as JSON Lines.
#include <string>
#include <vector>

#include "base/text.h"
#include "result/formats.h"
#include "result/output.h"

namespace steelyard {
namespace {

/// Whether a reader that parses numbers into doubles gets this integer back.
bool survives_a_double(std::string_view integer) {
  constexpr std::string_view limit = "9007199254740992";
  if (integer.starts_with('-')) integer.remove_prefix(1);
  return integer.size() < limit.size() || (integer.size() == limit.size() && integer <= limit);
}

Json::Kind kind_of(const Cell& cell) {
  switch (cell.type) {
    case Type::Unknown: return Json::Kind::Null;
    case Type::Boolean: return Json::Kind::Boolean;
    case Type::Integer: return survives_a_double(cell.text) ? Json::Kind::Number : Json::Kind::String;
    case Type::Decimal:
    case Type::Float: return !cell.text.empty() && is_digit(cell.text.back()) ? Json::Kind::Number : Json::Kind::Null;
    default: return Json::Kind::String;
  }
}

class JsonLinesWriter final : public RowSink {
 public:
  explicit JsonLinesWriter(std::FILE* file) : out_(file) {}

  void begin(std::span<const Column> columns) override {
    for (const Column& column : columns) {
      std::string key = keys_.empty() ? "" : ",";
      append_json_string(key, column.name);
      keys_.push_back(key + ':');
    }
  }

  bool row(std::span<const Cell> cells) override {
    out_.text += '{';
    for (std::size_t i = 0; i < cells.size(); ++i) {
      out_.text += keys_[i];
      switch (kind_of(cells[i])) {
        case Json::Kind::Null: out_.text += "null"; break;
        case Json::Kind::String: append_json_string(out_.text, cells[i].text); break;
        default: out_.text += cells[i].text;
      }
    }
    out_.text += "}\n";
    out_.flush_if_full();
    return true;
  }

  void end() override { out_.flush(); }

 private:
  Output out_;
  /// What comes before each value.
  std::vector<std::string> keys_;
};

}  // namespace

Json to_json(const Cell& cell) {
  switch (kind_of(cell)) {
    case Json::Kind::Null: return {};
    case Json::Kind::Boolean: return Json::boolean(cell.text == "true");
    case Json::Kind::Number: return Json::number(std::string(cell.text));
    default: return cell.text;
  }
}

std::unique_ptr<RowSink> jsonl_writer(std::FILE* file) {
  return std::make_unique<JsonLinesWriter>(file);
}

}  // namespace steelyard
