#include "geometry/quadtree.hpp"

#include <algorithm>

#include "catch.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

/// How many of the rules for a node it breaks.
int faults_of(const Quadtree& tree, const Quadtree::Node& node, std::size_t capacity) {
  Bounds box = no_box;
  for (const auto& entry : tree.entries().subspan(node.first, node.size())) {
    box = joined(box, box_at(entry.position));
  }
  const bool is_tight = box.west == node.box.west && box.east == node.box.east &&
                        box.south == node.box.south && box.north == node.box.north;
  if (!is_tight) return 1;
  if (node.is_leaf()) return node.size() <= capacity || longer_side(box) == 0 ? 0 : 1;
  std::uint32_t next = node.first;
  int faults = 0;
  for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
    faults += faults_of(tree, tree.nodes()[child], capacity);
    faults += std::exchange(next, tree.nodes()[child].last) == tree.nodes()[child].first ? 0 : 1;
  }
  return faults + (next == node.last ? 0 : 1);
}

TEST_CASE("a quadtree holds each point once, in tight boxes, for any number of threads") {
  const std::size_t count = GENERATE(1U, 9U, 3000U, 300000U);
  Random random(count);
  const PointSet points = survey(random, count, utm_grid(100, 100));
  const auto position = [&](std::size_t i) { return Position{points.x[i], points.y[i]}; };
  const Quadtree tree = Quadtree::of(count, position, 8, 0);
  CHECK(faults_of(tree, tree.nodes()[0], 8) == 0);

  CHECK(std::ranges::all_of(tree.entries(), [&](const Quadtree::Entry& entry) {
    return entry.position == position(entry.index);
  }));
  const auto order_of = [](const Quadtree& any) {
    std::vector<std::size_t> order;
    for (const auto& entry : any.entries()) order.push_back(entry.index);
    return order;
  };
  std::vector<std::size_t> order = order_of(tree);
  CHECK((order == order_of(Quadtree::of(count, position, 8, 1))));
  std::ranges::sort(order);
  CHECK((order == each_index(count)));
}

}  // namespace
}  // namespace idwgrid::test
