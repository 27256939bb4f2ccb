// Takes a block of patches through the vectors. The block gathers candidates once, and each quarter
// of it sifts those of the whole, down to a few vectors of targets that select among the rest.
#define HWY_TARGET_INCLUDE "search/vectors/sweeper_simd.cpp"
#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <utility>

#include "base/parallel.hpp"
#include "search/sweep.hpp"
#include "task/simd_targets.hpp"
// Then, once for each kind of vector:
#include <hwy/foreach_target.h>

#include "search/vectors/fitter.hpp"
#include "search/vectors/sieve.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE {
namespace nearby {

using neighbors::OpenPatch;
using neighbors::Patches;
using neighbors::Target;

template <typename Real>
class Sweeper {
 public:
  Sweeper(const neighbors::Sites& sites, const neighbors::Sweep& wanted, const Patches& patches,
          const Output& output)
      : selector_(sites, wanted.selection),
        fitter_(sites, selector_),
        sites_(sites),
        task_(sites.task()),
        metric_(task_.metric()),
        wanted_(wanted),
        visit_(wanted.make_visit ? wanted.make_visit() : nullptr),
        selection_(wanted.selection),
        patches_(patches),
        output_(output),
        gatherer_(sites, selection_),
        values_(task_.bands() * room) {
    const std::size_t places = sectors().size() > 1 ? selection_.per_sector() : selection_.limit();
    if (places <= task_.sources.size()) places_ = places + (task_.targets.leave_out() ? 1 : 0);
  }

  void sweep(std::span<OpenPatch> block, std::size_t deeper) {
    depth_ = selection_.has_barriers() && places_ > 0 ? deeper * (2 * places_ + 4) : places_;
    most_segments_ = 256 / deeper;
    trial_ = Frame<Real>::is_single && !selection_.has_barriers() ? Trial::ahead : Trial::passed;
    take(block);
  }

 private:
  using V = Vector<Real>;
  /// There is one list for each sector.
  using Lists = std::vector<List<Real>>;
  static constexpr Tag<Real> d{};
  static constexpr std::size_t room = Group<Real>::room;

  [[nodiscard]] const std::vector<neighbors::Sector>& sectors() const { return selector_.sectors; }
  [[nodiscard]] const Frame<Real>& frame() const { return selector_.frame; }

  static Bounds box_of(std::span<const OpenPatch> block) {
    Bounds box = no_box;
    for (const OpenPatch& own : block) box = joined(box, own.box);
    return box;
  }

  [[nodiscard]] std::array<std::span<OpenPatch>, 2> halves_of(std::span<OpenPatch> block) const {
    const Position sides = metric_.sides(box_of(block));
    const std::size_t half = block.size() / 2;
    std::ranges::nth_element(
        block, block.begin() + std::ssize(block) / 2, {},
        [&](const OpenPatch& own) { return sides.x > sides.y ? own.box.west : own.box.south; });
    return {block.first(half), block.subspan(half)};
  }

  void take(std::span<OpenPatch> block) {
    output_.throw_if_cancelled();
    const Bounds box = box_of(block);
    std::size_t targets = 0;
    for (const OpenPatch& own : block)
      targets += static_cast<std::size_t>(std::popcount(own.slots));
    if (targets == 0 || trial_ == Trial::failed) return;
    if (wanted_.squared_gap < HUGE_VAL &&
        !neighbors::may_have_point_near(sites_, box, wanted_.squared_gap)) {
      for (OpenPatch& own : block) blank(own.patch, std::exchange(own.slots, 0));
    } else if (gather(box, targets)) {
      descend(block, 0);
    } else if (block.size() > 1) {
      for (const std::span<OpenPatch> half : halves_of(block)) take(half);
    }
  }

  /// Fills the table and the first lists. False where the targets have too few points in common.
  bool gather(const Bounds& box, std::size_t targets) {
    if (metric_.is_sphere() && longer_side(box) >= 90) return false;
    const Position sides = metric_.sides(box);
    const bool is_shared = depth_ == 0 && squared_distance({}, sides) <= selection_.squared_reach();
    // Each candidate takes a few vectors of memory.
    const std::size_t most = task_.memory / thread_count(task_.engine.threads) / 512;
    const std::size_t longest = std::min(
        {most, std::size_t{1} << 20U,
         is_shared ? most
                   : std::min<std::size_t>(160 * targets, 8192) + 16 * depth_ * sectors().size()});
    gathered_.clear();
    choices_.ends.clear();
    for (const neighbors::Sector& sector : sectors()) {
      if (!gatherer_.gather(box, targets, sector, depth_, longest, most, gathered_)) return false;
      choices_.ends.push_back(gathered_.size());
    }
    set_frame(box);

    // Off a lattice, single precision can't tell a tie, so it needs no order.
    const bool ties = Frame<Real>::is_single && places_ > 0 && is_on_lattice();
    if (ties) selector_.frame.tie_on_lattice(task_.targets.grid()->cell().width / 2);
    choices_.is_ordered = ties || (!Frame<Real>::is_single && places_ > 0 && repays_sorting());
    const Position centre = centre_of(box);
    const auto seen = [&](std::uint32_t site) {
      return metric_.short_way(centre, sites_.at(site));
    };
    is_one_turn_ = !metric_.is_sphere() || std::ranges::all_of(gathered_, [&](std::uint32_t site) {
      return std::abs(seen(site).x - centre.x) + neighbors::half_sides(box).x < 179.9;
    });
    choices_.is_ordered &= is_one_turn_;
    choices_.has_repeats = false;
    Candidate<Real>* table = room_in(table_, gathered_.size());
    std::size_t next = 0;
    for (std::size_t sector = 0; sector < sectors().size(); ++sector) {
      List<Real>& list = lists_at(0)[sector];
      list.size = choices_.ends[sector] - next;
      list.reserve(list.size);
      for (std::size_t i = 0; i < list.size; ++i, ++next) {
        const std::uint32_t site = gathered_[next];
        const LocationSums::Total means = sites_.means(site, 0, no_point);
        table[next] = {frame().split(sites_.spot(site)), static_cast<Real>(sites_.count(site)),
                       static_cast<Real>(means.weight), static_cast<Real>(means.mean), site};
        choices_.has_repeats |= sites_.count(site) > 1;
        for (std::size_t axis = 0; axis < 3; ++axis) list.axes[axis][i] = table[next].at.high[axis];
        list.indices[i] = static_cast<std::uint32_t>(next);
      }
    }
    sift(box, 0, depth_, targets <= room);
    std::swap(lists_at(0), lists_at(1));
    for (List<Real>& list : lists_at(0)) {
      if (!choices_.is_ordered) break;
      order_.clear();
      for (const std::size_t index : std::span(list.indices).first(list.size))
        order_.emplace_back(seen(table[index].site), static_cast<std::uint32_t>(index));
      std::sort(order_.begin(), order_.end());
      for (std::size_t i = 0; i < list.size; ++i) {
        list.indices[i] = order_[i].second;
        for (std::size_t axis = 0; axis < 3; ++axis)
          list.axes[axis][i] = table[order_[i].second].at.high[axis];
      }
    }
    return true;
  }

  /// Without an order, a target with a tie is left to a query. A grid's short lists are quickly
  /// sorted. Others repay it where many sites share their x, as on a lattice.
  [[nodiscard]] bool repays_sorting() const {
    if (task_.targets.grid() && gathered_.size() <= 8192) return true;
    std::size_t shared = 0;
    for (std::size_t i = 1; i < gathered_.size(); ++i)
      shared += sites_.at(gathered_[i]).x == sites_.at(gathered_[i - 1]).x ? 1 : 0;
    return 8 * shared > gathered_.size();
  }

  /// Whether ties matter, and the gathered sites all lie on multiples of half a square cell.
  [[nodiscard]] bool is_on_lattice() const {
    const auto& grid = task_.targets.grid();
    if (!grid || !metric_.is_planar() || task_.model.fit == Fit::plane) return false;
    const double step = grid->cell().width / 2;
    const double slack = selection_.tie_at(0) / 4;
    const auto is_on = [&](double at) { return std::abs(std::remainder(at, step)) <= slack; };
    return grid->cell().height == 2 * step && slack < 1e-7 * step &&
           std::ranges::all_of(gathered_, [&](std::uint32_t site) {
             return is_on(sites_.at(site).x) && is_on(sites_.at(site).y);
           });
  }

  void set_frame(const Bounds& box) {
    const Spot centre = neighbors::spot_of(centre_of(box), metric_);
    const double spread =
        metric_.is_sphere()
            ? std::sqrt(metric_.squared_span(box_at(centre_of(box)), box)) / Metric::earth_radius
            : longer_side(box) / 2;
    Bounds around = box;
    for (const std::uint32_t site : gathered_) around = joined(around, box_at(sites_.at(site)));
    selector_.set_frame({metric_, selection_, centre, spread, longer_side(around)});
    fitter_.take_frame();
    reach_ = frame().either_side(selection_.squared_reach())[1];
    gap_ = frame().either_side(wanted_.squared_gap);
  }

  Lists& lists_at(std::size_t level) {
    while (levels_.size() <= level) levels_.emplace_back(sectors().size());
    return levels_[level];
  }

  /// Fills the next level's lists.
  void sift(const Bounds& box, std::size_t level, std::size_t depth, bool is_final) {
    const Outline<Real> outline(frame(), metric_, box);
    for (std::size_t sector = 0; sector < sectors().size(); ++sector) {
      sieve_.sift(frame(), outline, sectors()[sector], depth, reach_, is_final,
                  lists_at(level)[sector], lists_at(level + 1)[sector]);
    }
  }

  /// The level's lists are those of the block's box.
  void descend(std::span<OpenPatch> block, std::size_t level) {
    if (block.size() == 1) return settle_patch(block[0], level);
    const auto enter = [&](std::span<OpenPatch> part) {
      if (trial_ == Trial::failed || (part.size() == 1 && part[0].slots == 0)) return;
      sift(box_of(part), level, depth_, part.size() == 1 && task_.targets.grid());
      descend(part, level + 1);
    };
    for (const std::span<OpenPatch> half : halves_of(block)) {
      if (half.size() == 1) {
        enter(half);
      } else {
        for (const std::span<OpenPatch> quarter : halves_of(half)) enter(quarter);
      }
    }
  }

  void settle_patch(OpenPatch& open, std::size_t level) {
    if (open.slots == 0) return;
    patch_ = open.patch;
    fill_group(open.slots);
    settled_ = 0;
    blank_ = 0;
    settle_part(0, group_.size, open.box, level, depth_);

    const auto slots_of = [&](std::uint64_t members) {
      std::uint64_t slots = 0;
      for (; members != 0; members &= members - 1)
        slots |= std::uint64_t{1} << group_.slots[std::countr_zero(members)];
      return slots;
    };
    const std::uint64_t settled =
        open.slots & ~slots_of(~settled_ & Patches::every_slot >> (room - group_.size));
    std::array<Real, room> by_slot{};
    for (std::size_t band = 0; wanted_.values && band < task_.bands(); ++band) {
      for (std::size_t i = 0; i < group_.size; ++i)
        by_slot[group_.slots[i]] = values_[band * room + i];
      patches_.for_each_run(
          patch_, settled,
          [&](std::size_t slot, std::size_t column, std::size_t row, std::size_t length) {
            output_.store(band, column, row, std::span<const Real>(&by_slot[slot], length));
          });
    }
    store_as_is(wanted_.counts, settled, counts_);
    store_as_is(wanted_.distances, settled, distances_);
    // Blank values were stored with the others.
    if (blank_ != 0 && (!wanted_.values || wanted_.blanked.size() > task_.bands()))
      blank(patch_, slots_of(blank_));
    open.slots &= ~settled;
    if (trial_ == Trial::ahead)
      trial_ = 4 * std::popcount(open.slots) < static_cast<int>(group_.size) ? Trial::passed
                                                                             : Trial::failed;
  }

  /// `figures` has one for each member of the group.
  template <typename Figure>
  void store_as_is(const std::vector<std::size_t>& indices, std::uint64_t slots,
                   const std::array<Figure, room>& figures) const {
    for (const std::size_t index : indices) {
      std::array<double, room> by_slot;
      for (std::size_t i = 0; i < group_.size; ++i) by_slot[group_.slots[i]] = figures[i];
      patches_.for_each_run(
          patch_, slots,
          [&](std::size_t slot, std::size_t column, std::size_t row, std::size_t length) {
            output_.store_as_is(index, column, row, std::span(by_slot).subspan(slot, length));
          });
    }
  }

  void blank(std::size_t patch, std::uint64_t slots) const {
    patches_.for_each_run(
        patch, slots, [&](std::size_t, std::size_t column, std::size_t row, std::size_t length) {
          for (const std::size_t index : wanted_.blanked)
            output_.fill(index, {column, row, length, 1}, std::nan(""));
        });
  }

  void fill_group(std::uint64_t slots) {
    const Frame<Real> own = frame();
    group_.size = patches_.list_together(patch_, slots, group_.slots, group_.positions);
    const std::size_t padded = round_up(group_.size, lanes<Real>);
    for (std::size_t i = group_.size; i < padded; ++i) {
      group_.slots[i] = group_.slots[i - 1];
      group_.positions[i] = group_.positions[i - 1];
    }
    const auto put = [&](std::size_t i, std::size_t axis, double coordinate) {
      const double offset = (coordinate - own.origin[axis]) * own.scale;
      group_.high[axis][i] = static_cast<Real>(offset);
      group_.low[axis][i] = static_cast<Real>(offset - group_.high[axis][i]);
    };
    if (!metric_.is_sphere()) {
      for (std::size_t i = 0; i < padded; ++i) {
        put(i, 0, group_.positions[i].x);
        put(i, 1, group_.positions[i].y);
      }
    } else {
      // Cells share their meridians and parallels.
      std::array<neighbors::Angle, Patches::side> longitudes;
      std::array<neighbors::Angle, Patches::side> latitudes;
      for (std::size_t i = 0; i < padded; ++i) {
        const Position at = group_.positions[i];
        const Spot spot =
            spot_of(longitudes[group_.slots[i] % Patches::side].set(at.x),
                    latitudes[group_.slots[i] / Patches::side].set(metric_.north() + at.y));
        for (std::size_t axis = 0; axis < 3; ++axis) put(i, axis, spot[axis]);
      }
    }
    for (std::size_t i = 0; task_.targets.leave_out() && i < padded; ++i)
      group_.left_out[i] = sites_.left_out(patches_.target(patch_, group_.slots[i]).column);
  }

  /// Settles the group's members from `first` to `last`. The level's lists are for their box.
  void settle_part(std::size_t first, std::size_t last, const Bounds& box, std::size_t level,
                   std::size_t depth) {
    std::size_t length = 0;
    for (const List<Real>& list : lists_at(level)) length += list.size;
    bool is_few = true;
    selector_.shadows.clear();
    if (selection_.has_barriers() && (depth > places_ || places_ == 0)) {
      is_few = find_segments(box, level);
      if (is_few && selector_.shadows.empty() && depth > places_) {
        sift(box, level, places_, true);
        return settle_part(first, last, box, level + 1, places_);
      }
    }
    // Sifting for a part pays where it may leave out more candidates than it costs.
    const std::size_t vectors = divide_up(last - first, lanes<Real>);
    const std::size_t spare = length - std::min(length, depth * sectors().size());
    const bool narrows = depth > 0 || selection_.ellipse();
    const std::size_t sifting = 300 * sectors().size() + (lanes<Real> > 8 ? 1 : 4) * length;
    if (vectors > 1 && narrows && spare * vectors > sifting) {
      const std::size_t step = std::bit_ceil(divide_up(vectors, 4)) * lanes<Real>;
      for (std::size_t start = first; start < last; start += step) {
        const std::size_t end = std::min(start + step, last);
        Bounds part = no_box;
        for (std::size_t i = start; i < end; ++i) part = joined(part, box_at(group_.positions[i]));
        sift(part, level, depth, end - start > 2 * lanes<Real>);
        settle_part(start, end, part, level + 1, depth);
      }
      return;
    }
    if (!is_few) return;
    list_choices(level, depth);
    for (std::size_t start = first; start < last; start += lanes<Real>) settle_vector(start);
  }

  /// Finds the barriers that may hide a candidate from the box. False where they are too many to
  /// try each against every candidate.
  bool find_segments(const Bounds& box, std::size_t level) {
    if (!is_one_turn_) return false;
    for (const List<Real>& list : lists_at(level)) {
      for (const std::size_t index : std::span(list.indices).first(list.size)) {
        selector_.shadows.add_candidate(
            metric_.short_way(centre_of(box), sites_.at(table_[index].site)));
      }
    }
    return selector_.shadows.find(*sites_.barriers(), box, most_segments_);
  }

  void list_choices(std::size_t level, std::size_t depth) {
    choices_.depth = depth;
    choices_.candidates.clear();
    choices_.ends.clear();
    for (const List<Real>& list : lists_at(level)) {
      for (const std::size_t index : std::span(list.indices).first(list.size))
        choices_.candidates.push_back(table_[index]);
      choices_.ends.push_back(choices_.candidates.size());
    }
  }

  void settle_vector(std::size_t first) {
    output_.throw_if_cancelled();
    selector_.measure(choices_, group_, first);
    const auto is_blank = selector_.nearest > hn::Set(d, gap_[1]);
    auto unsure = hn::AndNot(is_blank, selector_.nearest > hn::Set(d, gap_[0]));
    const bool selects =
        wanted_.values || visit_ || !wanted_.counts.empty() || !wanted_.distances.empty();
    if (selects && !hn::AllTrue(d, is_blank)) {
      // A plane's weights reach 0 at the last place, so ties for it don't matter.
      selector_.select(!wanted_.values || task_.model.fit != Fit::plane);
      if (wanted_.values) fitter_.fit(&values_[first], room);
      store(selector_.count, &counts_[first]);
      if (!wanted_.distances.empty()) store_distances(first);
      // Off the sphere, doubles measure as a query does.
      if (visit_ && metric_.is_sphere()) fitter_.require_digits(5e-10, 0, hn::FirstN(d, 0));
    }
    for (std::size_t band = 0; wanted_.values && band < task_.bands(); ++band) {
      Real* own = &values_[band * room + first];
      store(hn::IfThenElse(is_blank, all<Real>(std::nan("")), load(own)), own);
    }
    unsure = hn::Or(unsure, selector_.doubt);
    const std::size_t count = std::min(lanes<Real>, group_.size - first);
    const std::uint64_t own = (std::uint64_t{1} << count) - 1;
    const std::uint64_t sure = own & ~bits_of<Real>(unsure);
    const std::uint64_t blanks = sure & bits_of<Real>(is_blank);
    settled_ |= sure << first;
    blank_ |= blanks << first;
    if (visit_) visit(first, count, sure & ~blanks);
  }

  /// Statistics are exact, so the few that may be the nearest are measured again.
  void store_distances(std::size_t first) {
    const auto is_taken = [&](std::size_t i) HWY_ATTR { return selector_.taken(i) > hn::Zero(d); };
    // The nearest of all may have lost a tie.
    V least = all<Real>(HUGE_VAL);
    for (std::size_t i = 0; i < selector_.size; ++i)
      least = hn::IfThenElse(is_taken(i), hn::Min(least, selector_.square(i)), least);
    const V bound = selector_.past_ties(least);
    const std::span found = std::span(distances_).subspan(first, lanes<Real>);
    std::ranges::fill(found, HUGE_VAL);
    for (std::size_t i = 0; i < selector_.size; ++i) {
      auto bits = bits_of<Real>(hn::And(is_taken(i), selector_.square(i) <= bound));
      for (; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
        found[lane] = std::min(found[lane], metric_.squared(group_.positions[first + lane],
                                                            sites_.at(selector_.chosen(i).site)));
      }
    }
    for (double& own : found) own = own < HUGE_VAL ? std::sqrt(own) : std::nan("");
  }

  void visit(std::size_t first, std::size_t count, std::uint64_t wanted_lanes) {
    if (wanted_lanes == 0) return;
    for (auto& own : shown_) own.clear();
    const V unit = all<Real>(1 / std::pow(frame().per_length, 2));
    for (std::size_t i = 0; i < selector_.size; ++i) {
      std::array<Real, lanes<Real>> squares;
      std::array<Real, lanes<Real>> taken;
      store(fitter_.along_ground(selector_.square(i)) * unit, squares.data());
      store(selector_.taken(i), taken.data());
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (taken[lane] == 0) continue;
        shown_[lane].push_back(
            {squares[lane], selector_.chosen(i).site, static_cast<std::uint32_t>(taken[lane])});
      }
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      if ((wanted_lanes >> lane) % 2 == 1) {
        Target target = patches_.target(patch_, group_.slots[first + lane]);
        target.left_out = sites_.left_out(target.column);
        visit_(target, shown_[lane]);
      }
    }
  }

  Selector<Real> selector_;
  Fitter<Real> fitter_;
  const neighbors::Sites& sites_;
  const Task& task_;
  Metric metric_;
  const neighbors::Sweep& wanted_;
  neighbors::Visit visit_;
  const Selection& selection_;
  const Patches& patches_;
  const Output& output_;
  neighbors::Gatherer gatherer_;
  Sieve<Real> sieve_;
  /// How many of the nearest sites a sector's list needs, without barriers and with them; 0 for
  /// all.
  std::size_t places_ = 0;
  std::size_t depth_ = 0;
  /// Past this many near a patch, a query's index of them is quicker.
  std::size_t most_segments_ = 0;

  // Of the block in hand.
  /// Single precision gives up where its first patch is full of ties, since the others will be.
  enum class Trial { ahead, passed, failed } trial_ = Trial::passed;
  std::vector<std::uint32_t> gathered_;
  std::vector<Candidate<Real>> table_;
  std::vector<std::pair<Position, std::uint32_t>> order_;
  std::deque<Lists> levels_;
  /// All of its targets go the same way round the sphere to each candidate.
  bool is_one_turn_ = true;
  Real reach_ = 0;
  std::array<Real, 2> gap_{};

  // Of the patch in hand.
  std::size_t patch_ = 0;
  Group<Real> group_{};
  Choices<Real> choices_;
  /// A bit for each member of the group.
  std::uint64_t settled_ = 0;
  std::uint64_t blank_ = 0;
  Aligned<Real> values_;
  std::array<Real, room> counts_{};
  std::array<double, room> distances_{};
  std::array<std::vector<neighbors::Neighbor>, lanes<Real>> shown_;
};

template <typename Real>
neighbors::SweepBlock sweeper_in(const neighbors::Sites& sites, const neighbors::Sweep& wanted,
                                 const Patches& patches, const Output& output) {
  const auto sweeper = std::make_shared<Sweeper<Real>>(sites, wanted, patches, output);
  return
      [sweeper](std::span<OpenPatch> block, std::size_t deeper) { sweeper->sweep(block, deeper); };
}

}  // namespace nearby

neighbors::SweepBlock make_sweeper(const neighbors::Sites& sites, const neighbors::Sweep& wanted,
                                   const neighbors::Patches& patches, const Output& output,
                                   bool double_precision) {
  return double_precision ? nearby::sweeper_in<double>(sites, wanted, patches, output)
                          : nearby::sweeper_in<float>(sites, wanted, patches, output);
}

}  // namespace idwgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace idwgrid {

HWY_EXPORT(make_sweeper);

neighbors::SweepBlock neighbors::block_sweeper(const Sites& sites, const Sweep& wanted,
                                               const Patches& patches, const Output& output,
                                               bool double_precision) {
  return HWY_DYNAMIC_DISPATCH(make_sweeper)(sites, wanted, patches, output, double_precision);
}

}  // namespace idwgrid
#endif
