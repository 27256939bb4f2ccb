#include "harness/process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace idwgrid::test {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Process::Process(Words command, const Setting& setting) : id_(fork()) {
  if (id_ < 0) throw std::runtime_error("can't start " + command.front());
  if (id_ > 0) return;

  dup2(creat((streams_ / "out").c_str(), S_IRUSR | S_IWUSR), STDOUT_FILENO);
  dup2(creat((streams_ / "err").c_str(), S_IRUSR | S_IWUSR), STDERR_FILENO);
  // A shell's background job inherits Ctrl-C as ignored, and nohup's a hang-up.
  for (const int number : {SIGINT, SIGHUP}) std::signal(number, SIG_DFL);
  // A sanitizer's own exit code, 1, would pass for a refusal.
  for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) setenv(name, "exitcode=99", 0);
  for (const auto& [name, value] : setting.environment) setenv(name.c_str(), value.c_str(), 1);
  if (setting.file_size_limit > 0) {
    const rlimit limit{setting.file_size_limit, setting.file_size_limit};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  _exit(127);
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(int signal) const {
  if (id_ > 0) kill(id_, signal);
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  if (wait4(std::exchange(id_, 0), &status, 0, &usage) < 0) throw std::runtime_error("wait failed");
  const double seconds = watch_.seconds();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents(streams_ / "out"), contents(streams_ / "err"), seconds,
          static_cast<std::size_t>(usage.ru_maxrss) * 1024};
}

std::string program(const std::string& name) {
  const auto beside = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  return std::filesystem::exists(beside) ? beside.string() : name;
}

std::string idwgrid_program() {
  const char* chosen = std::getenv("IDWGRID_PROGRAM");
  return chosen == nullptr ? program("idwgrid") : chosen;
}

}  // namespace idwgrid::test
