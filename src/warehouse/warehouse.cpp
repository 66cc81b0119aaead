#include "warehouse/warehouse.h"

#include <utility>

#include "warehouse/pool.h"
#include "warehouse/raw_sql.h"

namespace steelyard {
namespace {

auto without_secrets(const Profile& profile, const auto& action) {
  try {
    return action();
  } catch (Error& error) {
    profile.redact(error);
    throw;
  }
}

/// A driver's connection, out of its pool for as long as this lives. Every error passes here, and loses its secrets.
class Loan final : public Connection {
 public:
  Loan(Pool& pool, const Profile& profile, const Interruption& interruption)
      : pool_(pool), profile_(profile), lent_(without_secrets(profile, [&] { return pool.take(interruption); })) {}
  ~Loan() override { pool_.give_back(std::move(lent_)); }

  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    without_secrets(profile_, [&] { session_for(sql, interruption).run(sql, sink, interruption); });
  }

  void run_raw(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    without_secrets(profile_, [&] { session_for(sql, interruption).run_raw(sql, sink, interruption); });
  }

  std::optional<std::string> data_version() override {
    return without_secrets(profile_, [&] { return session({}).data_version(); });
  }

  std::vector<std::vector<std::string>> enforced_keys(const TableName& table) override {
    return without_secrets(profile_, [&] { return session({}).enforced_keys(table); });
  }

  TableSize size_of(const TableName& table, const Interruption& interruption) override {
    return without_secrets(profile_, [&] { return session(interruption).size_of(table, interruption); });
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    return without_secrets(profile_, [&] { return session(interruption).tables(interruption); });
  }

 private:
  Connection& session_for(std::string_view sql, const Interruption& interruption) {
    interruption.check();
    // C libraries would run the text up to it, which may be a whole query with another meaning.
    if (sql.contains('\0')) throw Error("invalid_query", "A query can't hold the character U+0000.");
    return session(interruption);
  }

  Connection& session(const Interruption& interruption) {
    if (lent_->has_hung_up()) lent_ = pool_.take(interruption);
    return *lent_;
  }

  Pool& pool_;
  const Profile& profile_;
  std::unique_ptr<Connection> lent_;
};

}  // namespace

struct Warehouse::Started {
  Started(const Driver& driver, const WrittenProfile& written)
      : profile(written), pool(without_secrets(profile, [&] { return driver.connector(profile); })) {}

  Profile profile;
  Pool pool;
};

Warehouse::Warehouse(WrittenProfile written) : written_(std::move(written)), type_(written_.type()) {}
Warehouse::~Warehouse() = default;

std::string_view Warehouse::dialect() const {
  if (const std::string& chosen = written_.settings["dialect"].text(); !chosen.empty()) return chosen;
  const std::string_view implied = driver_for(type_, name()).dialect;
  if (implied.empty()) throw Profile(written_).invalid("needs `dialect`.");
  return implied;
}

std::string Warehouse::local_path() const {
  try {
    return has_data_versions() ? Profile(written_).database_file() : "";
  } catch (const Error&) {
    return {};
  }
}

Lease Warehouse::connect(const Interruption& interruption) {
  Started& parts = started();
  return std::make_unique<Loan>(parts.pool, parts.profile, interruption);
}

void Warehouse::check_raw(std::string_view sql) const {
  // An unknown type is the more useful error.
  driver_for(type_, name());
  check_raw_sql(written_, sql);
}

/// A failure is not remembered, so that a file that appears later is found.
Warehouse::Started& Warehouse::started() {
  const std::scoped_lock lock(mutex_);
  if (!started_) started_ = std::make_unique<Started>(driver_for(type_, name()), written_);
  return *started_;
}

}  // namespace steelyard
