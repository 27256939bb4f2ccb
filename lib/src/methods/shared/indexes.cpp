#include "methods/shared/indexes.hpp"

namespace idwgrid {

std::shared_ptr<const Quadtree> Indexes::tree(const Sources& sources, Kind kind, unsigned threads) {
  // Threads that want the same tree wait for one of them to build it.
  const std::scoped_lock lock(mutex_);
  const Targets::FrameKey frame = sources.targets().frame_key();
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.frame != frame && entry.tree.use_count() == 1;
  });
  for (const Entry& entry : entries_) {
    if (entry.frame == frame && entry.kind == kind && entry.kept == sources.kept())
      return entry.tree;
  }
  auto tree = std::make_shared<Quadtree>(Quadtree::of(
      sources.size(), [&](std::size_t i) { return sources.position(i); }, kind.capacity, threads));
  if (kind.sorted_leaves) tree->sort_leaves(threads);
  entries_.push_back({frame, kind, sources.kept(), tree});
  return tree;
}

void Indexes::drop_unused() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const Entry& entry) { return entry.tree.use_count() == 1; });
}

}  // namespace idwgrid
