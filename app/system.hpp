// What the command needs of the operating system.
#pragma once

#include <array>
#include <csignal>
#include <cstdio>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace idwgrid::app {

#ifdef _WIN32

inline constexpr std::array stopping_signals = {SIGINT, SIGTERM, SIGBREAK};

inline bool errors_go_to_terminal() {
  return _isatty(_fileno(stderr)) != 0;
}

inline void fail_writes_past_size_limit() {}

#else

inline constexpr std::array stopping_signals = {SIGINT, SIGTERM, SIGHUP};

inline bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

/// Such a write would otherwise kill the program.
inline void fail_writes_past_size_limit() {
  std::signal(SIGXFSZ, SIG_IGN);
}

#endif

}  // namespace idwgrid::app
