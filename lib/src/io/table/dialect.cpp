// Each separator is tried on the first rows, and the one that yields the most numbers wins, or in a
// tie the one that gives the most rows one width. Where a header that names coordinates stands
// below other numbers, or another header follows, the trial is repeated on that table alone.
#include "io/table/dialect.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "io/table/blocks.hpp"

namespace idwgrid::text {
namespace {

constexpr std::size_t sampled_rows = 500;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;

/// The first field of a location that isn't two numbers, or past the last. Forms that another
/// separator could make of plain numbers, such as "40 15", count only where it may hold angles.
std::size_t written_location(const Record& record) {
  if (is_comment(record) || is_row_of_widths(record)) return record.fields.size();
  const auto is_angle = [&](std::string_view field) {
    if (record.may_hold_angles && starts_as_number(field) && !is_number(field)) return true;
    const std::optional<Angle> angle = angle_in(field);
    if (record.may_hold_angles)
      return angle || packed_angle_in(field, AngleForm::ddmmss).value_or(Angle{}).axis;
    return angle && (angle->is_certain || std::ranges::count(field, ':') == 2);
  };
  const auto is_degrees = [](std::string_view field) {
    return field.ends_with("\u00B0") && angle_in(field);
  };
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::string_view field = record.fields[i];
    if (!has_digit(field) || (!record.may_hold_angles && is_number(field))) continue;
    if (is_angle(field) && is_angle(record.at(i + 1))) return i;
    // Between spaces, 40° 15' 36" N is several fields.
    for (std::size_t next = i + 1; next <= i + 4 && is_degrees(field); ++next) {
      if (is_degrees(record.at(next))) return i;
    }
    // Alone on its line, the pair is rather two columns.
    if (record.fields.size() == 1 && field.find('(') == std::string_view::npos) continue;
    if (const auto pair = pair_in(field); pair && (pair->is_certain || record.may_hold_angles))
      return i;
  }
  return record.fields.size();
}

std::size_t first_numeric_row(const Dialect& dialect, std::size_t from) {
  std::vector<Record> rows;
  std::ranges::copy_if(dialect.records, std::back_inserter(rows), is_located);
  const std::vector<Column> columns = tally(rows, dialect.width);
  for (; from < dialect.records.size(); ++from) {
    const Record& record = dialect.records[from];
    const std::size_t width =
        is_comment(record) ? 0 : std::min(columns.size(), record.fields.size());
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < width; ++i) {
      if (columns[i].numbers >= columns[i].texts && is_number(record.at(i))) ++numbers;
    }
    const std::size_t place = numbers >= 2 ? width : written_location(record);
    if (numbers >= 2 || (place < width && (columns[place].texts >= columns[place].numbers ||
                                           is_number(record.at(place)))))
      break;
  }
  return from;
}

class DialectFinder {
 public:
  DialectFinder(std::string_view text, std::size_t skipped, const ReadOptions& options)
      : text_(text), skipped_(skipped), options_(options) {
    if (options.delimiter != 0 || !options.widths.empty())
      separators_.assign(1, options.widths.empty() ? options.delimiter : '\n');
  }

  [[nodiscard]] Dialect find() const {
    if (auto listed = geo_eas()) return std::move(*listed);
    Dialect all = best(0, text_.size());
    const Sample records = all.records;
    if (all.first_row == records.size()) return hashed().value_or(all);

    // Years or days may stand in a header, so one that names x and y may have numbers too.
    const auto row = records.begin() + static_cast<std::ptrdiff_t>(all.first_row);
    const auto names = [&](const Record& record) { return names_axes(record); };
    auto header = records.end();
    if (!options_.header && options_.columns.empty() && !is_number(options_.x) &&
        std::none_of(records.begin(), row + 1, names)) {
      header = std::find_if(row, records.end(), [&](const Record& record) {
        return !is_comment(record) && names_axes(record) &&
               (looks_like_header(record) ||
                std::ranges::count_if(record.fields, is_usual_coordinate) >= 2);
      });
    }
    const bool is_below = header != records.end();
    const auto first = std::find_if(is_below ? header + 1 : row, records.end(), is_located);
    const auto next_header = std::find_if(first, records.end(), looks_like_header);
    if (first == records.end() || (!is_below && next_header == records.end())) return all;

    Dialect table = best(is_below ? header->offset : 0,
                         next_header == records.end() ? text_.size() : next_header->offset);
    if (is_below) table.above.assign(row == records.begin() ? row : row - 1, header);
    return table;
  }

  /// Whether there is a header that names its coordinates, and nothing else but comments.
  [[nodiscard]] bool is_lone_header() const {
    const auto names = [&](const Record& record) { return names_axes(record); };
    return text_.size() < sampled_bytes && std::ranges::any_of(separators_, [&](char separator) {
             std::vector<Record> records = split({separator}, 0, text_.size()).dialect.records;
             const bool has_header = std::ranges::any_of(records, names);
             std::erase_if(records, is_comment);
             return has_header && records.size() <= 1 && std::ranges::all_of(records, names);
           });
  }

  [[nodiscard]] bool names_axes(const Record& record) const {
    return names_recognised(record.fields, options_) >= 2;
  }

 private:
  /// A dialect, and how well it suits.
  struct Trial {
    Dialect dialect;
    /// Numbers count up to three a row, so that splitting descriptions gains nothing.
    std::size_t numbers = 0;
    std::size_t regular_rows = 0;
  };

  /// Not "North" or "East", which a row may hold as a hemisphere or a region.
  static bool is_usual_coordinate(std::string_view name) {
    return !hemisphere_in(name) && (is_usual_name(name, Axis::x) || is_usual_name(name, Axis::y));
  }

  /// Of the records between two offsets.
  [[nodiscard]] Trial split(const Syntax& syntax, std::size_t start, std::size_t end) const {
    Trial trial{{syntax}};
    Dialect& dialect = trial.dialect;
    const bool has_angles = options_.angles > AngleForm::degrees || !options_.hemispheres.empty();
    std::size_t header_width = 0;
    std::map<std::size_t, std::size_t> rows_of_width;
    Records cursor(text_.substr(0, end), syntax, skipped_);
    Record record;
    for (std::size_t rows = 0;
         rows < sampled_rows && cursor.offset() < std::min(end, sampled_bytes);) {
      cursor.read(record);
      if (record.filled() == 0 || record.offset < start) continue;
      const bool is_header = options_.header > 0U && dialect.records.empty();
      std::size_t numbers = is_header ? 0 : numbers_in(record);
      record.may_hold_angles = has_angles || (syntax.separator != whitespace && header_width > 1 &&
                                              record.fields.size() == header_width);
      if (!is_header && numbers < 3 && written_location(record) < record.fields.size())
        numbers = record.kind == Record::Kind::fields ? 3 : 2;
      if (numbers == 0 && trial.regular_rows == 0 && !is_comment(record))
        header_width = record.fields.size();
      dialect.records.push_back(record);
      if (!is_comment(record)) ++rows;
      if (numbers < 2) continue;
      trial.numbers += std::min<std::size_t>(numbers, 3);
      if (++rows_of_width[record.fields.size()] > trial.regular_rows) {
        dialect.width = record.fields.size();
        ++trial.regular_rows;
      }
    }
    return trial;
  }

  [[nodiscard]] Dialect best(std::size_t start, std::size_t end,
                             bool hash_starts_id = false) const {
    Trial best;
    for (const char separator : separators_) {
      Trial trial =
          split({separator, options_.widths, options_.comment, hash_starts_id}, start, end);
      if (std::pair(trial.numbers, trial.regular_rows) > std::pair(best.numbers, best.regular_rows))
        best = std::move(trial);
    }
    const bool skips_header = options_.header > 0U && !best.dialect.records.empty();
    best.dialect.first_row = first_numeric_row(best.dialect, skips_header ? 1 : 0);
    return std::move(best.dialect);
  }

  /// Geo-EAS and GSLIB: a title, the number of columns, a line that names each, and then the rows.
  [[nodiscard]] std::optional<Dialect> geo_eas() const {
    std::size_t start = next_line(text_, 0);
    const auto take_line = [&] {
      const std::string_view line = text_.substr(start, next_line(text_, start) - start);
      start += line.size();
      return trimmed(line.substr(0, line.find_first_of("\r\n")));
    };
    const auto first_word = [](std::string_view line) {
      return line.substr(0, line.find_first_of(" \t"));
    };
    const std::string_view count = first_word(take_line());
    if (options_.header || !is_whole_number(count) || count.size() > 4) return std::nullopt;
    std::vector<std::string_view> lines(std::stoul(std::string(count)));
    std::multiset<std::string> words;
    for (std::string_view& line : lines) {
      line = take_line();
      if (line.empty() || is_number(first_word(line))) return std::nullopt;
      words.insert(lower_case(first_word(line)));
    }
    Dialect dialect = best(start, text_.size());
    if (lines.size() < 2 || dialect.records.empty() ||
        numbers_in(dialect.records[0]) != lines.size() ||
        dialect.records[0].filled() != lines.size())
      return std::nullopt;

    // A unit or a description may follow the name.
    std::vector<std::string> asked = options_.values;
    asked.insert(asked.end(), {options_.x, options_.y, options_.weight, options_.band_by});
    for (const std::string_view line : lines) {
      const bool is_whole = words.count(lower_case(first_word(line))) > 1 ||
                            std::ranges::count(asked, lower_case(line), lower_case) > 0;
      dialect.listed_names.emplace_back(is_whole ? line : first_word(line));
    }
    return dialect;
  }

  /// Of a table whose rows all start with #, unless they are rows of x, y and z that were put
  /// aside.
  [[nodiscard]] std::optional<Dialect> hashed() const {
    Dialect dialect = best(0, text_.size(), true);
    if (options_.comment || dialect.first_row == dialect.records.size()) return std::nullopt;
    const bool starts_with_id =
        dialect.first_row == 0
            ? numbers_in(dialect.records[0]) >= 3
            : names_recognised({dialect.records[dialect.first_row - 1].at(0)}, options_) == 0;
    return starts_with_id ? std::optional(std::move(dialect)) : std::nullopt;
  }

  std::string_view text_;
  std::size_t skipped_;
  const ReadOptions& options_;
  std::string separators_ = ";\t,| ";
};

[[noreturn]] void refuse_text(std::string_view text, const std::string& file) {
  const Prose start = prose(Location{file}, "there are no usable points: ");
  if (text.empty()) throw InputError(prose(start, "the file is empty"));
  const std::string_view sample = text.substr(0, next_line(text, 200));
  if (!is_utf8(sample)) throw InputError(prose(start, encoding_fault(sample)));
  const std::size_t digit = std::min(sample.find_first_of("0123456789"), sample.size() - 1);
  const std::size_t line = sample.substr(0, digit).find_last_of("\r\n") + 1;
  throw InputError(prose(start, "no row holds two coordinates, as in ",
                         shown(sample.substr(line, sample.find_first_of("\r\n", line) - line)),
                         "\nSay what parts the columns with ", "delimiter"_option, " or ",
                         "widths"_option, ". Write coordinates as -3.5, 3.5W or 3\u00B030'W, or ",
                         "name their form with ", "angles"_option, "."));
}

/// Their vertices would pass for columns.
void refuse_wkt_shapes(std::string_view start, const std::string& file) {
  const std::size_t shape =
      std::min({start.find("LINESTRING ("), start.find("LINESTRING("), start.find("LINESTRING Z"),
                start.find("POLYGON ("), start.find("POLYGON(")});
  if (shape == std::string_view::npos) return;
  throw InputError(prose(
      Location{file}, shown(start.substr(shape, start.find_first_of("\"\r\n", shape) - shape)),
      " is no point\nConvert the table with ogr2ogr -oo AUTODETECT_TYPE=YES shapes.gpkg CSV:", file,
      ", and give shapes.gpkg."));
}

}  // namespace

Dialect find_dialect(std::string_view text, std::size_t skipped, const ReadOptions& options,
                     const std::string& file) {
  const DialectFinder finder(text, skipped, options);
  Dialect dialect = finder.find();
  const Sample records = dialect.records;
  const bool has_rows = dialect.first_row < records.size();
  if ((options.x + options.columns).empty() &&
      std::ranges::none_of(records, [&](const Record& one) { return finder.names_axes(one); })) {
    refuse_wkt_shapes(
        text.substr(0, has_rows ? next_line(text, records[dialect.first_row].offset) : 4096), file);
  }
  if (has_rows) return dialect;
  if (finder.is_lone_header()) throw EmptyTable(file, prose("only a header"));
  refuse_text(text, file);
}

std::vector<Column> tally(Sample records, std::size_t width, const CellReader& cells) {
  std::vector<Column> columns(width);
  for (const Record& record : records) {
    if (is_comment(record)) continue;
    for (std::size_t i = 0; i < std::min(width, record.fields.size()); ++i) {
      const std::string_view cell = record.at(i);
      if (cells.is_missing(cell)) continue;
      const bool is_limit = cells.below_limit != BelowLimit::refuse && detection_limit_in(cell);
      ++(is_number(cell) || is_limit ? columns[i].numbers : columns[i].texts);
    }
  }
  return columns;
}

std::size_t numbers_in(const Record& record) {
  if (is_comment(record)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(record.fields, is_number));
}

bool is_located(const Record& record) {
  return numbers_in(record) >= 2 || written_location(record) < record.fields.size();
}

bool is_row_of_widths(const Record& record) {
  const auto is_width = [](std::string_view field) {
    return field.size() > 1 &&
           std::string_view("sdnSDN").find(field.back()) != std::string_view::npos &&
           is_whole_number(field.substr(0, field.size() - 1));
  };
  return record.fields.size() > 2 && std::ranges::all_of(record.fields, is_width);
}

bool starts_survey_line(const Record& record) {
  return record.fields.size() == 2 && has_digit(record.at(1)) &&
         is_listed(lower_case(record.at(0)), " line tie trend base test random ");
}

bool looks_like_header(const Record& record) {
  if (is_comment(record) || numbers_in(record) > 0 || is_located(record)) return false;
  std::set<std::string_view> words;
  std::ranges::copy_if(record.fields, std::inserter(words, words.end()), is_text);
  return words.size() >= 3;
}

}  // namespace idwgrid::text
