#include "methods/shared/packing.hpp"

#include "base/parallel.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t packing_grain = 1U << 14U;

}  // namespace

template <typename Real>
void PointList::pack_positions(const Packer<Real>& packer, std::size_t first,
                               std::span<PackedPosition<Real>> positions) const {
  parallel_for(positions.size(), packing_grain, task_->engine.threads,
               [&](std::size_t from, std::size_t to) {
                 for (std::size_t i = from; i < to; ++i) {
                   const auto [at, offset] = position(first + i);
                   positions[i] = packer.pack(at, offset);
                 }
               });
}

template <typename Real>
void PointList::pack_channels(std::size_t first, std::span<Real> packed,
                              std::size_t padding) const {
  const std::size_t count = task_->channels() + padding;
  parallel_for(packed.size() / count, packing_grain, task_->engine.threads,
               [&](std::size_t from, std::size_t to) {
                 std::array<double, Sources::max_bands + 1> own{};
                 for (std::size_t i = from; i < to; ++i) {
                   channels(first + i, own.data());
                   for (std::size_t c = 0; c < count; ++c) {
                     packed[i * count + c] = static_cast<Real>(own[c]);
                   }
                 }
               });
}

template void PointList::pack_positions(const Packer<float>&, std::size_t,
                                        std::span<PackedPosition<float>>) const;
template void PointList::pack_positions(const Packer<double>&, std::size_t,
                                        std::span<PackedPosition<double>>) const;
template void PointList::pack_channels(std::size_t, std::span<float>, std::size_t) const;
template void PointList::pack_channels(std::size_t, std::span<double>, std::size_t) const;

}  // namespace idwgrid
