#include "engine/reloader.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "engine/model_files.h"
#include "warehouse/file_stamp.h"

namespace steelyard {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::duration shortest_rest = std::chrono::milliseconds(200);
constexpr Clock::duration longest_rest = std::chrono::seconds(5);
/// Keeps the watch over a huge folder to a small share of one core.
constexpr int rest_per_look = 50;

std::string stamp_of(const std::string& path) {
  try {
    std::string stamp;
    for (const std::string& file : model_paths(path)) stamp.append(file).append(file_stamp(file));
    return stamp;
  } catch (const Error& error) {
    return error.message;
  }
}

void keep_watch(const std::stop_token& closing, std::vector<Reloader::Watch> watches) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never_notified;
  Clock::duration rest = shortest_rest;
  while (!never_notified.wait_for(lock, closing, rest, [&] { return closing.stop_requested(); })) {
    Clock::duration looking{};
    for (auto& [files, reload] : watches) {
      const Clock::time_point start = Clock::now();
      const bool have_changed = files.have_settled_anew();
      looking += Clock::now() - start;
      if (have_changed) reload();
    }
    rest = std::clamp(looking * rest_per_look, shortest_rest, longest_rest);
  }
}

}  // namespace

WatchedFiles::WatchedFiles(std::string path)
    : path_(std::move(path)), last_seen_(stamp_of(path_)), last_reported_(last_seen_) {}

bool WatchedFiles::have_settled_anew() {
  const std::string seen_before = std::exchange(last_seen_, stamp_of(path_));
  return last_seen_ == seen_before && std::exchange(last_reported_, last_seen_) != last_seen_;
}

Reloader::Reloader(std::vector<Watch> watches) : thread_(keep_watch, std::move(watches)) {}

}  // namespace steelyard
