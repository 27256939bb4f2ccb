#include "io/table/where.hpp"

#include <tuple>

namespace idwgrid {

std::vector<WhereColumn> typed_for(const std::string& condition,
                                   const std::vector<text::Column>& columns,
                                   const std::string& file) {
  const auto suits = [&](const std::vector<WhereColumn>& types) {
    try {
      std::ignore = filter_for(condition, types, file);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  // Text comes first where there is any, since GDAL would take '101' as a number.
  std::vector<WhereColumn> textual;
  std::vector<WhereColumn> numeric;
  for (const text::Column& column : columns) {
    textual.push_back({column.name, column.texts > 0 || column.numbers == 0});
    numeric.push_back({column.name, column.texts > column.numbers});
  }
  if (suits(textual)) return textual;
  if (suits(numeric)) return numeric;

  // Codes may all be numbers in the first rows. As text, though, 9 would be above 10.
  const auto may_name = [words = lower_case(condition)](const text::Column& column) {
    return words.find(lower_case(column.name.substr(0, column.name.find('"')))) !=
           std::string::npos;
  };
  const bool orders = condition.find_first_of("<>") != std::string::npos;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool only_numbers = !textual[i].is_text;
    if (!may_name(columns[i])) continue;
    if (only_numbers ? orders : columns[i].numbers == 0 && columns[i].texts > 0) continue;
    std::vector<WhereColumn> other = textual;
    other[i].is_text = only_numbers;
    if (suits(other)) return other;
  }
  std::ignore = filter_for(condition, textual, file);
  return textual;
}

}  // namespace idwgrid
