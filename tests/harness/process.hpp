// Runs other programs, without a shell.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "harness/scratch.hpp"

namespace idwgrid::test {

using Words = std::vector<std::string>;

[[nodiscard]] Words joined(Words first, const Words& second);

struct Setting {
  /// On top of this process's.
  std::map<std::string, std::string> environment;
  /// In bytes; 0 for none.
  std::size_t file_size_limit = 0;
};

struct Outcome {
  /// As a shell gives it: 127 for a program that isn't there, and 128 plus a fatal signal.
  int status = 0;
  std::string out;
  std::string err;
  double seconds = 0;
  /// Resident bytes; never under what this process held at the start.
  std::size_t peak_memory = 0;
};

class Process {
 public:
  explicit Process(Words command, const Setting& setting = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills it if it wasn't waited for.
  ~Process();

  void send(int signal) const;
  Outcome wait();

 private:
  Scratch streams_;
  Stopwatch watch_;
  pid_t id_ = 0;
};

/// The program beside this one if it is there, else its bare name, which is looked up on PATH.
[[nodiscard]] std::string program(const std::string& name);

/// IDWGRID_PROGRAM, or else program("idwgrid").
[[nodiscard]] std::string idwgrid_program();

}  // namespace idwgrid::test
