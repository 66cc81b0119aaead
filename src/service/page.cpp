#include "service/page.h"

#include "base/text.h"

namespace steelyard {
namespace {

/// For the members that are added after the room is measured.
constexpr std::size_t chars_for_paging = 100;

void shorten_texts(Json& value) {
  if (value.is_string()) value = excerpt(value.text(), 200);
  if (value.items().size() > 10) value.items().resize(10);
  for (Json& item : value.items()) shorten_texts(item);
  for (Json::Member& member : value.members()) {
    if (member.key != "name") shorten_texts(member.value);
  }
}

}  // namespace

Json with_page(Json response, std::string_view key, std::size_t total, const std::function<Json(std::size_t)>& item,
               const Call& call) {
  const std::size_t first = std::min<std::size_t>(call.count("offset").value_or(0), total);
  const std::size_t wanted = call.count("limit", 1).value_or(call.bounds.page_size.value_or(INT64_MAX));
  const std::size_t max_chars = call.bounds.max_chars.value_or(SIZE_MAX);
  if (response.dump().size() > max_chars / 2) shorten_texts(response);

  Json items = Json::array();
  std::size_t chars = response.dump().size() + chars_for_paging;
  std::size_t next = first;
  for (; next < total && next - first < wanted; ++next) {
    Json made = item(next);
    chars += call.bounds.max_chars ? made.dump().size() + 1 : 0;
    if (chars > max_chars && next > first) break;
    // A page always moves on, however long one item is.
    if (chars > max_chars) {
      shorten_texts(made);
      response.set("omitted_fields", Json::array({"the ends of long texts and lists"}));
    }
    items.push(std::move(made));
  }
  response.set("total", total);
  if (next < total) response.set("next_offset", next);
  return std::move(response.set(key, std::move(items)));
}

}  // namespace steelyard
