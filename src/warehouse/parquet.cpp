#include "warehouse/parquet.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "base/temporary_folder.h"
#include "result/output.h"
#include "warehouse/duckdb/staged_rows.h"
#include "warehouse/quoting.h"

namespace steelyard {
namespace {

class ParquetWriter final : public RowSink {
 public:
  explicit ParquetWriter(std::FILE* file) : out_(file) {}

  void begin(std::span<const Column> columns) override { rows_.begin(columns); }
  bool row(std::span<const Cell> cells) override { return rows_.row(cells); }

  void end() override {
    rows_.end();
    const std::string path = folder_.path().string() + "/result.parquet";
    session_.execute(fmt::format("COPY ({}) TO {} (FORMAT parquet)", rows_.typed_query(), sql_string(path)));
    std::ifstream written(path, std::ios::binary);
    while (written) {
      out_.text.resize(Output::block_bytes);
      out_.text.resize(written.read(out_.text.data(), Output::block_bytes).gcount());
      out_.flush();
    }
    if (!written.eof()) throw Error("write_failed", fmt::format("Can't read {} back.", path));
  }

 private:
  Output out_;
  TemporaryFolder folder_;
  duckdb::Database database_{duckdb::Database::in_memory,
                             {{"temp_directory", folder_.path().c_str()}, {"memory_limit", "1GB"}, {"threads", "2"}}};
  duckdb::Session session_{database_};
  duckdb::StagedRows rows_{session_};
};

}  // namespace

std::unique_ptr<RowSink> parquet_writer(std::FILE* file) {
  return std::make_unique<ParquetWriter>(file);
}

}  // namespace steelyard
