// Memory that is freed all at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace steelyard {

/// Holds the trees of one model or one query. No destructor is run, so it takes only types that need none.
class Arena {
 public:
  template <class T>
    requires std::is_trivially_destructible_v<T>
  T* make(const T& value) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(value);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::span<T> copy(std::span<const T> items) {
    if (items.empty()) return {};
    T* first = static_cast<T*>(memory_.allocate(items.size_bytes(), alignof(T)));
    std::ranges::copy(items, first);
    return {first, items.size()};
  }

  std::string_view copy(std::string_view text) { return std::string_view(copy(std::span(text))); }

 private:
  /// Enough for most queries, which then ask nothing of the heap.
  alignas(std::max_align_t) std::array<std::byte, 8192> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
};

}  // namespace steelyard
