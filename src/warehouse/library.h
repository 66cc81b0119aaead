// Shared libraries that are loaded on first use, so that a process pays only for the warehouses that it queries.
#pragma once

#include <string>
#include <string_view>

namespace steelyard {

/// Found as a linked library would be, and never unloaded. A failure is the Error `missing_library`.
class Library {
 public:
  /// Converts to the pointer that it initializes.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  /// `Library("pq", "5")` is libpq.so.5.
  explicit Library(std::string_view name, std::string_view version = {});

  Symbol operator[](const char* name) const;

 private:
  std::string file_;
  void* handle_;
};

/// Declares a member that is the C function `name`, in a struct whose first member is `Library library`.
#define STEELYARD_IMPORT(name) decltype(&::name) const name = library[#name]

/// The process's one instance of such a struct.
template <class Api>
const Api& loaded() {
  static const Api api;
  return api;
}

}  // namespace steelyard
