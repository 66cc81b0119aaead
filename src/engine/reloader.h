// Notices that files have changed, so that a running server can read them again.
#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace steelyard {

/// A file, or the model files of a folder. Make it before they are first read, so that no change is missed.
class WatchedFiles {
 public:
  explicit WatchedFiles(std::string path);

  /// True once for each change, when two looks in a row have found the same: a file being written is left alone.
  bool have_settled_anew();

 private:
  std::string path_;
  std::string last_seen_;
  std::string last_reported_;
};

/// Looks at files a few times a second. Unlike the kernel's notifications, that works on network and container mounts,
/// and through swapped links.
class Reloader {
 public:
  struct Watch {
    WatchedFiles files;
    /// Must not throw.
    std::function<void()> reload;
  };

  explicit Reloader(std::vector<Watch> watches);

 private:
  std::jthread thread_;
};

}  // namespace steelyard
