// What only a caller inside the process can see: streaming, interruption and threads.
#include <gtest/gtest.h>

#include <thread>

#include "refusal.h"
#include "result/text_rows.h"
#include "warehouse/warehouses.h"

namespace steelyard {
namespace {

using Texts = std::vector<std::string>;
constexpr const char* endless = "SELECT SUM(hash(range)) FROM range(1000000000000)";

class Orders : public testing::Test {
 protected:
  Texts first_row(std::string_view sql, const Interruption& interruption = {}) {
    TextRows result;
    warehouse.connect(interruption)->run(sql, result, interruption);
    return result.rows.at(0);
  }

  Warehouses warehouses = Warehouses::of_database(STEELYARD_ROOT "/examples/orders/seed.sql");
  Warehouse& warehouse = warehouses.named("");
};

TEST_F(Orders, EveryTypeHasItsText) {
  TextRows result;
  warehouse.connect({})->run("FROM test_all_types()", result, {});
  EXPECT_EQ(result.rows.size(), 3U);
  EXPECT_EQ(
      first_row("SELECT -0.05, '-170141183460469231731687303715884105728'::HUGEINT, 0.1::FLOAT, 'nan'::DOUBLE, NULL"),
      (Texts{"-0.05", "-170141183460469231731687303715884105728", "0.1", "NaN", ""}));
  EXPECT_EQ(first_row("SELECT DATE '50000-02-29', DATE '-infinity', TIMESTAMP_NS '1969-12-31 23:59:59.999999999',"
                      " TIMESTAMP_S '2024-01-31 13:05:00', TIMESTAMPTZ '2024-01-31 13:05:00.5+01', TIME '01:02:03'"),
            (Texts{"50000-02-29", "-infinity", "1969-12-31T23:59:59.999999", "2024-01-31T13:05:00",
                   "2024-01-31T12:05:00.500000Z", "01:02:03"}));
  EXPECT_EQ(
      first_row("SELECT 'b'::ENUM('a', 'b') AS x, [1, 2] AS x, INTERVAL 2 DAY, '\\xFF'::BLOB, 'longer than twelve';"),
      (Texts{"b", "[1, 2]", "2 days", "\\xFF", "longer than twelve"}));
}

TEST_F(Orders, StopsWhenTheSinkHasEnough) {
  struct ThreeRows : RowSink {
    void begin(std::span<const Column>) override {}
    bool row(std::span<const Cell>) override { return ++rows < 3; }
    int rows = 0;
  } sink;
  warehouse.connect({})->run("FROM range(1000000000000)", sink, {});
  EXPECT_EQ(sink.rows, 3);
}

TEST_F(Orders, AFailureAfterManyRowsIsNoShortResult) {
  const Error error = refusal([&] { first_row("SELECT IF(range < 400000, 1, error('late')) FROM range(500000)"); });
  EXPECT_EQ(error.code, "warehouse_error");
  EXPECT_TRUE(error.message.contains("Error: late") || error.message.contains("lost the cause")) << error.message;
}

TEST_F(Orders, IsInterrupted) {
  first_row("SELECT 1");
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(30);
  EXPECT_EQ(refusal([&] { first_row(endless, {.deadline = soon}); }).code, "timeout");

  const std::stop_source stop;
  const std::jthread canceller([source = stop] mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    source.request_stop();
  });
  EXPECT_EQ(refusal([&] { first_row(endless, {stop.get_token()}); }).code, "cancelled");
  EXPECT_EQ(first_row("SELECT COUNT(*) FROM orders"), Texts{"6"});
}

TEST_F(Orders, ServesSeveralThreads) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i) EXPECT_EQ(first_row("SELECT SUM(amount) FROM orders"), Texts{"450"});
    });
  }
}

TEST_F(Orders, RunsOnlyOneSelect) {
  for (const char* sql : {"DELETE FROM orders", "SELECT 1; DELETE FROM orders", "SET threads = 1", "",
                          "CREATE TEMP MACRO sum(x) AS 1", "EXPLAIN ANALYZE DELETE FROM orders"}) {
    EXPECT_EQ(refusal([&] { first_row(sql); }).code, "warehouse_error") << sql;
  }
  EXPECT_EQ(first_row("SELECT SUM(amount) AS query FROM orders"), Texts{"450"});
}

TEST_F(Orders, ListsTablesAndKeys) {
  EXPECT_EQ(warehouse.connect({})->tables({}).at(1).name, "orders");
  EXPECT_TRUE(warehouse.connect({})->enforced_keys({{{"orders"}}}).empty());
}

}  // namespace
}  // namespace steelyard
