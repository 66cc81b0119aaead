// The operations on warehouse connections.
#include <chrono>

#include "result/text_rows.h"
#include "service/handlers.h"
#include "service/page.h"

namespace steelyard {
namespace {

using Clock = std::chrono::steady_clock;

Json card(const Warehouse& warehouse, const Warehouses& all) {
  return Json::object(
      {{"name", warehouse.name()}, {"type", warehouse.type()}, {"default", &warehouse == all.default_one()}});
}

/// Adds the outcome to `card`, and says whether the warehouse answered.
bool check(Warehouse& warehouse, const Interruption& interruption, Json& card) {
  try {
    const Clock::time_point start = Clock::now();
    const Lease connection = warehouse.connect(interruption);
    TextRows one;
    connection->run(warehouse.dialect() == "oracle" ? "SELECT 1 FROM dual" : "SELECT 1", one, interruption);
    card.set("status", "ok")
        .set("milliseconds", std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count());
    card.set("tables", connection->tables(interruption).size());
  } catch (const Error& error) {
    if (error.code == "cancelled") throw;
    // A user who may query need not be allowed to list.
    if (!card.find("status")) card.set("status", error.code);
    card.set("message", error.message).set_unless_blank("hint", error.hint);
  }
  return card["status"].text() == "ok";
}

}  // namespace

Json list_connections(const Call& call) {
  const Warehouses& warehouses = call.engine.warehouses();
  const auto item = [&](std::size_t i) { return card(*warehouses.all()[i], warehouses); };
  return with_page(Json::object(), "connections", warehouses.all().size(), item, call);
}

Json check_connections(const Call& call) {
  const Engine::Permit permit(call.engine);
  const Warehouses& warehouses = call.engine.warehouses();
  // Refuses with `no_connection`.
  if (warehouses.all().empty()) warehouses.named("");
  const std::chrono::seconds limit = call.engine.options().execute_timeout.value_or(std::chrono::seconds(60));
  const bool is_restricted = is_under_policy(call.engine, call.caller);
  Json connections = Json::array();
  bool ok = true;
  for (const auto& warehouse : warehouses.all()) {
    Json checked = card(*warehouse, warehouses);
    ok &= check(*warehouse, {call.supervision.cancellation, Clock::now() + limit}, checked);
    if (is_restricted) {
      for (const char* detail : {"message", "hint", "tables"}) checked.erase(detail);
    }
    connections.push(std::move(checked));
  }
  return Json::object({{"ok", ok}, {"connections", std::move(connections)}});
}

}  // namespace steelyard
