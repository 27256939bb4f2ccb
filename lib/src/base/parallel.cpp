#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace idwgrid {

unsigned thread_count(unsigned wanted) {
  static const unsigned available = std::max(1U, std::thread::hardware_concurrency());
  return wanted == 0 ? available : std::min(wanted, available);
}

void parallel_for(std::size_t count, std::size_t grain, unsigned threads,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t runs = (count + grain - 1) / grain;
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto take_runs = [&] {
    try {
      for (std::size_t run = next++; run < runs; run = next++) {
        work(run * grain, std::min(count, (run + 1) * grain));
      }
    } catch (...) {
      next = runs;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<std::thread> others;
  const std::size_t team = std::min<std::size_t>(thread_count(threads), runs);
  others.reserve(team);
  try {
    for (std::size_t i = 1; i < team; ++i) others.emplace_back(take_runs);
  } catch (const std::exception&) {
    // The system allows no more threads, and those that started can do all of the work.
  }
  take_runs();
  for (std::thread& other : others) other.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace idwgrid
