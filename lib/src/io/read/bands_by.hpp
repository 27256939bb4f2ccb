// Turns rows, each with an entry such as its date, into a band for each entry.
//
// The readers leave the rows as they are, so those are cleaned, checked and kept on disk like any
// others. They are widened last. Where the stations move, nearly all of a wide row is empty, so
// rows on disk stay narrow. Only the batch in hand is wide, and only for a job that must have all
// the bands side by side.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/read/spill.hpp"

namespace idwgrid {

class BandsBy {
 public:
  /// Numbers the entries of all the inputs, whose bands are aligned, in their natural order.
  BandsBy(std::span<Input> inputs, const ReadOptions& options, Spill& spill);

  [[nodiscard]] std::size_t bands() const { return keys_.size() * values_.size(); }
  /// The names of the value columns.
  [[nodiscard]] const std::vector<std::string>& values() const { return values_; }

  /// A location appears once, and again only for a second reading under one entry, or under another
  /// weight. Throws InputError where the result would be too large.
  [[nodiscard]] PointSet widened(const PointSet& rows, std::span<const double> key_of) const;
  /// The same for rows as a Spill keeps them, which it checks and surveys. An extra column stays
  /// the last band, with its mean at each location. `note` is shown all the points, a batch at a
  /// time, with only the bands that a Digest samples.
  [[nodiscard]] PointSource widened(const PointSource& rows,
                                    const std::function<void(const PointSet&)>& note) const;

 private:
  /// Throws InputError where so many points would make too many values.
  void check_size(std::size_t points) const;
  /// With `count` of the bands, evenly spread from the first to the last.
  [[nodiscard]] PointSet widened(const PointSet& rows, std::span<const double> key_of,
                                 std::size_t count) const;
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> rows_of_keys(
      std::span<const double> key_of) const;

  std::vector<std::string> keys_;
  std::vector<std::string> values_;
  bool merges_repeats_;
  unsigned threads_;
};

/// Of the rows that are in memory.
[[nodiscard]] std::size_t count_locations(const std::vector<Input>& inputs);

}  // namespace idwgrid
