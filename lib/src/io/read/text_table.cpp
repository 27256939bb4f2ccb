// Each block of text is cut into stretches at line ends, and threads parse those at once, each on
// the guess that its stretch starts at a row. One thread then joins the results in order. Where the
// guess was wrong, as inside quotes or another table, it parses that stretch again from the right
// place. It also deals with each line that a parser stopped at, so the result is the same for any
// number of threads.
#include "io/read/text_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "base/big_vector.hpp"
#include "base/parallel.hpp"
#include "io/read/spill.hpp"
#include "io/table/layout.hpp"
#include "io/table/non_data_lines.hpp"
#include "io/table/rows.hpp"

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

/// Gathers the rows that the parsers make of each block, in order.
class RowCollector {
 public:
  RowCollector(const Layout& layout, const ReadOptions& options, const WantedExtras& wanted,
               const std::string& file, Input& input)
      : layout_(layout),
        roles_(layout.roles),
        options_(options),
        file_(file),
        input_(input),
        report_(input.report),
        columns_(roles_.used.size()),
        lines_(layout.preamble.lines) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < roles_.width; ++i) {
      const bool is_id = i < roles_.named.size() && roles_.named[i].name == "id";
      names.push_back(is_id ? "id" : roles_.columns[i].name);
    }
    std::vector<std::size_t> taken = roles_.used;
    if (roles_.key) taken.push_back(*roles_.key);
    extras_ = input.extras.choose(wanted, names, taken, file);
    if (!options.where.empty()) typed_ = typed_for(options.where, roles_.named, file);
  }

  /// Adds the rows in `text` and returns the bytes used: all, unless a quote runs past its end.
  std::size_t add(std::string_view text, bool is_last, const std::function<void()>& read_ahead) {
    std::vector<std::size_t> starts{0};
    while (starts.back() < text.size()) {
      starts.push_back(next_line(text, starts.back() + stretch_bytes));
    }
    const std::size_t count = starts.size() - 1;
    while (parsers_.size() < count) {
      parsers_.emplace_back(
          layout_, options_, extras_,
          options_.where.empty() ? nullptr : filter_for(options_.where, typed_, file_));
    }
    const auto parse = [&](std::size_t i, std::size_t start) {
      parsers_[i].parse(text.substr(start), starts[i + 1] - start, is_last);
    };
    // The chores go first, each on a thread of its own while the others parse.
    const std::array<std::function<void()>, 2> chores = {read_ahead, [&] {
                                                           // The last two rows may be totals.
                                                           if (size() > 2) sum_up_to(size() - 2);
                                                           if (!is_last) touch_room(last_added_);
                                                         }};
    parallel_for(chores.size() + count, 1, count > 1 ? options_.threads : 1,
                 [&](std::size_t i, std::size_t) {
                   i < chores.size() ? chores[i]()
                                     : parse(i - chores.size(), starts[i - chores.size()]);
                 });

    const std::size_t before = size();
    std::size_t used = non_data_ ? pass_non_data(text) : 0;
    for (std::size_t i = 0; i < count; ++i) {
      while (used < starts[i + 1]) {
        // The stretch began inside quotes or non-data lines, or goes on after a fault.
        if (used != starts[i]) parse(i, used);
        const Rows& rows = parsers_[i].rows();
        append(rows);
        if (!rows.label.empty()) judge_row(size() - 1, std::string(rows.label));
        used += rows.bytes;
        if (rows.fault == Fault::open_quote && !is_last && used > 0) return used;
        if (rows.fault != Fault::none) used += pass_fault(rows, text.substr(used));
      }
    }
    if (is_last && non_data_) end_non_data(true);
    if (is_last || !options_.skip_bad_rows) check_bad_rows();
    last_added_ = size() - before;
    return used;
  }

  [[nodiscard]] std::size_t size() const { return columns_[0].size(); }
  [[nodiscard]] std::size_t bands() const {
    return columns_.size() - (roles_.weighted ? 3 : 2) + extras_.size();
  }

  /// Gives up its rows, but for the last, which may be a total.
  [[nodiscard]] PointSet hand_over() {
    sum_up_to(size() - 1);
    summed_ = 0;
    first_label_.clear();
    std::vector<std::vector<double>> kept;
    for (std::vector<double>& column : columns_) {
      kept.push_back({column.back()});
      column.pop_back();
    }
    const std::size_t capacity = columns_[0].capacity();
    PointSet points = points_of(std::exchange(columns_, std::move(kept)));
    const std::size_t last = points.size();
    points = with_extras(std::move(points), input_.extras);
    for (Band& band : points.bands) band.values.resize(last);
    input_.extras.keep({&last, 1});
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

  void finish() {
    if (filtered_ > 0) report_.notes.push_back(message("rows left out by --where: ", filtered_));
    if (bad_rows_ > 0) {
      report_.skipped += bad_rows_;
      report_.notes.push_back(
          message("bad rows skipped: ", bad_rows_, ", from ", first_line(first_bad_row_).text()));
    }
    if (bad_cells_ > 0) {
      report_.notes.push_back(message("bad values left out of their bands: ", bad_cells_, ", from ",
                                      first_line(first_bad_cell_).text()));
    }
    if (below_limit_ > 0)
      report_.notes.push_back(message("values below a detection limit: ", below_limit_));
    if (tables_left_out_ > 1) {
      input_.warnings.push_back(prose(Location{file_}, "other tables are left out ",
                                      tables_left_out_, " times in all, with ", lines_left_out_,
                                      " lines"));
    }
    for (const std::size_t from_end : {2U, 1U}) {
      if (size() >= from_end) judge_row(size() - from_end, "");
    }
    sum_up_to(size());
    if (!first_label_.empty() && all_.are_given_by(columns_, 0, first_label_))
      leave_out_total(0, first_label_, 0);
    if (size() == 0) throw EmptyTable(file_, why_none(), report_.skipped);
    input_.points = points_of(std::move(columns_));
  }

 private:
  [[nodiscard]] PointSet points_of(std::vector<std::vector<double>> columns) const {
    PointSet points{.x = std::move(columns[0]), .y = std::move(columns[1])};
    if (roles_.weighted) {
      points.weights = std::move(columns.back());
      columns.pop_back();
    }
    for (std::size_t i = 2; i < columns.size(); ++i) {
      points.bands.push_back({roles_.title(roles_.used[i]), std::move(columns[i])});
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

  void sum_up_to(std::size_t end) {
    if (end <= summed_) return;
    all_.add(columns_, summed_, end);
    if (has_totals_) group_.add(columns_, summed_, end);
    summed_ = end;
  }

  /// A label in the first row is judged once all the others are known.
  void judge_row(std::size_t row, const std::string& label) {
    // Where several points have such a label, it is a code.
    if (row < summed_ || (!label.empty() && labelled_points_ > 1)) return;
    // A measure of spread isn't checked, so it counts only right below a total.
    const bool follows = has_totals_ && good_rows_ == total_at_ + 1 &&
                         has_word(label, " sd std stdev stddev variance range median count ");
    sum_up_to(row);
    if (follows || all_.are_given_by(columns_, row, label) ||
        group_.are_given_by(columns_, row, label)) {
      leave_out_total(row, label, label.empty() ? 0 : lines_);
    } else if (row == 0 && !label.empty()) {
      first_label_ = label;
      summed_ = 1;
    } else if (!label.empty()) {
      ++labelled_points_;
    }
  }

  void leave_out_total(std::size_t row, const std::string& label, std::size_t line) {
    if (!std::exchange(has_totals_, true)) {
      input_.warnings.push_back(
          prose(Location{file_, line}, "the row ", label.empty() ? "" : shown(label) + " ", "at (",
                columns_[0][row], ", ", columns_[1][row],
                ") sums up the others, and is left out with any totals below it"));
    }
    const auto erase = [&](auto& column) {
      column.erase(column.begin() + static_cast<std::ptrdiff_t>(row));
    };
    std::ranges::for_each(columns_, erase);
    if (roles_.key) erase(input_.extras.key_of);
    for (ExtraColumn& column : input_.extras.columns) {
      erase(column.texts);
      erase(column.numbers);
    }
    ++report_.other_lines;
    total_at_ = good_rows_;
    group_ = {};
  }

  void append(const Rows& rows) {
    if (bad_cells_ == 0 && rows.bad_cells > 0)
      first_bad_cell_ = prose(Location{file_, lines_ + rows.bad_cell_line}, rows.bad_cell);
    bad_cells_ += rows.bad_cells;
    good_rows_ += rows.columns[0].size() + rows.skipped + rows.filtered;
    below_limit_ += rows.below_limit;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].insert(columns_[i].end(), rows.columns[i].begin(), rows.columns[i].end());
    }
    for (const std::string_view key : rows.keys) input_.extras.add_key(unquoted(key));
    for (std::size_t i = 0; i < rows.extras.size(); ++i) {
      double number = 0;
      if (!roles_.cells.read_number(rows.extras[i], number)) number = std::nan("");
      input_.extras.columns[i % extras_.size()].add(unquoted(rows.extras[i]), number);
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
    if (rows.fault == Fault::unsettled) {
      if (!options_.skip_bad_rows) check_bad_rows();
      throw InputError(prose(place(), fault_cause_));
    }
    if (rows.fault == Fault::words) {
      non_data_.emplace(layout_, options_, file_);
      return pass_non_data(text);
    }
    skip_bad_rows(1);
    Records cursor(text, layout_.syntax, lines_);
    if (rows.fault == Fault::bad_row) {
      Record record;
      cursor.read(record);
    } else {
      // The lines that the quote ran over are rows of their own.
      cursor.skip_line(next_line(text, 0));
    }
    lines_ = cursor.line();
    return cursor.offset();
  }

  std::size_t pass_non_data(std::string_view text) {
    Records cursor(text, layout_.syntax, lines_);
    Record record;
    while (cursor.offset() < text.size()) {
      layout_.read(cursor, record);
      if (non_data_->take(record)) continue;
      const bool at_own_header = non_data_->kind() == NonDataLines::Kind::other_table;
      end_non_data(false);
      if (at_own_header && non_data_.emplace(layout_, options_, file_).take(record)) continue;
      lines_ = record.line;
      return record.offset;
    }
    lines_ = cursor.line();
    return text.size();
  }

  void end_non_data(bool at_end) {
    const std::size_t count = non_data_->records();
    const NonDataLines::Kind kind = non_data_->kind();
    if (kind == NonDataLines::Kind::other_table) {
      lines_left_out_ += count;
      if (tables_left_out_++ == 0) {
        input_.warnings.push_back(prose(place(), "another table starts here, under ",
                                        shown(non_data_->header()), ", and is left out: ", count,
                                        count == 1 ? " line" : " lines"));
      }
    } else if (kind == NonDataLines::Kind::own_header || (at_end && non_data_->may_be_footer())) {
      report_.other_lines += count;
    } else {
      if (kind == NonDataLines::Kind::note) {
        fault_cause_ = prose(shown(non_data_->header()), " stands among the points, and is no row",
                             "\nIf it is a note, start its line with #. If it heads another table, "
                             "remove that table.");
      }
      skip_bad_rows(count);
    }
    non_data_.reset();
  }

  /// Even where they end the run, some more are counted, to see whether skipping them would help.
  void skip_bad_rows(std::size_t count) {
    if (bad_rows_ == 0) first_bad_row_ = prose(place(), fault_cause_);
    bad_rows_ += count;
    if (!options_.skip_bad_rows && bad_rows_ > 1000) check_bad_rows();
  }

  void check_bad_rows() const {
    if (are_mostly_bad(bad_rows_, good_rows_)) {
      throw InputError(prose(first_bad_row_,
                             "\nMost rows can't be read, so skipping them would not ",
                             "help. If the table is laid out otherwise, see ", "header"_option,
                             ", ", "delimiter"_option, " and ", "columns"_option, "."));
    }
    if (bad_rows_ > 0 && !options_.skip_bad_rows)
      throw InputError(prose(first_bad_row_, " Or pass ", "skip-bad-rows"_option, "."));
  }

  [[nodiscard]] Location place() const { return {file_, fault_line_}; }

  [[nodiscard]] Prose why_none() const {
    if (filtered_ > 0) return prose("where"_option, " left out ", filtered_, " rows");
    return prose("every row lacks ", shown(roles_.title(roles_.used[2])),
                 roles_.key ? ", " + shown(roles_.title(*roles_.key)) : "",
                 roles_.weighted ? ", " + shown(roles_.title(roles_.used.back())) : "",
                 " or a coordinate");
  }

  const Layout& layout_;
  const Roles& roles_;
  const ReadOptions& options_;
  const std::string& file_;
  Input& input_;
  ReadReport& report_;
  std::vector<std::size_t> extras_;
  std::vector<WhereColumn> typed_;
  /// One for each stretch of a block.
  std::vector<RowParser> parsers_;
  std::vector<std::vector<double>> columns_;
  std::size_t lines_;

  std::optional<NonDataLines> non_data_;
  std::size_t fault_line_ = 0;
  Prose fault_cause_;
  Prose first_bad_row_;
  std::size_t last_added_ = 0;
  std::size_t bad_rows_ = 0;
  std::size_t good_rows_ = 0;
  std::size_t filtered_ = 0;
  std::size_t below_limit_ = 0;
  std::size_t bad_cells_ = 0;
  Prose first_bad_cell_;
  std::size_t tables_left_out_ = 0;
  std::size_t lines_left_out_ = 0;

  /// Of the first `summed_` rows and those handed over: all, and those since the last total.
  RowSums all_;
  RowSums group_;
  std::size_t summed_ = 0;
  std::string first_label_;
  bool has_totals_ = false;
  /// `good_rows_` at the last total.
  std::size_t total_at_ = 0;
  std::size_t labelled_points_ = 0;
};

}  // namespace

Input input_from(LineBlocks blocks, std::uintmax_t bytes, const ReadOptions& options,
                 const WantedExtras& wanted, Spill* spill) {
  const std::size_t skipped = blocks.skip_lines(options);
  const Layout layout = find_layout(blocks.text(), skipped, options, blocks.name());
  const Roles& roles = layout.roles;
  Input input{.crs = crs_of_table(roles.coordinates.crs(), !options.crs.empty(), blocks.name()),
              .report = {.x = roles.title(roles.used[0]),
                         .y = roles.title(roles.used[1]),
                         .weight = roles.weighted ? roles.title(roles.used.back()) : "",
                         .other_lines = layout.preamble.other_lines,
                         .notes = layout.notes},
              .warnings = layout.warnings,
              .in_degrees = layout.in_degrees()};
  RowCollector rows(layout, options, wanted, blocks.name(), input);

  const std::size_t start = layout.preamble.bytes;
  const auto read_ahead = [&] { blocks.read_ahead(); };
  std::size_t used = start + rows.add(blocks.text().substr(start), blocks.is_last(), read_ahead);
  if (bytes > 0 && !blocks.is_last()) {
    const auto likely =
        static_cast<std::size_t>(static_cast<double>(rows.size()) * static_cast<double>(bytes) /
                                 static_cast<double>(blocks.text().size()));
    rows.reserve((spill != nullptr ? spill->expect(likely, rows.bands()) : likely) / 10 * 11);
  }
  while (!blocks.is_last()) {
    if (spill != nullptr && rows.size() > 1 && spill->wants(rows.size(), rows.bands()))
      spill->take(rows.hand_over());
    blocks.advance(used);
    used = rows.add(blocks.text(), blocks.is_last(), read_ahead);
  }
  rows.finish();
  return input;
}

Crs crs_of_table(const std::string& name, bool is_stated, const std::string& file) {
  if (name.empty()) return {};
  try {
    // Only a code is looked up, since other text could name a file.
    if (is_whole_number(name.substr(name.find(':') + 1))) return crs_from(name);
  } catch (const UsageError&) {
    // It is refused below, as a fault of the input.
  }
  if (is_stated) return {};
  throw InputError(prose(Location{file}, "its SRID gives ", shown(name),
                         ", which is no known system\nName the system with ", "crs"_option, "."));
}

Input read_rows(std::string_view rows, const std::string& name, const ReadOptions& options,
                const WantedExtras& wanted) {
  const auto read = [rest = rows](char* buffer, std::size_t size) mutable {
    const std::size_t count = rest.copy(buffer, size);
    rest.remove_prefix(count);
    return count;
  };
  return input_from(LineBlocks(name, read), rows.size(), options, wanted, nullptr);
}

}  // namespace idwgrid::text
