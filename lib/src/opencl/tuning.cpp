#include "opencl/tuning.hpp"

#include <cstdint>
#include <fstream>
#include <sstream>

#include "base/message.hpp"
#include "idwgrid/errors.hpp"
#include "opencl/cache.hpp"

namespace idwgrid::opencl {
namespace {

/// FNV-1a. std::hash may change with the compiler, and these files must outlast it.
std::string lasting_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return message(std::hex, hash);
}

std::string heading(const DeviceInfo& device) {
  return message("idwgrid tuning 1\ndevice ", device.name, "\ndriver ", device.driver, '\n');
}

std::string file_text(const DeviceInfo& device, const Tuning& tuning) {
  std::string text = heading(device);
  for (const auto& [name, shape] : tuning) {
    text += message(name, ' ', shape.group, ' ', shape.columns, ' ', shape.rows, '\n');
  }
  return message(text, "checksum ", lasting_hash(text), '\n');
}

}  // namespace

std::filesystem::path tuning_file(const DeviceInfo& device) {
  return cache_file("tuning-" + lasting_hash(device.name + '\n' + device.driver) + ".txt");
}

Tuning load_tuning(const DeviceInfo& device) {
  std::string text(4096, '\0');
  std::ifstream file(tuning_file(device), std::ios::binary);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (!text.starts_with(heading(device))) return {};
  std::istringstream lines(text.substr(heading(device).size()));
  Tuning tuning;
  std::string name;
  for (Shape shape; lines >> name >> shape.group >> shape.columns >> shape.rows;)
    tuning[name] = shape;
  return text == file_text(device, tuning) ? tuning : Tuning();
}

void store_tuning(const DeviceInfo& device, const Tuning& tuning) {
  if (replace_file(tuning_file(device), file_text(device, tuning))) return;
  throw OutputError(message("the tuning file ", tuning_file(device),
                            " can't be written\nSet XDG_CACHE_HOME to a folder that can."));
}

}  // namespace idwgrid::opencl
