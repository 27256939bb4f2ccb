// The library never prints and never exits: every failure is one of these exceptions. A message
// names the cause on its first line and, where there is one, the way out on the next.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace idwgrid {

namespace detail {
struct Prose;
}  // namespace detail

/// The base of everything that the library throws. what() words options as the command does.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  explicit Error(const detail::Prose& prose);

  /// The first option that the message names, such as "to-crs"; empty where it names none.
  [[nodiscard]] std::string option() const;
  /// Where the fault is. Empty, and 0, where it is in no one file or line.
  [[nodiscard]] std::string file() const;
  [[nodiscard]] std::size_t line() const;

  /// The message, with each option worded by the caller. Users' text in it stays as it is.
  /// A command that the message points to is worded too, and comes as "idwgrid devices".
  [[nodiscard]] std::string worded(
      const std::function<std::string(const std::string& option)>& wording) const;

 private:
  friend struct detail::Prose;
  std::shared_ptr<const detail::Prose> prose_;
};

/// An option or argument that can never be right, such as a cell size of 0.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Points that can't be read or used.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A raster that can't be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// An OpenCL device that is absent, fails, or can't keep the tolerance.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The progress callback returned false.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace idwgrid
