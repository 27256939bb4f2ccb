#include "io/table/table.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "base/big_vector.hpp"
#include "base/parallel.hpp"
#include "io/read/empty_table.hpp"
#include "io/read/spill.hpp"
#include "io/read/values.hpp"
#include "io/table/layout.hpp"
#include "io/table/line_blocks.hpp"
#include "io/table/non_data_lines.hpp"
#include "io/table/records.hpp"
#include "io/table/rows.hpp"
#include "io/table/sizes.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

/// The cause without the way out.
Prose first_line(Prose fault) {
  const auto last = std::ranges::find_if(
      fault.parts, [](const std::string& part) { return part.find('\n') != std::string::npos; });
  if (last == fault.parts.end()) return fault;
  last->resize(last->find('\n'));
  fault.parts.erase(last + 1, fault.parts.end());
  return fault;
}

/// The rows read so far.
class Table {
 public:
  Table(const Layout& layout, const ReadOptions& options, std::string file, Input& input)
      : layout_(layout),
        options_(options),
        file_(std::move(file)),
        report_(input.report),
        warnings_(input.warnings),
        extras_(input.extras),
        columns_(layout.used.size()),
        lines_(layout.line) {}

  /// Adds the rows in `text` and returns the bytes used: all, unless a quote runs past its end.
  std::size_t add(std::string_view text, bool is_last) {
    std::vector<std::size_t> starts{0};
    while (starts.back() < text.size()) {
      starts.push_back(next_line(text, starts.back() + stretch_bytes));
    }
    const std::size_t count = starts.size() - 1;
    while (parsers_.size() < count) parsers_.emplace_back(layout_, options_, file_);
    const auto parse = [&](std::size_t i, std::size_t start) {
      parsers_[i].parse(text.substr(start), starts[i + 1] - start, is_last);
    };
    parallel_for(count, 1, options_.threads, [&](std::size_t i, std::size_t) {
      if (i == 0 && !is_last) touch_room(last_added_);
      parse(i, starts[i]);
    });

    const std::size_t before = size();
    std::size_t used = non_data_ ? pass_non_data(text) : 0;
    for (std::size_t i = 0; i < count; ++i) {
      while (used < starts[i + 1]) {
        // The stretch began inside quotes or non-data lines, or goes on after a fault.
        if (used != starts[i]) parse(i, used);
        const Rows& rows = parsers_[i].rows();
        append(rows);
        used += rows.bytes;
        if (rows.fault == Fault::open_quote && !is_last && used > 0) return used;
        if (rows.fault != Fault::none) used += pass_fault(rows, text.substr(used));
      }
    }
    last_added_ = size() - before;
    return used;
  }

  [[nodiscard]] std::size_t size() const { return columns_[0].size(); }
  [[nodiscard]] bool has_one_band() const { return columns_.size() == (layout_.weighted ? 4 : 3); }

  /// Gives up its rows, but for those that may be totals: the labelled ones, each with the row
  /// above it, and the last few.
  [[nodiscard]] PointSet hand_over() {
    std::vector<std::vector<double>> kept(columns_.size());
    const std::size_t rows = size();
    std::size_t given = 0;
    std::size_t label = 0;
    handed_over_.resize(labelled_.size() + 1);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t next = label < labelled_.size() ? labelled_[label].index : rows;
      if (next == row) labelled_[label++].index = kept[0].size();
      if (row + 1 >= next || row + 4 >= rows) {
        for (std::size_t i = 0; i < kept.size(); ++i) kept[i].push_back(columns_[i][row]);
        continue;
      }
      handed_over_[label].add(columns_[0][row], columns_[1][row], columns_[2][row]);
      for (std::vector<double>& column : columns_) column[given] = column[row];
      ++given;
    }
    for (std::vector<double>& column : columns_) column.resize(given);
    const std::size_t capacity = columns_[0].capacity();
    PointSet points = points_of(std::exchange(columns_, std::move(kept)));
    reserve(capacity);
    return points;
  }

  /// Pages that stay unused cost no memory.
  void reserve(std::size_t rows) {
    for (std::vector<double>& column : columns_) {
      std::vector<double> roomy;
      roomy.reserve(rows);
      prefer_huge_pages(roomy.data(), roomy.capacity() * sizeof(double));
      roomy.assign(column.begin(), column.end());
      column = std::move(roomy);
    }
  }

  [[nodiscard]] PointSet finish() {
    if (non_data_) end_non_data(true);
    if (filtered_ > 0) report_.notes.push_back(message("rows left out by --where: ", filtered_));
    if (bad_rows_ > 0) {
      report_.skipped += bad_rows_;
      report_.notes.push_back(
          message("bad rows skipped: ", bad_rows_, ", from ", first_bad_row_.text()));
    }
    if (bad_cells_.count > 0) {
      report_.notes.push_back(prose("bad values left out of their bands: ", bad_cells_.count,
                                    ", from ", Location{file_, bad_cells_.line},
                                    first_line(bad_cells_.first))
                                  .text());
    }
    if (below_limit_ > 0)
      report_.notes.push_back(message("values below a detection limit: ", below_limit_));
    warn();
    leave_out_totals();
    for (const Axis axis : {Axis::x, Axis::y}) {
      if (layout_.coordinates.is_reversed(axis)) report_.notes.push_back(layout_.reversal(axis));
    }
    if (size() == 0) {
      throw EmptyTable(prose(Location{file_}, "there are no usable points: ", why_none()),
                       report_.skipped);
    }
    PointSet points = points_of(std::move(columns_));
    if (layout_.key) return bands_by(std::move(points), keys_, key_of_, &extras_);
    return points;
  }

 private:
  [[nodiscard]] PointSet points_of(std::vector<std::vector<double>> columns) const {
    for (const Axis axis : {Axis::x, Axis::y}) {
      if (!layout_.coordinates.is_reversed(axis)) continue;
      for (double& coordinate : columns[axis == Axis::x ? 0 : 1]) coordinate = -coordinate;
    }
    PointSet points{.x = std::move(columns[0]), .y = std::move(columns[1])};
    if (layout_.weighted) {
      points.weights = std::move(columns.back());
      columns.pop_back();
    }
    for (std::size_t i = 2; i < columns.size(); ++i) {
      points.bands.push_back({layout_.title(layout_.used[i]), std::move(columns[i])});
    }
    return points;
  }

  /// A page is slow the first time, so that is done while other threads have work.
  void touch_room(std::size_t rows) {
    for (std::vector<double>& column : columns_) {
      const std::size_t filled = column.size();
      column.resize(std::min(filled + rows, column.capacity()));
      column.resize(filled);
    }
  }

  void warn() {
    if (tables_left_out_ > 1) {
      warnings_.push_back(prose(Location{file_}, "other tables are left out ", tables_left_out_,
                                " times in all, with ", lines_left_out_, " lines"));
    }
    if (hashed_rows_.count > 0) warnings_.push_back(hash_warning(hashed_rows_, file_));
    if (lost_limits_.count > 0) {
      warnings_.push_back(prose(Location{file_, lost_limits_.line}, "leaving out ",
                                counted(lost_limits_.count, "value"),
                                " below a detection limit raises the map: ", lost_limits_.first));
    }
  }

  void leave_out_totals() {
    const std::vector<std::size_t> totals = find_totals(columns_[0], columns_[1], columns_[2],
                                                        labelled_, handed_over_, file_, warnings_);
    if (totals.empty()) return;
    const auto leave_out = [&](auto& column) {
      std::size_t kept = totals[0];
      for (std::size_t i = kept, next = 0; i < column.size(); ++i) {
        if (next < totals.size() && totals[next] == i) {
          ++next;
        } else {
          column[kept++] = column[i];
        }
      }
      column.resize(kept);
    };
    std::ranges::for_each(columns_, leave_out);
    if (layout_.key) leave_out(key_of_);
    for (ExtraColumn& column : extras_.columns) {
      leave_out(column.texts);
      leave_out(column.numbers);
    }
    report_.other_lines += totals.size();
  }

  void append(const Rows& rows) {
    for (const LabelledRow& row : rows.labelled) {
      labelled_.push_back({columns_[0].size() + row.index, lines_ + row.line, row.label});
    }
    hashed_rows_.add(rows.hashed_rows, lines_);
    bad_cells_.add(rows.bad_cells, lines_);
    lost_limits_.add(rows.lost_limits, lines_);
    below_limit_ += rows.below_limit;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].insert(columns_[i].end(), rows.columns[i].begin(), rows.columns[i].end());
    }
    for (const std::string_view key : rows.keys) {
      const auto [place, is_new] = key_places_.try_emplace(unquoted(key), keys_.size());
      if (is_new) keys_.push_back(place->first);
      key_of_.push_back(place->second);
    }
    for (std::size_t i = 0; i < rows.extras.size(); ++i) {
      ExtraColumn& column = extras_.columns[i % layout_.extras.size()];
      double number = 0;
      column.numbers.push_back(layout_.cells.read_number(rows.extras[i], number) ? number
                                                                                 : std::nan(""));
      column.texts.push_back(unquoted(rows.extras[i]));
    }
    report_.skipped += rows.skipped;
    report_.other_lines += rows.comments;
    filtered_ += rows.filtered;
    lines_ += rows.lines;
  }

  /// `text` starts at the faulty row. Returns the bytes passed over.
  std::size_t pass_fault(const Rows& rows, std::string_view text) {
    fault_line_ = lines_ + 1;
    fault_cause_ = rows.cause;
    if (rows.fault == Fault::unsettled ||
        (rows.fault == Fault::below_limit && !options_.skip_bad_rows))
      throw InputError(prose(place(), fault_cause_));
    if (rows.fault == Fault::words) {
      non_data_.emplace(layout_);
      return pass_non_data(text);
    }
    skip_bad_rows(1);
    Records cursor(text, layout_.separator, layout_.hash_starts_id);
    if (rows.fault == Fault::bad_row || rows.fault == Fault::below_limit) {
      Record record;
      cursor.read(record);
    } else {
      // The lines that the quote ran over are rows of their own.
      cursor.skip_line(next_line(text, 0));
    }
    lines_ += cursor.line();
    return cursor.offset();
  }

  std::size_t pass_non_data(std::string_view text) {
    Records cursor(text, layout_.separator, layout_.hash_starts_id);
    Record record;
    while (cursor.offset() < text.size()) {
      layout_.read(cursor, record);
      if (non_data_->take(record)) continue;
      const bool at_own_header = non_data_->kind() == NonDataLines::Kind::other_table;
      end_non_data(false);
      if (at_own_header && non_data_.emplace(layout_).take(record)) continue;
      lines_ += record.line;
      return record.offset;
    }
    lines_ += cursor.line();
    return text.size();
  }

  void end_non_data(bool at_end) {
    const std::size_t count = non_data_->records();
    const NonDataLines::Kind kind = non_data_->kind();
    if (kind == NonDataLines::Kind::other_table) {
      lines_left_out_ += count;
      if (tables_left_out_++ == 0) {
        warnings_.push_back(prose(place(), "another table starts here, under ",
                                  shown(non_data_->header()), ", and is left out: ", count,
                                  count == 1 ? " line" : " lines",
                                  "\nIf that is a note among the points, start its line with #."));
      }
    } else if (kind == NonDataLines::Kind::own_header || (at_end && non_data_->may_be_footer())) {
      report_.other_lines += count;
    } else if (kind == NonDataLines::Kind::note) {
      fault_cause_ = prose(shown(non_data_->header()), " stands among the points, and is no row",
                           "\nIf it is a note, start its line with #. If it heads another table, "
                           "remove that table.");
      skip_bad_rows(count);
      if (!std::exchange(has_note_, true)) {
        warnings_.push_back(prose(place(), shown(non_data_->header()),
                                  " is taken for a note, and the rows below it for points"));
      }
    } else {
      skip_bad_rows(count);
    }
    non_data_.reset();
  }

  /// Or throws, unless that was asked for.
  void skip_bad_rows(std::size_t count) {
    if (!options_.skip_bad_rows) {
      throw InputError(prose(place(), fault_cause_, " Or pass ", "skip-bad-rows"_option, "."));
    }
    if (bad_rows_ == 0) first_bad_row_ = prose(place(), first_line(fault_cause_));
    bad_rows_ += count;
  }

  [[nodiscard]] Location place() const { return {file_, fault_line_}; }

  [[nodiscard]] Prose why_none() const {
    if (filtered_ > 0) return prose("where"_option, " left out ", filtered_, " rows");
    if (bad_rows_ > 0) return prose(bad_rows_, " bad rows were skipped, from ", first_bad_row_);
    return prose("every row lacks ", shown(layout_.title(layout_.used[2])),
                 layout_.key ? ", " + shown(layout_.title(*layout_.key)) : "",
                 layout_.weighted ? ", " + shown(layout_.title(layout_.used.back())) : "",
                 " or a coordinate");
  }

  const Layout& layout_;
  const ReadOptions& options_;
  std::string file_;
  ReadReport& report_;
  std::vector<Prose>& warnings_;
  Extras& extras_;
  /// One for each stretch of a block.
  std::vector<RowParser> parsers_;
  std::vector<std::vector<double>> columns_;
  std::size_t lines_;

  std::vector<std::string> keys_;
  std::unordered_map<std::string, std::size_t> key_places_;
  std::vector<std::size_t> key_of_;

  std::optional<NonDataLines> non_data_;
  std::size_t fault_line_ = 0;
  Prose fault_cause_;
  Prose first_bad_row_;
  std::size_t last_added_ = 0;
  std::size_t bad_rows_ = 0;
  std::size_t filtered_ = 0;
  std::size_t below_limit_ = 0;
  std::vector<LabelledRow> labelled_;
  std::vector<RowSums> handed_over_;
  Occurrences hashed_rows_;
  Occurrences bad_cells_;
  Occurrences lost_limits_;
  std::size_t tables_left_out_ = 0;
  std::size_t lines_left_out_ = 0;
  bool has_note_ = false;
};

/// `bytes` is the size of the whole text, or 0 where that is unknown.
Input read_blocks(LineBlocks blocks, std::uintmax_t bytes, const ReadOptions& options,
                  const WantedExtras& wanted, Spill* spill = nullptr) {
  const std::string& file = blocks.name();
  blocks.skip_lines(options.skip_lines);
  Layout layout = find_layout(blocks.text(), options, file);
  Input input{.crs = layout.crs, .warnings = layout.warnings, .in_degrees = layout.in_degrees};
  ReadReport& report = input.report;
  report.x = layout.title(layout.used[0]);
  report.y = layout.title(layout.used[1]);
  if (layout.weighted) report.weight = layout.title(layout.used.back());
  report.other_lines += layout.other_lines;
  if (layout.lines_above > 0) {
    input.warnings.push_back(
        prose(Location{file, layout.lines_above + 1},
              "the table of points starts here, and the rows of numbers above it are left out"));
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < layout.width; ++i) names.push_back(layout.columns[i].name);
  std::vector<std::size_t> taken = layout.used;
  if (layout.key) taken.push_back(*layout.key);
  layout.extras = input.extras.choose(wanted, names, taken, file);
  Table table(layout, options, file, input);

  std::size_t used =
      layout.offset + table.add(blocks.text().substr(layout.offset), blocks.is_last());
  if (bytes > 0 && !blocks.is_last()) {
    const auto rows =
        static_cast<std::size_t>(static_cast<double>(table.size()) * static_cast<double>(bytes) /
                                 static_cast<double>(blocks.text().size()));
    table.reserve((spill != nullptr ? spill->expect(rows) : rows) / 10 * 11);
  }
  while (!blocks.is_last()) {
    if (spill != nullptr && table.has_one_band() && spill->wants(table.size()))
      spill->take(table.hand_over());
    blocks.advance(used);
    used = table.add(blocks.text(), blocks.is_last());
  }
  input.points = table.finish();
  return input;
}

}  // namespace

Input read_table(const std::filesystem::path& path, const ReadOptions& options,
                 const WantedExtras& wanted, Spill* spill) {
  std::error_code no_size;
  const std::uintmax_t bytes = std::filesystem::file_size(path, no_size);
  return read_blocks(LineBlocks(path, options.encoding), no_size ? 0 : bytes, options, wanted,
                     spill);
}

Input read_rows(std::string_view rows, const std::string& name, const ReadOptions& options,
                const WantedExtras& wanted) {
  const auto read = [rest = rows](char* buffer, std::size_t size) mutable {
    const std::size_t count = rest.copy(buffer, size);
    rest.remove_prefix(count);
    return count;
  };
  return read_blocks(LineBlocks(name, read), rows.size(), options, wanted);
}

}  // namespace idwgrid::text
