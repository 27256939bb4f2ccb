#include "io/read/signatures.hpp"

#include <array>
#include <cctype>

namespace idwgrid {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  std::string_view kind;
  std::string_view remedy;
};

constexpr std::string_view export_it =
    "Export its points as CSV or GeoPackage, with the program that made it.";
constexpr std::string_view convert_parquet =
    "Install GDAL's driver, which conda-forge calls libgdal-arrow-parquet. Or save it as CSV in "
    "Python, with pandas.read_parquet(FILE).to_csv('points.csv', index=False).";
constexpr std::string_view unpack_it = "Unpack it, and give the file that has the points.";

constexpr std::array signatures{
    Signature{"%PDF-", "a PDF document",
              "Ask for its table as CSV, or copy that into a spreadsheet."},
    Signature{"PAR1\x15", "a Parquet file, which this GDAL can't read", convert_parquet},
    Signature{"PAR1\0"sv, "a Parquet file, which this GDAL can't read", convert_parquet},
    Signature{"ARROW1\0"sv, "an Arrow file, which this GDAL can't read", export_it},
    Signature{"\x89HDF", "an HDF5 or netCDF file", export_it},
    Signature{"\x93NUMPY", "a NumPy array",
              "Save it as text with numpy.savetxt, or grid it in Python."},
    Signature{"MATLAB 5.0 MAT-file", "a MATLAB file", export_it},
    Signature{"ASTM-E57", "an E57 scan", "Export it as LAS."},
    Signature{"AC10", "a DWG drawing", "Save it as DXF."},
    Signature{"{\\rtf", "an RTF document", "Save its table as plain text."},
    Signature{"II*\0"sv, "a TIFF image", export_it},
    Signature{"MM\0*"sv, "a TIFF image", export_it},
    Signature{"\xD0\xCF\x11\xE0", "an old Office document", "Save its table as CSV."},
    Signature{"PK\x03\x04", "a zip archive or an Office document",
              "End an archive's name in .zip and a workbook's in .xlsx, or save the table as CSV."},
    Signature{"\x1F\x8B", "a gzip file", "Give it by a name that ends in .gz, or unpack it."},
    Signature{"7z\xBC\xAF", "a 7-Zip archive", unpack_it},
    Signature{"Rar!\x1A", "a RAR archive", unpack_it},
    Signature{"BZh91AY&SY", "a bzip2 archive", unpack_it},
    Signature{"\xFD"
              "7zXZ",
              "an xz archive", unpack_it},
    Signature{"\x28\xB5\x2F\xFD", "a Zstandard archive", unpack_it}};

/// Whether a line of `text` is `key` and then a number.
bool has_setting(const std::string& text, std::string_view key) {
  for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    const std::size_t value = text.find_first_not_of(" \t\r\n:=", at + key.size());
    const std::size_t end = text.find_first_not_of("0123456789 \t", value);
    if (end != std::string::npos && end > value && (text[end] == '\r' || text[end] == '\n'))
      return true;
  }
  return false;
}

}  // namespace

std::string_view text_grid_kind(std::string_view head) {
  const std::string text = lower_case(head);
  if (has_setting(text, "ncols") && has_setting(text, "nrows") &&
      (text.find("xll") != std::string::npos || text.find("cellsize") != std::string::npos))
    return "Esri ASCII grid";
  if (has_setting(text, "cols") && has_setting(text, "rows") &&
      text.find("north:") != std::string::npos)
    return "GRASS ASCII grid";
  if (has_setting(text, "#points") && has_setting(text, "#rows")) return "GXF grid";
  if (text.starts_with("dsaa\n") || text.starts_with("dsaa\r")) return "Surfer grid";
  return "";
}

void refuse_kind(const std::string& file, std::string_view kind, const Prose& remedy) {
  throw InputError(
      prose(FileName{file}, " is ", kind, ", and not a table or layer of points\n", remedy));
}

void refuse_document(const std::string& file, std::string_view head) {
  const bool is_binary = head.find('\0') != std::string_view::npos;
  for (const auto& [start, kind, remedy] : signatures) {
    // A point's name may start as a drawing does.
    if (head.starts_with(start) && (is_binary || start != "AC10"))
      refuse_kind(file, kind, prose(remedy));
  }
  // No encoding of text has so many zeros in a row, though they may pad a file's end.
  if (head.find_first_not_of('\0', head.find(std::string(8, '\0'))) != std::string_view::npos) {
    refuse_kind(file, "binary data of no format that this build of idwgrid reads",
                prose(export_it));
  }
}

void refuse_markup(const std::string& file, std::string_view head) {
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  std::string dense = lower_case(head);
  std::erase_if(dense, [](unsigned char c) { return std::isspace(c) != 0; });
  const auto starts = [&](const char* start) { return dense.starts_with(start); };
  // One line of JSON or XML may describe the table under it.
  const std::size_t end = head.find_first_of("\r\n");
  const std::size_t next = head.find_first_not_of(" \t\r\n", end);
  if (next != std::string_view::npos &&
      (std::isalnum(static_cast<unsigned char>(head[next])) != 0 || head[next] == '-'))
    return;
  if (starts("<!doctypehtml") || starts("<html")) {
    refuse_kind(file, "a web page",
                prose("Download the data itself, or save the page's table as CSV."));
  }
  if (starts("<?xml") || (starts("<") && (dense.find("</") != std::string::npos ||
                                          dense.find("/>") != std::string::npos))) {
    refuse_kind(file, "XML", prose(export_it));
  }
  if (starts("{\"") || starts("[{") || starts("[["))
    refuse_kind(file, "JSON", prose(export_it, " Give GeoJSON by its file's name."));
}

}  // namespace idwgrid
