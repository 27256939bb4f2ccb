#include "io/read/text/totals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "io/read/text/names.hpp"
#include "io/read/text/records.hpp"

namespace idwgrid::text {
namespace {

constexpr std::string_view total_words =
    " total totals subtotal sum sums mean means average averages avg summe gesamt insgesamt mittel "
    "mittelwert durchschnitt "
    "somme moyenne totaux suma soma promedio média totale somma totaal gemiddelde summa totalt "
    "medel razem średnia celkem "
    "итого Итого всего Всего среднее Среднее 合计 合計 平均 ";
/// These are also names of people and places.
constexpr std::string_view statistic_words =
    " min max minimum maximum median media som count n sd std stdev stddev variance range ";

bool is_label_of(std::string_view cell, std::string_view list) {
  if (cell.size() > 32) return false;
  std::vector<std::string> words = words_of(cell);
  std::erase_if(words, [](const std::string& word) {
    return is_listed(word, " grand overall all sub of value values dev general ");
  });
  return !words.empty() && is_listed(words[0], list) &&
         (words.size() == 1 || (words.size() == 2 && words[1] == "n")) &&
         (words.size() == 2 || list == total_words ||
          cell.find_first_of("0123456789") == std::string_view::npos);
}

struct Sums {
  double count = 0;
  double sum = 0;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(std::span<const double> numbers) {
    for (const double number : numbers) {
      if (std::isnan(number)) continue;
      ++count;
      sum += number;
      low = std::min(low, number);
      high = std::max(high, number);
    }
  }

  /// The second test keeps the far corner of a small lattice.
  [[nodiscard]] bool is_sum(double number) const {
    return std::abs(number - sum) <= 1e-3 * std::abs(sum) &&
           std::abs(number) > 1.5 * std::max(-low, high);
  }
  /// To a share of the range, since it was rounded.
  [[nodiscard]] bool is_mean(double number, double share) const {
    return count > 1 && std::abs(number - sum / count) <= share * (high - low);
  }
  [[nodiscard]] bool is_middle(double number) const {
    return std::abs(number - (low + high) / 2) <= 1e-3 * (high - low);
  }
};

Sums sums_of(std::span<const double> numbers) {
  Sums sums;
  sums.add(numbers);
  return sums;
}

/// By its numbers alone. The centre of a regular pattern is the mean of the rest, and a real point.
bool last_sums_up(std::span<const double> x, std::span<const double> y, std::span<const double> z) {
  if (x.size() < 4) return false;
  const std::size_t last = x.size() - 1;
  const Sums across = sums_of(x.first(last));
  if (!across.is_sum(x[last]) && !across.is_mean(x[last], 1e-3)) return false;
  const Sums up = sums_of(y.first(last));
  if (across.is_sum(x[last])) return up.is_sum(y[last]);
  const Sums values = sums_of(z.first(last));
  return up.is_mean(y[last], 1e-3) && !(across.is_middle(x[last]) && up.is_middle(y[last])) &&
         (values.is_mean(z[last], 1e-2) || values.is_sum(z[last]));
}

}  // namespace

bool is_total_label(std::string_view cell) {
  if (cell.empty() || has_digit(cell.substr(0, 1))) return false;
  return is_label_of(cell, total_words) || is_label_of(cell, statistic_words);
}

std::vector<std::size_t> find_totals(std::span<const double> x, std::span<const double> y,
                                     std::span<const double> z,
                                     const std::vector<LabelledRow>& labelled,
                                     const std::string& file, std::vector<Prose>& warnings) {
  // The rows between labels: each run of them, and all together.
  std::vector<std::pair<Sums, Sums>> runs;
  std::pair<Sums, Sums> all;
  for (std::size_t i = 0, start = 0; i <= labelled.size() && !labelled.empty(); ++i) {
    const std::size_t end = i < labelled.size() ? labelled[i].index : x.size();
    runs.emplace_back(sums_of(x.subspan(start, end - start)),
                      sums_of(y.subspan(start, end - start)));
    all.first.add(x.subspan(start, end - start));
    all.second.add(y.subspan(start, end - start));
    start = end + 1;
  }
  const auto sums_up = [&](const std::pair<Sums, Sums>& rows, const LabelledRow& row) {
    const auto& [across, up] = rows;
    const double east = x[row.index];
    const double north = y[row.index];
    return (across.is_sum(east) && up.is_sum(north)) ||
           (across.is_mean(east, 0.02) && up.is_mean(north, 0.02)) ||
           (has_word(row.label, " min minimum ") && east == across.low && north == up.low) ||
           (has_word(row.label, " max maximum ") && east == across.high && north == up.high);
  };

  std::vector<std::size_t> totals;
  const LabelledRow* first = nullptr;
  // Labels that follow each other stand or fall together. Where most rows have one, they are codes.
  for (std::size_t start = 0, end = 0; start < labelled.size() && all.first.count >= 2;
       start = end) {
    for (end = start + 1;
         end < labelled.size() && labelled[end].index == labelled[end - 1].index + 1;)
      ++end;
    const std::span rows(labelled.data() + start, end - start);
    const bool ends_table = rows.back().index + 1 == x.size() && (start == 0 || !totals.empty());
    const auto is_total = [&](const LabelledRow& row) {
      const bool is_repeated = &row != &rows.back()
                                   ? row.label == (&row + 1)->label
                                   : rows.size() > 1 && row.label == (&row - 1)->label;
      return (ends_table && !is_repeated && is_label_of(row.label, total_words)) ||
             sums_up(runs[start], row) || sums_up(all, row);
    };
    if (std::ranges::none_of(rows, is_total)) continue;
    if (first == nullptr) first = &rows.front();
    for (const LabelledRow& row : rows) totals.push_back(row.index);
  }
  if (first != nullptr) {
    warnings.push_back(
        prose(Location{file, first->line}, "the row ", shown(first->label),
              " is taken to sum up others, and is left out",
              totals.size() > 1 ? message(", with ", totals.size() - 1, " more") : "",
              "\nIf it is a point, give it another name."));
  } else if (last_sums_up(x, y, z)) {
    totals.push_back(x.size() - 1);
    warnings.push_back(prose(Location{file}, "the last row, at (", x.back(), ", ", y.back(),
                             "), holds the sums or the means of the others, and is left out\nIf it "
                             "is a point, move its row up."));
  }
  return totals;
}

}  // namespace idwgrid::text
