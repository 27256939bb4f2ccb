// The library never prints and never exits: every failure is one of these exceptions. A message
// names the cause on its first line and, where there is one, the way out on the next.
#pragma once

#include <stdexcept>

namespace idwgrid {

/// The base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
