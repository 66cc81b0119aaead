// Lets Python's other threads and its signal handlers run while Steelyard works.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <stop_token>

namespace steelyard::python {

/// Releases the GIL for as long as it lives.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  ~Unlocked() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // While Python exits, older versions unwind a daemon thread from here, which would abort. Newer ones park it.
      for (;;) ::pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

auto without_gil(const auto& work) {
  const Unlocked unlocked;
  return work();
}

/// Runs `work(stop_token)` on a thread of its own. It is asked to stop when `cancel`, a threading.Event or None, is
/// set, or when a signal's handler raises, as Ctrl-C's does. That exception is thrown once it has stopped.
auto interruptibly(const auto& work, nanobind::handle cancel) {
  constexpr auto patience = std::chrono::milliseconds(50);
  std::stop_source stop;  // NOLINT(misc-const-correctness): only libstdc++ lets a constant one request a stop.
  auto outcome = std::async(std::launch::async, [&] { return work(stop.get_token()); });
  try {
    while (without_gil([&] { return outcome.wait_for(patience); }) != std::future_status::ready) {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      if (!cancel.is_none() && cancel.attr("is_set")().is(Py_True)) stop.request_stop();
    }
  } catch (...) {
    without_gil([&] {
      stop.request_stop();
      outcome.wait();
    });
    throw;
  }
  return outcome.get();
}

}  // namespace steelyard::python
