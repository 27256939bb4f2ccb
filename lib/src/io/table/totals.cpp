#include "io/table/totals.hpp"

#include <algorithm>
#include <cmath>

#include "io/table/names.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {
namespace {

constexpr std::string_view total_words =
    " total totals subtotal sum sums mean means average averages avg median stdev stddev variance "
    "summe gesamt insgesamt mittel mittelwert durchschnitt somme moyenne médiane totaux suma soma "
    "promedio mediana média totale somma totaal gemiddelde summa totalt medel razem średnia celkem "
    "итого Итого всего Всего среднее Среднее 合计 合計 平均 ";
/// These are also names of people and places.
constexpr std::string_view statistic_words =
    " min max minimum maximum media som count n sd std range ";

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

RowSums sums_of(std::span<const double> x, std::span<const double> y, std::span<const double> z,
                std::size_t first, std::size_t last) {
  RowSums sums;
  for (std::size_t i = first; i < last; ++i) sums.add(x[i], y[i], z[i]);
  return sums;
}

/// By its numbers alone. The centre of a regular pattern is the mean of the rest, and a real point.
bool last_sums_up(std::span<const double> x, std::span<const double> y, std::span<const double> z,
                  const std::vector<RowSums>& gone) {
  if (x.size() < 4) return false;
  // One column rules out nearly every table.
  Sums east;
  for (const double number : x.first(x.size() - 1)) east.add(number);
  for (const RowSums& more : gone) east.add(more.across);
  if (!east.is_sum(x.back()) && !east.is_mean(x.back(), 1e-3)) return false;
  RowSums rest = sums_of(x, y, z, 0, x.size() - 1);
  for (const RowSums& more : gone) rest.add(more);
  const auto& [across, up, values] = rest;
  if (across.is_sum(x.back())) return up.is_sum(y.back());
  return across.is_mean(x.back(), 1e-3) && up.is_mean(y.back(), 1e-3) &&
         !(across.is_middle(x.back()) && up.is_middle(y.back())) &&
         (values.is_mean(z.back(), 1e-2) || values.is_sum(z.back()));
}

}  // namespace

void Sums::add(const Sums& more) {
  *this = {count + more.count, sum + more.sum, std::min(low, more.low), std::max(high, more.high)};
}

// The second test keeps the far corner of a small lattice.
bool Sums::is_sum(double number) const {
  return std::abs(number - sum) <= 1e-3 * std::abs(sum) &&
         std::abs(number) > 1.5 * std::max(-low, high);
}

// To a share of the range, since it was rounded.
bool Sums::is_mean(double number, double share) const {
  return count > 1 && std::abs(number - sum / count) <= share * (high - low);
}

bool Sums::is_middle(double number) const {
  return std::abs(number - (low + high) / 2) <= 1e-3 * (high - low);
}

void RowSums::add(double x, double y, double value) {
  across.add(x);
  up.add(y);
  values.add(value);
}

void RowSums::add(const RowSums& more) {
  across.add(more.across);
  up.add(more.up);
  values.add(more.values);
}

bool is_total_label(std::string_view cell) {
  if (cell.empty() || has_digit(cell.substr(0, 1))) return false;
  return is_label_of(cell, total_words) || is_label_of(cell, statistic_words);
}

std::vector<std::size_t> find_totals(std::span<const double> x, std::span<const double> y,
                                     std::span<const double> z,
                                     const std::vector<LabelledRow>& labelled,
                                     std::vector<RowSums> gone, const std::string& file,
                                     std::vector<Prose>& warnings) {
  // The rows between labels: each run of them, and all together.
  gone.resize(labelled.size() + 1);
  std::vector<RowSums> runs = gone;
  RowSums all;
  for (std::size_t i = 0, start = 0; i <= labelled.size() && !labelled.empty(); ++i) {
    const std::size_t end = i < labelled.size() ? labelled[i].index : x.size();
    runs[i].add(sums_of(x, y, z, start, end));
    all.add(runs[i]);
    start = end + 1;
  }
  const auto sums_up = [&](const RowSums& rows, const LabelledRow& row) {
    const Sums& across = rows.across;
    const Sums& up = rows.up;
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
  for (std::size_t start = 0, end = 0; start < labelled.size() && all.across.count >= 2;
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
  } else if (last_sums_up(x, y, z, gone)) {
    totals.push_back(x.size() - 1);
    warnings.push_back(prose(Location{file}, "the last row, at (", x.back(), ", ", y.back(),
                             "), holds the sums or the means of the others, and is left out\nIf it "
                             "is a point, move its row up."));
  }
  return totals;
}

}  // namespace idwgrid::text
