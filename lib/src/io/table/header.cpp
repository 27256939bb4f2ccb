// The header is the line, down to the first row of numbers, that names the most of the coordinates
// and values that are wanted, or failing that a line of words as wide as the rows. Where spaces
// part the fields and the names don't fit the rows, fixed widths and names of several words are
// tried. A header that still has another width is either R's, without a name for its first column,
// or an error.
#include "io/table/header.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "io/table/angles.hpp"
#include "io/table/columns.hpp"

namespace idwgrid::text {
namespace {

/// Such as ----- or =====.
bool is_rule(const Record& record) {
  return record.text.find_first_not_of("-=_+|/#%* \t") == std::string_view::npos;
}

class HeaderFinder {
 public:
  HeaderFinder(const Dialect& dialect, const ReadOptions& options, const std::string& file)
      : dialect_(dialect), records_(dialect.records), options_(options), file_(file) {}

  Header find() {
    header_.record = options_.header > 0U ? std::optional<std::size_t>(0) : naming_record();
    const Sample below =
        records_.subspan(dialect_.first_row + (header_.record == dialect_.first_row ? 1 : 0));
    std::ranges::copy_if(below, std::back_inserter(rows_), is_located);
    header_.names = header_.record ? names_of(line()) : std::vector<std::string>(dialect_.width);
    if (rows_.empty()) throw EmptyTable(file_, prose("only a header"));

    const auto fits = [&](const Record& row) { return row.fields.size() == header_.names.size(); };
    if (is_spaced()) {
      if (header_.record && !std::ranges::all_of(rows_, fits) && respace(*header_.record))
        return header_;
      for (std::size_t i = dialect_.first_row; !header_.record && !options_.header && i-- > 0;) {
        if (respace(i)) return header_;
      }
      allow_leading_words();
    }
    if (header_.record) {
      compare_widths();
    } else if (!options_.header) {
      check_titles();
    }
    return header_;
  }

 private:
  [[nodiscard]] bool is_spaced() const { return dialect_.syntax.separator == whitespace; }
  [[nodiscard]] const Record& line() const { return records_[header_.record.value_or(0)]; }

  [[nodiscard]] std::size_t recognised(const std::vector<std::string>& names) const {
    return names_recognised({names.begin(), names.end()}, options_);
  }

  /// Without a comment's mark that stands as a field of its own.
  [[nodiscard]] std::vector<std::string> names_of(const Record& record) const {
    std::vector<std::string> names = names_in(record, dialect_.syntax.separator);
    if (!options_.widths.empty()) {
      // The names need not stand within the widths of their columns.
      Record words;
      const Syntax spaces{whitespace};
      Records(record.text, spaces).read(words);
      if (words.fields.size() == dialect_.width) names = names_in(words, whitespace);
    }
    const bool is_mark = (is_comment(record) || !names[0].empty()) &&
                         names[0].find_first_not_of("/%!*;'#") == std::string::npos;
    if (is_mark && names.size() == dialect_.width + 1) names.erase(names.begin());
    return names;
  }

  /// It may be a comment, and it may be the first numeric row itself, as in "x,y,2023,2024".
  [[nodiscard]] std::optional<std::size_t> naming_record() const {
    std::optional<std::size_t> found;
    std::pair<bool, std::size_t> best{};
    for (std::size_t i = 0; i <= dialect_.first_row && !options_.header; ++i) {
      const Record& record = records_[i];
      const std::size_t known =
          i == dialect_.first_row && has_hemispheres(record) ? 0 : recognised(names_of(record));
      const std::size_t names = names_of(record).size();
      const bool fits = names == dialect_.width;
      const bool is_wordy = names >= dialect_.width && numbers_in(record) == 0 && !is_rule(record);
      const bool qualifies =
          is_comment(record)
              ? fits && known >= 2
              : known >= 2 || (i < dialect_.first_row && is_wordy && (fits || !is_spaced()));
      const std::pair rank(known >= 2 && fits, known);
      if (qualifies && (!found || rank > best)) {
        found = i;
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

  /// Tries the ways in which names and fields may hold spaces.
  bool respace(std::size_t place) {
    const Record& record = records_[place];
    const std::size_t needed =
        header_.record ? std::min<std::size_t>(2, recognised(header_.names)) : 2;
    if (auto widths = FixedWidths::under(record, rows_)) {
      const std::vector<std::string> names = widths->names();
      if (recognised(names) >= needed && is_named_enough(names)) {
        if (header_.record && names.size() == header_.names.size() && changes_nothing(*widths))
          return false;
        header_ = {place, names, std::move(widths)};
        return true;
      }
    }
    std::vector<std::string> names = widely_spaced_names(record);
    if (names.size() != dialect_.width || recognised(names) < needed ||
        (header_.record && names.size() == header_.names.size()))
      return false;
    header_ = {place, std::move(names)};
    allow_leading_words();
    return true;
  }

  /// Only R's row names, and the pieces of "40 15 00 N", go without a name.
  [[nodiscard]] static bool is_named_enough(const std::vector<std::string>& names) {
    std::size_t named = 0;
    for (std::size_t i = 1; i < names.size(); ++i) {
      if (!names[i].empty()) named = i;
      if (names[i].empty() && (i > named + 3 || !axis_in_degrees(names[named]))) return false;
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
        (!header_.record ? !has_one_word : *widths.begin() != header_.names.size()))
      return;
    header_.starts_with_words = true;
    header_.names.resize(*widths.begin());
    for (Record& row : rows_) join_leading_words(row, header_.names.size());
  }

  /// Whether every row starts with a whole number of its own, of at most `spread` times their
  /// count.
  [[nodiscard]] bool rows_are_numbered(double spread) const {
    std::set<double> numbers;
    for (const Record& row : rows_) {
      if (!is_whole_number(row.at(0))) return false;
      numbers.insert(readings(row.at(0)).point.value_or(0));
    }
    return rows_.size() > 2 && numbers.size() == rows_.size() &&
           *numbers.rbegin() <= spread * static_cast<double>(rows_.size());
  }

  /// The columns that would be used if the first `shift` fields had no names. Empty where that
  /// leaves one without numbers.
  [[nodiscard]] std::vector<std::size_t> used_after(std::size_t shift) const {
    std::vector<Column> columns = tally(rows_, header_.names.size() + shift);
    for (std::size_t i = shift; i < columns.size(); ++i) columns[i].name = header_.names[i - shift];
    try {
      const std::vector<std::size_t> used = choose_columns(columns, options_, file_).used;
      if (std::ranges::all_of(used, [&](std::size_t i) { return columns[i].numbers > 0; }))
        return used;
    } catch (const InputError&) {
      // The step that chooses the columns says what is wrong.
    }
    return {};
  }

  void compare_widths() {
    const std::size_t count = header_.names.size();
    const auto all_rows = [&](auto test) { return std::ranges::all_of(rows_, test); };
    if (is_spaced() && all_rows([&](const Record& row) { return row.fields.size() < count; }))
      return disagree(false);
    const auto wider =
        std::ranges::count_if(rows_, [&](const Record& row) { return row.filled() > count; });
    const bool one_more =
        all_rows([&](const Record& row) { return row.fields.size() == count + 1; });
    if (wider < std::ssize(rows_) && !(one_more && 2 * wider > std::ssize(rows_))) return;
    if (options_.header) return header_.names.resize(std::max(count, dialect_.width));

    // R gives no name to the column of the rows' own names, which it quotes or counts from 1.
    const auto starts_quoted = [](const Record& record) {
      return trimmed(record.text).starts_with('"');
    };
    const std::vector<Column> columns = tally(rows_, count + 1);
    const bool is_numbered =
        one_more && rows_are_numbered(20) && (!is_label(header_.names[0]) || columns[1].texts > 0);
    const bool is_quoted = one_more && starts_quoted(line()) && all_rows(starts_quoted) &&
                           (is_numbered || columns[0].numbers + columns[count].numbers > 0 ||
                            recognised({header_.names[0]}) > 0);
    // A first name that is unknown may well be that of the rows' numbers.
    const bool is_counted =
        is_numbered && rows_are_numbered(1) &&
        (recognised({header_.names[0]}) > 0 || is_value_name(header_.names[0]) ||
         (used_after(0).empty() && !used_after(1).empty()));
    if (!header_.names[0].empty() && (is_quoted || is_counted)) {
      header_.names.insert(header_.names.begin(), "");
      return;
    }
    // The names can't have shifted where that would leave text under one that is used.
    const bool ends_in_number = columns[count - 1].numbers > columns[count - 1].texts;
    if (columns[count].numbers == 0 && std::ranges::count(used_after(0), count - 1) > 0) return;
    if (is_numbered || ends_in_number) disagree(columns[count].numbers > 0);
  }

  /// Names have no say where the user counts the columns, unless numbers may have been split.
  void disagree(bool has_more_numbers) {
    const bool are_counted =
        !options_.columns.empty() || (is_whole_number(options_.x) && is_whole_number(options_.y));
    if (are_counted && !(has_more_numbers && !is_spaced())) {
      header_ = {.names = std::vector<std::string>(dialect_.width)};
      return;
    }
    const std::size_t width = rows_[0].fields.size();
    const std::size_t count = header_.names.size();
    Prose example = prose(" with ", "x"_option, ", ", "y"_option, " and ", "value"_option);
    if (const auto used = width == count + 1 ? used_after(1) : std::vector<std::size_t>();
        !used.empty()) {
      const bool in_degrees = axis_in_degrees(header_.names[used[0] - 1]) && options_.crs.empty();
      example = prose(", such as ", "x"_option, " ", used[0] + 1, " ", "y"_option, " ", used[1] + 1,
                      " ", "value"_option, " ", used[2] + 1,
                      in_degrees ? prose(" ", "crs"_option, " EPSG:4326") : Prose{});
    }
    const std::size_t number = line().line + 1;
    throw InputError(
        prose(Location{file_, number}, "the header has ", count, " names, and the rows have ",
              width, " fields, as in ", shown(trimmed(rows_[0].text)), "\nPut ",
              is_spaced() ? "text that contains spaces" : "what contains the separator",
              " in quotes, or pass ", "skip-lines"_option, " ", number,
              " and give the columns by number", example, ".",
              width > count ? prose(" If the names belong to the first fields, pass ",
                                    "header"_option, " ", number, ".")
                            : Prose{}));
  }

  /// Three columns without names are x, y and z, which a line above them may deny.
  void check_titles() const {
    if (dialect_.width != 3 || !(options_.x + options_.y + options_.columns).empty()) return;
    for (const Record& title : records_.first(dialect_.first_row)) {
      std::vector<std::string> words = words_of(title.text);
      std::erase_if(words, [](const std::string& word) { return is_listed(word, " m ft deg "); });
      const auto pair = std::ranges::adjacent_find(words, [](const auto& one, const auto& next) {
        return names_recognised({one, next}, {}) == 2;
      });
      // A title may give a position, or speak of the north east.
      if (pair == words.end() || numbers_in(title) > 0 ||
          (hemisphere_in(*pair) && pair != words.begin() && words.size() > 3) ||
          (names_axis(*pair, Axis::x) && (pair + 2 != words.end() || words.size() != 3)))
        continue;
      throw InputError(prose(Location{file_, title.line + 1}, shown(trimmed(title.text)),
                             " names coordinates, and doesn't fit the rows as a header\nGive the "
                             "order of the columns, such as ",
                             "columns"_option, " yxz for the northing first, or ", "columns"_option,
                             " xyz."));
    }
  }

  const Dialect& dialect_;
  Sample records_;
  const ReadOptions& options_;
  const std::string& file_;
  /// Those with a location.
  std::vector<Record> rows_;
  Header header_;
};

}  // namespace

void Header::regroup(Record& row) const {
  if (starts_with_words) join_leading_words(row, names.size());
  if (widths && is_located(row)) widths->regroup(row);
}

Header find_header(const Dialect& dialect, const ReadOptions& options, const std::string& file) {
  if (!dialect.listed_names.empty()) return {.names = dialect.listed_names};
  return HeaderFinder(dialect, options, file).find();
}

}  // namespace idwgrid::text
