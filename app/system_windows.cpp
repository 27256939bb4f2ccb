#include <fcntl.h>
#include <io.h>
#include <windows.h>
// This needs the one above.
#include <shlwapi.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "system.hpp"

namespace idwgrid::app {
namespace {

namespace fs = std::filesystem;

/// Shows UTF-8 whatever the console's code page is, and leaves that as it is.
class Console : public std::streambuf {
 public:
  explicit Console(HANDLE handle) : handle_(handle) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    const auto size = static_cast<int>(count);
    std::wstring wide(static_cast<std::size_t>(count), L'\0');
    const int length = MultiByteToWideChar(CP_UTF8, 0, text, size, wide.data(), size);
    DWORD written = 0;
    return WriteConsoleW(handle_, wide.data(), length, &written, nullptr) != 0 ? count : 0;
  }

  int_type overflow(int_type letter) override {
    const auto byte = static_cast<char>(letter);
    return letter == traits_type::eof() || xsputn(&byte, 1) == 1 ? 0 : traits_type::eof();
  }

  HANDLE handle_;
};

/// The zip has its own data. QGIS and PostGIS point these variables at theirs, which would not suit
/// its libraries. Its PROJ can't download.
[[maybe_unused]] void use_own_data() {
  std::wstring program(32768, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  const fs::path share = fs::path(program).parent_path().parent_path() / "share";
  _putenv_s("PROJ_DATA", (share / "proj").string().c_str());
  _putenv_s("PROJ_NETWORK", "OFF");
  _putenv_s("GDAL_DATA", (share / "gdal").string().c_str());
  _putenv_s("GDAL_DRIVER_PATH", "disable");
}

bool has_wildcard(const fs::path& name) {
  return name.native().find_first_of(L"*?") != std::wstring::npos;
}

/// As in other systems' shells, only a pattern that starts with a dot matches a name that does.
std::vector<fs::path> matches_of(const fs::path& pattern) {
  if (!has_wildcard(pattern) || !pattern.has_relative_path()) return {pattern};
  const std::wstring last = pattern.filename();
  std::vector<fs::path> found;
  for (const fs::path& folder : matches_of(pattern.parent_path())) {
    std::error_code absent;
    if (last.empty() && fs::is_directory(folder, absent)) found.push_back(folder);
    if (last.empty()) continue;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, absent)) {
      const std::wstring name = entry.path().filename();
      if ((name[0] != L'.' || last[0] == L'.') &&
          PathMatchSpecExW(name.c_str(), last.c_str(), PMSF_DONT_STRIP_SPACES) == S_OK)
        found.push_back(folder / name);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::atomic<void (*)(int)> stop_handler = die_of;

/// Windows calls it on a thread of its own.
BOOL WINAPI on_console_event(DWORD event) {
  stop_handler.load()(SIGINT);
  // When the console closes, Windows ends the program as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void prepare_process() {
  // As text, input would end at the byte 26, and UTF-16 would lose bytes.
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (const auto& [stream, name] :
       {std::pair(&std::cout, STD_OUTPUT_HANDLE), std::pair(&std::cerr, STD_ERROR_HANDLE)}) {
    // The streams keep these until the very end.
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(name), &mode) != 0)
      stream->rdbuf(new Console(GetStdHandle(name)));
  }
#ifdef IDWGRID_HAS_OWN_DATA
  use_own_data();
#endif
}

bool errors_go_to_terminal() {
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(errors, &mode) != 0 &&
         SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void wait_for_end_of_input() {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  char byte = 0;
  DWORD count = 0;
  do {
    // While a read waits on a pipe, a DLL that looks at standard input as it loads waits too.
    while (PeekNamedPipe(input, nullptr, 0, nullptr, &count, nullptr) != 0 && count == 0) Sleep(20);
  } while (ReadFile(input, &byte, 1, &count, nullptr) != 0 && count > 0);
}

std::vector<std::string> expand_wildcards(const std::string& name) {
  std::vector<std::string> names;
  for (const fs::path& match : matches_of(name)) names.push_back(match.string());
  return names.empty() ? std::vector{name} : names;
}

void on_stopping_signals(void (*handler)(int)) {
  if (stop_handler.exchange(handler) == die_of) SetConsoleCtrlHandler(on_console_event, TRUE);
}

void die_of(int /*signal*/) {
  TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

void ask_self_to_stop() {
  stop_handler.load()(SIGTERM);
}

}  // namespace idwgrid::app
