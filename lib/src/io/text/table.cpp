#include "io/text/table.hpp"

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>

#include "io/text/layout.hpp"
#include "io/text/line_blocks.hpp"
#include "io/text/records.hpp"
#include "io/text/rows.hpp"
#include "model/checks.hpp"
#include "threads/big_vector.hpp"
#include "threads/parallel.hpp"

namespace idwgrid::text {
namespace {

constexpr std::size_t stretch_bytes = std::size_t{128} << 10U;

/// The rows read so far.
class Table {
 public:
  Table(const Layout& layout, std::string file, unsigned threads)
      : layout_(layout), file_(std::move(file)), threads_(threads) {
    all_.columns.resize(layout.used.size());
    all_.lines = layout.line;
  }

  /// Adds the rows in `text` and returns the bytes used: all, unless a quote runs past its end.
  std::size_t add(std::string_view text, bool is_last) {
    std::vector<std::size_t> starts{0};
    while (starts.back() < text.size()) {
      starts.push_back(next_line(text, starts.back() + stretch_bytes));
    }
    const std::size_t count = starts.size() - 1;
    stretches_.resize(std::max(stretches_.size(), count));
    const auto parse = [&](std::size_t i, std::size_t start) {
      parse_rows(text.substr(start), std::max(starts[i + 1], start) - start, layout_,
                 stretches_[i]);
    };
    parallel_for(count, 1, threads_, [&](std::size_t i, std::size_t) { parse(i, starts[i]); });

    std::size_t used = 0;
    for (std::size_t i = 0; i < count; ++i) {
      // A stretch that began at a line end inside quotes is parsed again from the row's end.
      if (used != starts[i]) parse(i, used);
      const Rows& rows = stretches_[i];
      append(rows);
      used += rows.bytes;
      if (rows.wants_more && !is_last && used > 0) break;
      if (!rows.fault.empty()) {
        throw InputError(message(file_, ":", all_.lines + 1, ": ", rows.fault));
      }
    }
    return used;
  }

  /// Makes room for `factor` times the rows so far. Pages that stay unused cost no memory.
  void reserve(double factor) {
    for (std::vector<double>& column : all_.columns) {
      std::vector<double> roomy;
      roomy.reserve(static_cast<std::size_t>(static_cast<double>(column.size()) * factor));
      prefer_huge_pages(roomy.data(), roomy.capacity() * sizeof(double));
      roomy.assign(column.begin(), column.end());
      column = std::move(roomy);
    }
  }

  [[nodiscard]] Rows& all() { return all_; }

 private:
  void append(const Rows& rows) {
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      all_.columns[i].insert(all_.columns[i].end(), rows.columns[i].begin(), rows.columns[i].end());
    }
    all_.skipped += rows.skipped;
    all_.comments += rows.comments;
    all_.lines += rows.lines;
  }

  const Layout& layout_;
  std::string file_;
  unsigned threads_;
  std::vector<Rows> stretches_;
  Rows all_;
};

std::string used_name(const Layout& layout, std::size_t i) {
  const std::string& name = layout.columns[layout.used[i]].name;
  return name.empty() ? message("column ", layout.used[i] + 1) : name;
}

}  // namespace

PointSet read_table(const std::filesystem::path& path, const ReadOptions& options,
                    ReadReport& report) {
  const std::string file = path.string();
  LineBlocks blocks(path);
  const Layout layout = find_layout(blocks.text(), options, file);
  Table table(layout, file, options.threads);

  std::size_t used =
      layout.offset + table.add(blocks.text().substr(layout.offset), blocks.is_last());
  std::error_code no_size;
  const auto file_size = static_cast<double>(std::filesystem::file_size(path, no_size));
  if (!no_size && !blocks.is_last()) {
    table.reserve(1.1 * file_size / static_cast<double>(blocks.text().size()));
  }
  while (!blocks.is_last()) {
    blocks.advance(used);
    used = table.add(blocks.text(), blocks.is_last());
  }

  Rows& rows = table.all();
  PointSet points{.x = std::move(rows.columns[0]), .y = std::move(rows.columns[1])};
  if (points.size() == 0) {
    throw InputError(message(file, ": there are no usable points: every row lacks ",
                             shown(used_name(layout, 2)), " or a coordinate"));
  }
  report = {used_name(layout, 0), used_name(layout, 1), rows.skipped,
            layout.other_lines + rows.comments};
  for (std::size_t i = 2; i < rows.columns.size(); ++i) {
    const Band& band =
        points.bands.emplace_back(Band{used_name(layout, i), std::move(rows.columns[i])});
    if (std::ranges::all_of(band.values, [](double z) { return std::isnan(z); })) {
      report.warnings.push_back(message(shown(band.name), " has no values, so its band is empty"));
    }
  }
  return points;
}

}  // namespace idwgrid::text
