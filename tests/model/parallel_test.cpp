#include "base/parallel.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include "catch.hpp"
#include "model/point_summary.hpp"
#include "pipeline/checks/digest.hpp"
#include "support/scenes.hpp"

#ifdef __unix__
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace idwgrid::test {
namespace {

/// Whether two runs of a loop were under way at once, within some seconds.
[[maybe_unused]] bool runs_meet() {
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  parallel_for(2, 1, 2, [&](std::size_t, std::size_t) {
    ++arrived;
    for (int i = 0; i < 20'000 && arrived < 2; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (arrived == 2) ++met;
  });
  return met == 2;
}

TEST_CASE("loops within loops take each index once, on no more threads than were asked for") {
  const unsigned threads = GENERATE(1U, 2U, 0U);
  std::vector<int> visits(3000);
  std::set<std::thread::id> workers;
  std::mutex mutex;
  parallel_for(100, 3, threads, [&](std::size_t first, std::size_t last) {
    parallel_for(30 * (last - first), 1, threads, [&](std::size_t i, std::size_t) {
      ++visits[30 * first + i];
      const std::scoped_lock lock(mutex);
      workers.insert(std::this_thread::get_id());
    });
  });
  CHECK(visits == std::vector(3000, 1));
  CHECK(workers.size() <= thread_count(threads));
}

TEST_CASE("an exception ends a loop, once no thread is in it") {
  std::atomic<int> begun = 0;
  std::atomic<int> inside = 0;
  const auto work = [&](std::size_t i, std::size_t) {
    ++begun;
    if (i == 3) throw std::runtime_error("three");
    ++inside;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    --inside;
  };
  CHECK_THROWS_WITH(parallel_for(100'000, 1, 0, work), "three");
  CHECK(inside == 0);
  CHECK(begun < 100'000);
}

#ifdef __unix__
TEST_CASE("a forked child has threads of its own") {
  if (thread_count(2) < 2) {
    WARN("skipped: there is one processor");
    return;
  }
  REQUIRE(runs_meet());
  const pid_t child = fork();
  if (child == 0) _exit(runs_meet() ? 0 : 1);
  int status = 1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif

TEST_CASE("passes over many points give in runs what they give in pieces") {
  Random random(1);
  PointSet all;
  Digest digest;
  PointSummary summary;
  for (int piece = 0; piece < 3; ++piece) {
    const PointSet some = scattered(random, 100'000, {0, 0, 100, 100});
    append_points(all, some);
    digest.merge(Digest::of(some));
    summary += summaries_of(some)[0];
  }
  CHECK((Digest::of(all, 0).packed() == digest.packed()));
  const std::vector<PointSummary> whole = summaries_of(all, 0);
  CHECK(whole[0].count == 300'000);
  CHECK(whole[0].lowest_at == summary.lowest_at);
  CHECK((fitting_sample(all, whole, 0).x == fitting_sample(all, whole, 1).x));
  CHECK(parallel_find(300'000, 0, [](std::size_t i) { return i % 140'000 == 139'999; }) == 139'999);
  CHECK(parallel_find(300'000, 0, [](std::size_t) { return false; }) == 300'000);
}

}  // namespace
}  // namespace idwgrid::test
