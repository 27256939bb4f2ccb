#include "io/read/formats.hpp"

#include <cpl_vsi.h>

#include "io/read/las/cloud.hpp"
#include "io/read/text/table.hpp"
#include "io/read/vector/features.hpp"
#include "io/read/vector/layer.hpp"

namespace idwgrid {

InputFormat format_of_input(const std::string& file) {
  VSIStatBufL status;
  if (file == "-" || VSIStatL(file.c_str(), &status) != 0) return InputFormat::table;
  std::string head;
  if (VSILFILE* stream = VSI_ISREG(status.st_mode) ? VSIFOpenL(file.c_str(), "rb") : nullptr) {
    head.resize(512);
    head.resize(VSIFReadL(head.data(), 1, head.size(), stream));
    VSIFCloseL(stream);
  }
  if (head.starts_with("LASF") && head.find('\0') != std::string::npos) return InputFormat::las;
  return ogr::is_vector_file(file, head) ? InputFormat::vector : InputFormat::table;
}

Input read_input(const std::string& file, InputFormat format, const ReadOptions& options) {
  if (format == InputFormat::las) return las::read_cloud(file, options);
  if (format == InputFormat::vector) return ogr::read_features(file, options);
  Input input;
  input.points = text::read_table(file, options, input.report);
  return input;
}

}  // namespace idwgrid
