// The host's tree for a grid: a fast multipole method over equal boxes. A box's moments are
// its points' channels times Chebyshev polynomials, and its sums are the coefficients of the series
// that gives the far points' sums at any target in it. Moments go up from level to level. On each
// level, transfers turn them into the sums of the boxes that don't touch theirs, but whose families
// of 2 x 2 do. Sums then come down to the leaves, each of which adds the points in the 3 x 3 boxes
// around it directly. mercator.hpp says how this goes on the sphere.
#include "base/parallel.hpp"
#include "sums/tree/design.hpp"
#include "sums/tree/lattice.hpp"
#include "sums/tree/mercator.hpp"
#include "sums/tree/transfers.hpp"

namespace idwgrid::tree {
namespace {

/// The moments or the sums of a row of families. A line holds one coefficient of one of the four
/// members, for each family and channel, so that a transfer takes many boxes at once.
class FamilyRow {
 public:
  FamilyRow(std::size_t lines, std::size_t families, std::size_t channels, double* memory)
      : lines_(lines), families_(families), channels_(channels), values_(memory) {}

  [[nodiscard]] std::size_t pitch() const {
    return round_up(families_ * channels_, 8) + sparse_step;
  }
  [[nodiscard]] std::size_t size() const { return 4 * lines_ * pitch(); }
  [[nodiscard]] std::size_t families() const { return families_; }
  /// The first line of a member, of which 0 and 1 are the upper ones.
  [[nodiscard]] double* lines(std::size_t member) const {
    return values_ + member * lines_ * pitch();
  }

  void clear() const { std::fill_n(values_, size(), 0); }

  /// Sets each box's coefficients to the matrix times those in `from`. So many families at each end
  /// need none.
  void set(const SparseMatrix& matrix, const FamilyRow& from, std::size_t margin = 0) const {
    const std::size_t first = margin * channels_;
    for (std::size_t member = 0; member < 4; ++member) {
      set_sparse_sums(std::array{SparseTerm{from.lines(member) + first, {&matrix}}}, 1,
                      {families_ * channels_ - 2 * first, lines_}, pitch(),
                      std::array{lines(member) + first});
    }
  }

  /// These add one box's coefficients to, and from, the squares that add_between takes.
  void add_to(std::size_t column, std::size_t row, std::size_t order, double* squares) const {
    for_each(column, row, order, [=](double& own, std::size_t place) { squares[place] += own; });
  }
  void add_from(std::size_t column, std::size_t row, std::size_t order,
                const double* squares) const {
    for_each(column, row, order, [=](double& own, std::size_t place) { own += squares[place]; });
  }

 private:
  template <typename Visit>
  void for_each(std::size_t column, std::size_t row, std::size_t order, const Visit& visit) const {
    const std::size_t step = pitch();
    const std::size_t padded = round_up(order, 4);
    for (std::size_t c = 0; c < channels_; ++c) {
      double* own = lines(row % 2 * 2 + column % 2) + column / 2 * channels_ + c;
      for (std::size_t y = 0; y < order; ++y) {
        for (std::size_t x = 0; x < order; ++x) {
          visit(own[(y * order + x) * step], (c * padded + y) * padded + x);
        }
      }
    }
  }

  std::size_t lines_;
  std::size_t families_;
  std::size_t channels_;
  double* values_;
};

/// All the rows of a level. Their memory starts uninitialised.
class FamilyRows {
 public:
  FamilyRows() = default;
  FamilyRows(std::size_t lines, GridSize families, std::size_t channels) {
    const std::size_t size = FamilyRow(lines, families.columns, channels, nullptr).size();
    memory_.resize(families.rows * size);
    for (std::size_t row = 0; row < families.rows; ++row) {
      rows_.emplace_back(lines, families.columns, channels, &memory_[row * size]);
    }
  }

  [[nodiscard]] const FamilyRow& operator[](std::size_t row) const { return rows_[row]; }

 private:
  BigVector<double> memory_;
  std::vector<FamilyRow> rows_;
};

/// Each polynomial (across) at each of `count` evenly spaced cells (down) of a box.
Matrix polynomials_at_cells(std::size_t count, std::size_t order) {
  std::vector<double> places(count);
  for (std::size_t cell = 0; cell < count; ++cell) {
    places[cell] = static_cast<double>(2 * cell + 1) / static_cast<double>(count) - 1;
  }
  return polynomials_at(places, order);
}

/// The same for the rows of cells in a row of leaves on the sphere, over the radius of each.
Matrix polynomials_at_parallels(const Task& task, const Lattice& lattice, std::size_t leaves,
                                std::size_t order) {
  const NodeBox box = lattice.box(0, 0, leaves + 2);
  const std::size_t first = lattice.first_row(leaves);
  const auto y_of = [&](std::size_t row) { return task.targets.position(0, first + row).y; };
  std::vector<double> places(lattice.first_row(leaves + 1) - first);
  for (std::size_t row = 0; row < places.size(); ++row) {
    places[row] =
        std::clamp((on_map(task.metric(), y_of(row)) - box.centre.y) / box.half.y, -1.0, 1.0);
  }
  Matrix values = polynomials_at(places, order);
  for (std::size_t row = 0; row < places.size(); ++row) {
    for (std::size_t k = 0; k < order; ++k) values.at(row, k) /= task.metric().parallel(y_of(row));
  }
  return values;
}

/// Each polynomial over a box (down), in those over its first or second half (across).
Matrix polynomials_on_half(std::size_t half, std::size_t order) {
  Matrix series(order, order);
  const double shift = half == 0 ? -1 : 1;
  series.at(0, 0) = 1;
  series.at(1, 0) = shift / 2;
  series.at(1, 1) = 0.5;
  // T[k] = (u + shift) T[k - 1] - T[k - 2], where u T[i] = (T[i + 1] + T[|i - 1|]) / 2.
  for (std::size_t k = 2; k < order; ++k) {
    for (std::size_t i = 0; i < k; ++i) {
      const double before = series.at(k - 1, i);
      series.at(k, i) += shift * before - series.at(k - 2, i);
      series.at(k, i + 1) += before / 2;
      series.at(k, i > 0 ? i - 1 : 1) += before / 2;
    }
  }
  return series;
}

/// Half a leaf's width as a distance; on the sphere, at the equator.
double half_leaf(const Task& task, const Lattice& lattice) {
  const double half = lattice.box(0, 0, 0).half.x;
  return task.metric().is_sphere() ? half * std::numbers::pi / 180 * Metric::earth_radius : half;
}

/// The families across a tile. With one band, and so two channels, they fill the widest sparse
/// product.
constexpr std::size_t tile_families = 32;

class LatticeTree : public Evaluator {
 public:
  LatticeTree(const Task& task, const LatticeDesign& design, Lattice lattice)
      : task_(task),
        channels_(task.channels()),
        lattice_(std::move(lattice)),
        order_(design.order),
        points_(task, lattice_),
        near_(points_, design.arithmetic),
        factor_(std::pow(half_leaf(task, lattice_) / design.arithmetic.unit, -task.model.power)),
        upwards_{polynomials_on_half(0, order_), polynomials_on_half(1, order_)},
        downwards_{transposed(upwards_[0]), transposed(upwards_[1])},
        at_columns_(transposed(polynomials_at_cells(design.leaf.columns, order_),
                               round_up(design.leaf.columns, 8))) {
    const bool is_sphere = task.metric().is_sphere();
    if (is_sphere)
      mapped_sums_.emplace(mapped_.emplace(points_, design.arithmetic.unit), design.arithmetic);
    if (!is_sphere) at_rows_ = {polynomials_at_cells(design.leaf.rows, order_)};
    const Window& whole = task.targets.whole();
    first_rows_ = {whole.row};
    for (std::size_t leaves = 0; leaves < 2 * (lattice_.families(0).rows - 2); ++leaves) {
      first_rows_.push_back(is_sphere ? lattice_.first_row(leaves + 1)
                                      : first_rows_.back() + design.leaf.rows);
      if (is_sphere) at_rows_.push_back(polynomials_at_parallels(task, lattice_, leaves, order_));
    }
  }

  /// Finds the sums of every box above the leaves. It comes once, before `evaluate`.
  void sum_levels(Transfers transfers) {
    transfers_ = std::move(transfers);
    // The leaves' own moments would take four times the memory, so each tile finds those it needs.
    std::vector<FamilyRows> in_basis(lattice_.levels());
    levels_.resize(lattice_.levels());
    for (std::size_t level = 1; level < lattice_.levels(); ++level) {
      levels_[level] = FamilyRows(order_ * order_, lattice_.families(level), channels_);
      in_basis[level] = FamilyRows(transfers_.rank(), lattice_.families(level), channels_);
      find_moments(level, in_basis[level]);
    }
    for (std::size_t level = lattice_.levels(); level-- > 1;) find_sums(level, in_basis[level]);
  }

  [[nodiscard]] std::size_t batch_size() const override {
    return std::max<std::size_t>(1U << 22U, thread_count(task_.engine.threads) << 20U);
  }

  void evaluate(const Window& window, const Output& output) override {
    const Window& whole = task_.targets.whole();
    const std::size_t width = 2 * lattice_.leaf().columns;
    const std::size_t left = (window.column - whole.column) / width;
    const std::size_t columns =
        divide_up(window.column - whole.column + window.columns, width) - left;
    const auto family_of = [&](std::size_t row) {
      return static_cast<std::size_t>(std::ranges::upper_bound(first_rows_, row) -
                                      first_rows_.begin() - 1) /
             2;
    };
    const std::size_t top = family_of(window.row);
    const std::size_t rows = family_of(window.row + window.rows - 1) + 1 - top;
    // No value depends on how the families are shared out. Tiles shrink, so threads end together.
    const std::size_t across = divide_up(columns, tile_families);
    const std::size_t threads = thread_count(task_.engine.threads);
    std::vector<Window> tiles;
    for (std::size_t row = 0; row < rows; row += tiles.back().rows) {
      const std::size_t height = std::min(
          rows - row, std::clamp<std::size_t>((rows - row) * across / (2 * threads), 2, 32));
      for (std::size_t column = 0; column < columns; column += tile_families) {
        tiles.push_back(
            {left + column + 1, top + row + 1, std::min(tile_families, columns - column), height});
      }
    }
    parallel_for(tiles.size(), 1, task_.engine.threads,
                 [&](std::size_t tile, std::size_t) { sum_tile(tiles[tile], window, output); });
  }

 private:
  using Squares = std::vector<double>;

  [[nodiscard]] Squares new_squares() const {
    return Squares(channels_ * round_up(order_, 4) * round_up(order_, 4));
  }

  /// Adds the moments of a run of points over this box.
  void add_run(Run run, std::size_t level, std::size_t column, std::size_t row,
               Squares& squares) const {
    const NodeBox box = lattice_.box(level, column, row);
    add_moments(mapped_sums_ ? *mapped_sums_ : near_, run,
                {near_.scaled(box.centre), near_.scaled(box.half)}, order_, squares.data());
  }

  /// Sets the level to its moments. `in_basis` gets the same in the transfers' basis.
  void find_moments(std::size_t level, const FamilyRows& in_basis) {
    const GridSize families = lattice_.families(level);
    const GridSize children = lattice_.families(level - 1);
    const FamilyRows& moments = levels_[level];
    parallel_for(families.rows, 1, task_.engine.threads, [&](std::size_t family, std::size_t) {
      moments[family].clear();
      in_basis[family].clear();
      Squares squares = new_squares();
      Squares child = new_squares();
      for (std::size_t box = 0; box < 4 * families.columns; ++box) {
        const std::size_t column = box / 2;
        const std::size_t row = 2 * family + box % 2;
        std::ranges::fill(squares, 0);
        add_run(points_.run(lattice_.index(level, column, row), 1), level, column, row, squares);
        const bool has_children = column - 1 < children.columns && row - 1 < children.rows;
        for (std::size_t y = 0; has_children && y < 2; ++y) {
          if (level == 1) {
            add_run(points_.run(lattice_.index(0, 2 * column - 2, 2 * row - 2 + y), 2), level,
                    column, row, squares);
          }
          for (std::size_t x = 0; level > 1 && x < 2; ++x) {
            std::ranges::fill(child, 0);
            levels_[level - 1][row - 1].add_to(2 * column - 2 + x, y, order_, child.data());
            add_between(upwards_[y], child.data(), downwards_[x], order_, channels_,
                        squares.data());
          }
        }
        moments[family].add_from(column, row, order_, squares.data());
      }
      in_basis[family].set(transfers_.into_basis(), moments[family]);
    });
  }

  /// Replaces the level's moments with its sums, once the level above has its own.
  void find_sums(std::size_t level, const FamilyRows& moments) {
    const GridSize families = lattice_.families(level);
    const FamilyRows& sums = levels_[level];
    parallel_for(families.rows - 2, 1, task_.engine.threads, [&](std::size_t before, std::size_t) {
      const std::size_t row = before + 1;
      const FamilyRows in_basis(transfers_.rank(), {families.columns, 1}, channels_);
      in_basis[0].clear();
      transfer(level, {moments[row - 1], moments[row], moments[row + 1]}, in_basis[0]);
      sums[row].set(transfers_.out_of_basis(), in_basis[0], 1);
      Squares parent = new_squares();
      Squares squares = new_squares();
      for (std::size_t column = 1; level + 1 < lattice_.levels() && column + 1 < families.columns;
           ++column) {
        read_parent(level, column, row, parent);
        for (std::size_t member = 0; member < 4; ++member) {
          inherit(parent, member, squares);
          sums[row].add_from(2 * column + member % 2, member / 2, order_, squares.data());
        }
      }
    });
  }

  /// The sums that the level's family at this column and row inherits.
  void read_parent(std::size_t level, std::size_t column, std::size_t row, Squares& parent) const {
    std::ranges::fill(parent, 0);
    levels_[level + 1][(row + 1) / 2].add_to(column + 1, row + 1, order_, parent.data());
  }

  void inherit(const Squares& parent, std::size_t member, Squares& squares) const {
    std::ranges::fill(squares, 0);
    add_between(downwards_[member / 2], parent.data(), upwards_[member % 2], order_, channels_,
                squares.data());
  }

  /// Sets the sums of all but the first and last family, from the rows above, here and below.
  void transfer(std::size_t level, const std::array<FamilyRow, 3>& moments,
                const FamilyRow& sums) const {
    // The 6 x 6 boxes of the families around, from the north-west.
    std::array<SparseTerm, 36> terms{};
    for (int box = 0; box < 36; ++box) {
      const int x = box % 6;
      const int y = box / 6;
      terms[box].lines = moments[y / 2].lines(y % 2 * 2 + x % 2) + x / 2 * channels_;
      for (int i = 0; i < 4; ++i)
        terms[box].matrices[i] = transfers_.from(level, x - 2 - i % 2, y - 2 - i / 2);
    }
    std::array<double*, 4> members{};
    for (std::size_t i = 0; i < 4; ++i) members[i] = sums.lines(i) + channels_;
    set_sparse_sums(terms, factor_ * transfers_.factor(level),
                    {(sums.families() - 2) * channels_, transfers_.rank()}, sums.pitch(), members);
  }

  /// `tile` counts families of leaves.
  void sum_tile(const Window& tile, const Window& window, const Output& output) const {
    // Three rows of moments in turn, and one of sums. Each starts a family before the tile.
    const FamilyRows own(transfers_.rank(), {tile.columns + 2, 4}, channels_);
    const FamilyRows whole(order_ * order_, {tile.columns + 2, 1}, channels_);
    Squares parent = new_squares();
    Squares squares = new_squares();
    for (std::size_t row = 0; row < 4; ++row) own[row].clear();
    HostPatch patch;
    const auto find_row = [&](std::size_t family) {
      whole[0].clear();
      for (std::size_t box = 0; box < 4 * (tile.columns + 2); ++box) {
        const std::size_t column = 2 * tile.column - 2 + box / 2;
        const std::size_t row = 2 * family + box % 2;
        const Run run = points_.run(lattice_.index(0, column, row), 1);
        if (run.first == run.last) continue;
        std::ranges::fill(squares, 0);
        add_run(run, 0, column, row, squares);
        whole[0].add_from(box / 2, row, order_, squares.data());
      }
      own[family % 3].set(transfers_.into_basis(), whole[0]);
    };
    find_row(tile.row - 1);
    find_row(tile.row);
    for (std::size_t row = tile.row; row < tile.row + tile.rows; ++row) {
      find_row(row + 1);
      transfer(0, {own[(row - 1) % 3], own[row % 3], own[(row + 1) % 3]}, own[3]);
      whole[0].set(transfers_.out_of_basis(), own[3], 1);
      for (std::size_t i = 0; i < tile.columns; ++i) {
        read_parent(0, tile.column + i, row, parent);
        for (std::size_t member = 0; member < 4; ++member) {
          inherit(parent, member, squares);
          whole[0].add_to(2 * (i + 1) + member % 2, member / 2, order_, squares.data());
          sum_leaf(2 * (tile.column + i) + member % 2, 2 * row + member / 2, squares, patch, window,
                   output);
        }
      }
    }
  }

  void sum_leaf(std::size_t column, std::size_t row, const Squares& far, HostPatch& patch,
                const Window& window, const Output& output) const {
    const Window& whole = task_.targets.whole();
    const std::size_t width = lattice_.leaf().columns;
    const Window cells = {whole.column + (column - 2) * width, first_rows_[row - 2], width,
                          first_rows_[row - 1] - first_rows_[row - 2]};
    const std::size_t left = std::max(cells.column, window.column);
    const std::size_t top = std::max(cells.row, window.row);
    const std::size_t right =
        std::min(cells.column + cells.columns, window.column + window.columns);
    const std::size_t bottom = std::min(cells.row + cells.rows, window.row + window.rows);
    if (left >= right || top >= bottom) return;

    near_.place(patch, cells);
    for (std::size_t c = 0; mapped_ && c < channels_; ++c) {
      const Position middle = lattice_.box(0, column, row).centre;
      std::fill_n(&patch.sums[c * patch.plane()], patch.plane(),
                  mapped_->arcs_less_chords({middle.x, off_map(task_.metric(), middle.y)}, c));
    }
    add_between(at_rows_[mapped_ ? row - 2 : 0], far.data(), at_columns_, order_, channels_,
                patch.sums.data());
    std::array<Run, 3> runs;
    for (std::size_t i = 0; i < 3; ++i)
      runs[i] = points_.run(lattice_.index(0, column - 1, row - 1 + i), 3);
    near_.add(patch, runs);
    near_.store(patch, output, {left, top, right - left, bottom - top}, left - cells.column,
                top - cells.row);
  }

  const Task& task_;
  std::size_t channels_;
  Lattice lattice_;
  Transfers transfers_;
  std::size_t order_;
  LatticePoints points_;
  HostSums near_;
  /// On the sphere, the points from which the moments are taken.
  std::optional<MercatorPoints> mapped_;
  std::optional<HostSums> mapped_sums_;
  /// Turns the transfers' weights into the arithmetic's.
  double factor_;
  /// For each half of a box: polynomials_on_half, and that transposed.
  std::array<Matrix, 2> upwards_;
  std::array<Matrix, 2> downwards_;
  /// Where each row of leaves starts in the grid, and its polynomials there. On a plane, one matrix
  /// serves all.
  std::vector<std::size_t> first_rows_;
  std::vector<Matrix> at_rows_;
  Matrix at_columns_;
  /// From level 1 up, each box's sums over all the points outside the 3 x 3 boxes around it.
  std::vector<FamilyRows> levels_;
};

}  // namespace

std::unique_ptr<Evaluator> on_lattice(const Task& task, const LatticeDesign& design) {
  const Lattice lattice(task, design.leaf);
  const Position half = lattice.box(0, 0, 0).half;
  const TransferTerms terms = {
      task.model.power,
      -half.y / half.x,
      task.model.smoothing / half.x,
      lattice.levels(),
      design.order,
      design.error,
      design.double_transfers,
      task.metric().is_sphere() ? half_leaf(task, lattice) / Metric::earth_radius : 0};
  // Neither of these keeps every thread busy. The longer comes first, and so falls to the caller:
  // a thread of the pool helps with the other's loops once it is done, where the caller only waits.
  std::optional<Transfers> transfers;
  std::unique_ptr<LatticeTree> tree;
  parallel_for(2, 1, task.engine.threads, [&](std::size_t which, std::size_t) {
    if (which == 0) tree = std::make_unique<LatticeTree>(task, design, lattice);
    if (which == 1) transfers = Transfers::find(terms, task.engine.threads);
  });
  if (!transfers) return nullptr;
  tree->sum_levels(std::move(*transfers));
  return tree;
}

}  // namespace idwgrid::tree
