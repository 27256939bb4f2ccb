// The objects that jobs report to programs.
#pragma once

#include <cpl_json.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace idwgrid {

class Json : public CPLJSONObject {
 public:
  /// A number that isn't finite becomes null.
  template <typename Value>
  Json& set(const std::string& key, const Value& value) {
    if constexpr (std::is_same_v<Value, std::monostate>) {
      AddNull(key);
    } else if constexpr (std::is_same_v<Value, double>) {
      std::isfinite(value) ? Add(key, value) : AddNull(key);
    } else if constexpr (std::is_same_v<Value, std::size_t>) {
      Add(key,
          static_cast<GInt64>(std::min<std::size_t>(value, std::numeric_limits<GInt64>::max())));
    } else {
      Add(key, value);
    }
    return *this;
  }

  template <typename Item>
  Json& set(const std::string& key, const std::vector<Item>& items) {
    CPLJSONArray array;
    for (const Item& item : items) array.Add(item);
    Add(key, array);
    return *this;
  }
};

}  // namespace idwgrid
