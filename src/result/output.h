// Buffered writing to a file that may fill up or close.
#pragma once

#include <cstdio>
#include <string>

namespace steelyard {

/// Append to `text`, and call `flush_if_full` now and then. A failed write is the Error `write_failed`.
class Output {
 public:
  static constexpr std::size_t block_bytes = std::size_t{64} << 10;

  explicit Output(std::FILE* file) : file_(file) {}

  void flush_if_full() {
    if (text.size() >= block_bytes) flush();
  }
  void flush();

  std::string text;

 private:
  std::FILE* file_;
};

}  // namespace steelyard
