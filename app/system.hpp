// What the command needs of the operating system.
#pragma once

#include <string>
#include <vector>

namespace idwgrid::app {

/// Comes before anything else in main().
void prepare_process();

[[nodiscard]] bool errors_go_to_terminal();

/// Reads standard input to its end. It takes no lock that exit() would wait for.
void wait_for_end_of_input();

/// The files that a name such as tiles/*.laz stands for, where shells leave that to the program.
/// Otherwise, and where none matches, the name itself.
[[nodiscard]] std::vector<std::string> expand_wildcards(const std::string& name);

/// From now on, Ctrl-C and its kin only call `handler` with a signal's number.
void on_stopping_signals(void (*handler)(int));

/// Ends the program as the signal does when nothing handles it.
void die_of(int signal);

/// Does what a request from another program to stop would do.
void ask_self_to_stop();

}  // namespace idwgrid::app
