#include "io/table/header.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "io/table/angles.hpp"
#include "io/table/names.hpp"

namespace idwgrid::text {
namespace {

/// Such as ----- or =====.
bool is_rule(const Record& record) {
  return record.text.find_first_not_of("-=_+|/#%* \t") == std::string_view::npos;
}

class HeaderFinder {
 public:
  HeaderFinder(const Split& split, const ReadOptions& options, const std::string& file)
      : split_(split), options_(options), file_(file) {}

  Header find() {
    header_.record = naming_record();
    const Record* record = header_.record;
    const Sample records = split_.records;
    const Sample below =
        records.subspan(split_.first_numeric + (record == &records[split_.first_numeric] ? 1 : 0));
    std::ranges::copy_if(below, std::back_inserter(rows_), is_located);
    header_.names = record != nullptr ? names_of(*record) : std::vector<std::string>(split_.width);
    if (rows_.empty()) return header_;

    const auto fits = [&](const Record& row) { return row.fields.size() == header_.names.size(); };
    if (split_.separator == whitespace &&
        (record == nullptr || !std::ranges::all_of(rows_, fits))) {
      if (record != nullptr ? respace(*record) : respace_any()) return header_;
    }
    if (split_.separator == whitespace) allow_leading_words();
    if (record != nullptr) {
      compare_widths();
    } else {
      doubt_order();
    }
    return header_;
  }

 private:
  [[nodiscard]] std::size_t recognised(const std::vector<std::string>& names) const {
    return names_recognised({names.begin(), names.end()}, options_);
  }

  /// Without a comment's mark that stands as a field of its own.
  [[nodiscard]] std::vector<std::string> names_of(const Record& record) const {
    std::vector<std::string> names = names_in(record, split_.separator);
    const bool is_mark = (is_comment(record) || !names[0].empty()) &&
                         names[0].find_first_not_of("/%!*;'#") == std::string::npos;
    if (is_mark && names.size() == split_.width + 1) names.erase(names.begin());
    return names;
  }

  /// It may be a comment, and it may be the first numeric row itself, as in "x,y,2023,2024".
  [[nodiscard]] const Record* naming_record() const {
    const Record* found = nullptr;
    std::pair<bool, std::size_t> best{};
    for (std::size_t i = 0; i <= split_.first_numeric; ++i) {
      const Record& record = split_.records[i];
      const std::size_t known = i == split_.first_numeric && has_hemispheres(record)
                                    ? 0
                                    : names_recognised(record.fields, options_);
      const std::size_t names = names_of(record).size();
      const bool fits = names == split_.width;
      const bool is_wordy = names >= split_.width && numbers_in(record) == 0 && !is_rule(record);
      const bool qualifies = is_comment(record)
                                 ? fits && known >= 2
                                 : known >= 2 || (i < split_.first_numeric && is_wordy &&
                                                  (fits || split_.separator != whitespace));
      const std::pair rank(known >= 2 && fits, known);
      if (qualifies && (found == nullptr || rank > best)) {
        found = &record;
        best = rank;
      }
    }
    return found;
  }

  /// The N and E of "40.25,N,3.5,E,5" name no columns.
  static bool has_hemispheres(const Record& record) {
    return std::ranges::adjacent_find(record.fields,
                                      [](std::string_view one, std::string_view next) {
                                        return has_digit(one) && hemisphere_in(next);
                                      }) != record.fields.end();
  }

  bool respace_any() {
    for (std::size_t i = split_.first_numeric; i-- > 0;) {
      if (respace(split_.records[i])) return true;
    }
    return false;
  }

  /// Tries the ways in which names and fields may hold spaces.
  bool respace(const Record& record) {
    const std::size_t needed =
        &record == header_.record ? std::min<std::size_t>(2, recognised(header_.names)) : 2;
    if (auto widths = FixedWidths::under(record, rows_)) {
      const std::vector<std::string> names = widths->names();
      if (recognised(names) >= needed && is_named_enough(names)) {
        if (header_.record != nullptr && names.size() == header_.names.size() &&
            changes_nothing(*widths))
          return false;
        header_ = {&record, names, std::move(widths)};
        return true;
      }
    }
    std::vector<std::string> names = widely_spaced_names(record);
    if (names.size() != split_.width || recognised(names) < needed ||
        (header_.record != nullptr && names.size() == header_.names.size()))
      return false;
    header_ = {&record, std::move(names)};
    allow_leading_words();
    return true;
  }

  /// Only R's row names, and the pieces of "40 15 00 N", go without a name.
  [[nodiscard]] static bool is_named_enough(const std::vector<std::string>& names) {
    const auto is_degrees = [](const std::string& name) {
      return suggests_degrees(name, Axis::x) || suggests_degrees(name, Axis::y);
    };
    std::size_t named = 0;
    for (std::size_t i = 1; i < names.size(); ++i) {
      if (!names[i].empty()) named = i;
      if (names[i].empty() && (i > named + 3 || !is_degrees(names[named]))) return false;
    }
    return true;
  }

  /// True where spaces stand only in a description at the end, which the quicker way reads too.
  [[nodiscard]] bool changes_nothing(const FixedWidths& widths) const {
    const std::size_t last = header_.names.size() - 1;
    const Column end = tally(rows_, last + 1)[last];
    return std::ranges::all_of(rows_, [&](const Record& row) {
      Record grouped = row;
      widths.regroup(grouped);
      return (row.fields.size() > last || end.numbers <= end.texts) && row.fields.size() >= last &&
             std::equal(grouped.fields.begin(), grouped.fields.end() - 1, row.fields.begin());
    });
  }

  void allow_leading_words() {
    std::set<std::size_t> widths;
    bool has_one_word = false;
    for (const Record& row : rows_) {
      const auto rest = std::ranges::find_if_not(row.fields, is_text);
      if (rest == row.fields.begin() || rest == row.fields.end()) return;
      has_one_word |= rest == row.fields.begin() + 1;
      widths.insert(static_cast<std::size_t>(row.fields.end() - rest) + 1);
    }
    if (widths.size() > 1 ||
        (header_.record == nullptr ? !has_one_word : *widths.begin() != header_.names.size()))
      return;
    header_.starts_with_words = true;
    header_.names.resize(*widths.begin());
    for (Record& row : rows_) join_leading_words(row, header_.names.size());
  }

  /// Whether every row starts with a small whole number of its own, as rows are numbered.
  [[nodiscard]] bool rows_are_numbered() const {
    std::set<double> numbers;
    for (const Record& row : rows_) {
      if (!is_whole_number(row.at(0))) return false;
      numbers.insert(readings(row.at(0)).point.value_or(0));
    }
    return rows_.size() > 2 && numbers.size() == rows_.size() &&
           *numbers.rbegin() <= 20.0 * static_cast<double>(rows_.size());
  }

  [[nodiscard]] bool uses_last(std::vector<Column> columns) const {
    columns.resize(header_.names.size());
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = header_.names[i];
    try {
      return std::ranges::count(choose_columns(columns, options_, file_).used, columns.size() - 1) >
             0;
    } catch (const InputError&) {
      return false;
    }
  }

  void compare_widths() {
    const std::size_t count = header_.names.size();
    const auto all_rows = [&](auto test) { return std::ranges::all_of(rows_, test); };
    if (split_.separator == whitespace &&
        all_rows([&](const Record& row) { return row.fields.size() < count; }))
      return disagree();
    const auto wider =
        std::ranges::count_if(rows_, [&](const Record& row) { return row.filled() > count; });
    const bool one_more =
        all_rows([&](const Record& row) { return row.fields.size() == count + 1; });
    if (wider < std::ssize(rows_) && !(one_more && 2 * wider > std::ssize(rows_))) return;

    // R's write.table quotes every name, and gives none to the rows' own.
    const auto starts_quoted = [](const Record& record) {
      return trimmed(record.text).starts_with('"');
    };
    const bool is_numbered = rows_are_numbered() && !is_label(header_.names[0]);
    const std::vector<Column> columns = tally(rows_, count + 1);
    const bool ends_in_number = columns[count - 1].numbers > columns[count - 1].texts;
    if (one_more && starts_quoted(*header_.record) && all_rows(starts_quoted) &&
        !header_.names[0].empty() &&
        (is_numbered || columns[0].numbers > 0 ||
         names_recognised({header_.names[0]}, options_) > 0 || columns[count].numbers > 0)) {
      header_.names.insert(header_.names.begin(), "");
      return;
    }
    // The names can't have shifted where that would leave text under one that is used.
    if (ends_in_number && columns[count].numbers == 0 && uses_last(columns)) return;
    const bool starts_with_text = columns[0].texts > columns[0].numbers;
    if ((one_more && is_numbered) ||
        (ends_in_number && (starts_with_text || columns[count].numbers > 0)))
      return disagree(columns[count].numbers > 0);
    if (ends_in_number) {
      header_.warning = prose(disagreement(), "; the last are left out\n",
                              "If the fields without a name stand further left, ", by_numbers());
    }
  }

  [[nodiscard]] Prose disagreement() const {
    return prose(Location{file_, split_.first_line + header_.record->line + 1}, "the header has ",
                 header_.names.size(), " names, and the rows have ", rows_[0].fields.size(),
                 " fields, as in ", shown(trimmed(rows_[0].text)));
  }

  /// With an example where the rows start with a name or a number that the header lacks.
  [[nodiscard]] Prose by_numbers() const {
    const std::vector<std::string>& names = header_.names;
    const std::size_t width = rows_[0].fields.size();
    const Prose start =
        prose("pass ", "skip-lines"_option, " ", split_.first_line + header_.record->line + 1,
              " and give the columns by number");
    Prose plain =
        prose(start, " with ", "x"_option, ", ", "y"_option, " and ", "value"_option, ".");
    std::vector<Column> columns = tally(rows_, width);
    const bool starts_with_text = columns[0].texts > columns[0].numbers;
    if (width != names.size() + 1 || !(starts_with_text || rows_are_numbered())) return plain;
    for (std::size_t i = 1; i < width; ++i) columns[i].name = names[i - 1];
    try {
      const std::vector<std::size_t> used = choose_columns(columns, options_, file_).used;
      const bool in_degrees =
          named_as_degrees(columns[used[0]].name, columns[used[1]].name) && options_.crs.empty();
      if (std::ranges::any_of(used, [&](std::size_t i) { return columns[i].numbers == 0; }))
        return plain;
      return prose(start, ", such as ", "x"_option, " ", used[0] + 1, " ", "y"_option, " ",
                   used[1] + 1, " ", "value"_option, " ", used[2] + 1,
                   in_degrees ? prose(" ", "crs"_option, " EPSG:4326.") : prose("."));
    } catch (const InputError&) {
      return plain;
    }
  }

  /// Names have no say where the user counts the columns, unless numbers may have been split.
  void disagree(bool has_more_numbers = false) {
    const bool are_counted =
        !options_.columns.empty() || (is_whole_number(options_.x) && is_whole_number(options_.y));
    if (are_counted && !(has_more_numbers && split_.separator != whitespace)) {
      header_ = {.names = std::vector<std::string>(split_.width)};
      return;
    }
    const char* mend = split_.separator == whitespace
                           ? "Put names and text that contain spaces in quotes"
                           : "Name every column and put what contains the separator in quotes";
    throw InputError(prose(disagreement(), "\n", mend, ", or ", by_numbers()));
  }

  /// Three columns without names are x, y and z, which a comment above them may deny.
  void doubt_order() {
    if (split_.first_numeric == 0 || !(options_.x + options_.y + options_.columns).empty()) return;
    const Record& above = split_.records[split_.first_numeric - 1];
    const auto place = [&](Axis axis) {
      return std::ranges::find_if(above.fields,
                                  [&](std::string_view name) { return is_usual_name(name, axis); });
    };
    if (place(Axis::x) == above.fields.end() || place(Axis::x) < place(Axis::y)) return;
    header_.warning =
        prose(Location{file_, split_.first_line + above.line + 1}, shown(trimmed(above.text)),
              " doesn't fit the rows as a header, so they are read as x, y and z\nIf y comes "
              "first, pass ",
              "columns"_option, " yxz.");
  }

  const Split& split_;
  const ReadOptions& options_;
  const std::string& file_;
  /// Those with a location.
  std::vector<Record> rows_;
  Header header_;
};

}  // namespace

Header find_header(const Split& split, const ReadOptions& options, const std::string& file) {
  if (!split.names.empty()) return {.names = split.names};
  return HeaderFinder(split, options, file).find();
}

}  // namespace idwgrid::text
