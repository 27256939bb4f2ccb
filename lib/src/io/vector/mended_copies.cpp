// Workbooks and GPX files, which GDAL reads from a copy in memory that is rid of what it misreads.
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/gdal/paths.hpp"
#include "io/vector/readers.hpp"
#include "io/vector/xml.hpp"

namespace idwgrid::ogr {
namespace {

struct MendedCopy {
  explicit MendedCopy(const char* extension) {
    static std::atomic<unsigned> copies;
    path = message("/vsimem/idwgrid_copy_", ++copies, extension);
  }
  MendedCopy(const MendedCopy&) = delete;
  MendedCopy& operator=(const MendedCopy&) = delete;
  ~MendedCopy() {
    if (dataset != nullptr) GDALClose(dataset);
    VSIUnlink(path.c_str());
  }

  std::string path;
  GDALDatasetH dataset = nullptr;
};

SharedDataset open_copy(const std::shared_ptr<MendedCopy>& copy, const std::string& file) {
  copy->dataset = GDALOpenEx(copy->path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr);
  if (copy->dataset != nullptr) return {copy, copy->dataset};
  throw InputError(prose(FileName{file}, " can't be read by this GDAL\nSave its points as CSV."));
}

/// GDAL knows a date by dd or yy in its format, and a time by hh, wherever those stand.
std::string plain_number_format(const std::string& code) {
  std::string letters;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else {
      letters += c;
    }
  }
  letters = lower_case(letters);
  const bool has_time = letters.find('h') != std::string::npos;
  if (letters.find_first_of("dy") == std::string::npos) return has_time ? "hh:mm:ss" : "General";
  return has_time ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd";
}

/// Returns whether each style of cell shows a date.
std::vector<bool> mend_styles(CPLXMLNode* styles) {
  std::vector<int> date_formats{14, 15, 16, 17, 22};
  for (CPLXMLNode* list : elements(styles, "numFmts")) {
    for (CPLXMLNode* format : elements(list->psChild, "numFmt")) {
      const std::string plain = plain_number_format(CPLGetXMLValue(format, "formatCode", ""));
      CPLSetXMLValue(format, "#formatCode", plain.c_str());
      if (plain[0] == 'y')
        date_formats.push_back(std::atoi(CPLGetXMLValue(format, "numFmtId", "")));
    }
  }
  std::vector<bool> is_date;
  for (CPLXMLNode* list : elements(styles, "cellXfs")) {
    for (CPLXMLNode* style : elements(list->psChild, "xf")) {
      const int format = std::atoi(CPLGetXMLValue(style, "numFmtId", ""));
      is_date.push_back(std::ranges::count(date_formats, format) > 0);
    }
  }
  return is_date;
}

void count_days_from_1900(CPLXMLNode* sheet, const std::vector<bool>& is_date) {
  constexpr double days_to_1904 = 1462;
  for (CPLXMLNode* cell : elements(sheet, "c")) {
    const auto style = static_cast<std::size_t>(std::atoi(CPLGetXMLValue(cell, "s", "")));
    if (style >= is_date.size() || !is_date[style] || !EQUAL(CPLGetXMLValue(cell, "t", "n"), "n"))
      continue;
    for (CPLXMLNode* value : elements(cell->psChild, "v")) {
      const std::string days = own_text(value);
      if (days.empty()) continue;
      CPLSetXMLValue(cell, value->pszValue, spelled(CPLAtof(days.c_str()) + days_to_1904).c_str());
    }
  }
}

/// Moves the elements that hold text to the top of `parent`, and drops those around them.
void lift_leaves(CPLXMLNode* parent) {
  const auto has_elements = [](const CPLXMLNode* node) {
    for (node = node->psChild; node != nullptr; node = node->psNext) {
      if (node->eType == CXT_Element) return true;
    }
    return false;
  };
  for (CPLXMLNode** link = &parent->psChild; *link != nullptr;) {
    CPLXMLNode* node = *link;
    if (node->eType == CXT_Element && !has_elements(node)) {
      link = &node->psNext;
      continue;
    }
    CPLXMLNode* rest = std::exchange(node->psNext, nullptr);
    *link = node->eType == CXT_Element ? std::exchange(node->psChild, nullptr) : nullptr;
    CPLXMLNode** end = link;
    while (*end != nullptr) end = &(*end)->psNext;
    *end = rest;
    CPLDestroyXMLNode(node);
  }
}

}  // namespace

bool is_workbook(const std::string& path, std::string_view head) {
  return head.starts_with("PK\x03\x04") && has_extension(path, {".xlsx", ".xlsm"});
}

SharedDataset open_workbook(const std::string& file) {
  const std::string folder = "/vsizip/{" + input_path(file).path + "}";
  const CPLStringList listed(VSIReadDirRecursive(folder.c_str()));
  if (listed.FindString("xl/workbook.xml") < 0) return nullptr;
  const auto part = [&](const std::string& name) { return all_bytes(folder + '/' + name, file); };
  bool counts_from_1904 = false;
  const CPLXMLTreeCloser book = parse_xml(part("xl/workbook.xml"), file);
  for (CPLXMLNode* properties : elements(book.get(), "workbookPr"))
    counts_from_1904 |= CPLTestBool(CPLGetXMLValue(properties, "date1904", "0"));
  const CPLXMLTreeCloser styles = parse_xml(
      listed.FindString("xl/styles.xml") < 0 ? "<styleSheet/>" : part("xl/styles.xml"), file);
  const std::vector<bool> is_date = mend_styles(styles.get());

  const auto copy = std::make_shared<MendedCopy>(".xlsx");
  std::unique_ptr<void, CPLErr (*)(void*)> zip(CPLCreateZip(copy->path.c_str(), nullptr),
                                               CPLCloseZip);
  const auto add = [&](const std::string& name, std::string_view bytes) {
    CPLStringList stored;
    stored.SetNameValue("COMPRESSED", "NO");
    if (!zip || bytes.size() > INT32_MAX ||
        CPLCreateFileInZip(zip.get(), name.c_str(), stored.List()) != CE_None ||
        CPLWriteFileInZip(zip.get(), bytes.data(), static_cast<int>(bytes.size())) != CE_None ||
        CPLCloseFileInZip(zip.get()) != CE_None)
      throw InputError(prose(FileName{file}, " is too large to read\nSave its table as CSV."));
  };
  // GDAL looks for this type only at the start of the list of parts.
  add("[Content_Types].xml",
      "<Types><Default Extension=\"xml\" ContentType=\"application/"
      "vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml\"/></Types>");
  add("xl/styles.xml", xml_text(styles.get()));
  for (int i = 0; i < listed.size(); ++i) {
    const std::string name = listed[i];
    if (!name.starts_with("xl/") || name == "xl/styles.xml" ||
        !has_extension(name, {".xml", ".rels"}))
      continue;
    if (!counts_from_1904 || !name.starts_with("xl/worksheets/")) {
      add(name, part(name));
      continue;
    }
    const CPLXMLTreeCloser sheet = parse_xml(part(name), file);
    count_days_from_1900(sheet.get(), is_date);
    add(name, xml_text(sheet.get()));
  }
  zip.reset();
  return open_copy(copy, file);
}

bool is_gpx(const std::string& /*path*/, std::string_view head) {
  return head.find("<gpx") != std::string_view::npos;
}

// GDAL gives an extension that holds others, as Garmin's do, as one field of XML that reads as 0.
SharedDataset open_gpx(const std::string& file) {
  const CPLXMLTreeCloser tree = parse_xml(all_bytes(input_path(file).path, file), file);
  for (CPLXMLNode* extensions : elements(tree.get(), "extensions")) lift_leaves(extensions);
  const std::string text = xml_text(tree.get());
  const auto copy = std::make_shared<MendedCopy>(".gpx");
  VSILFILE* stream = VSIFOpenL(copy->path.c_str(), "wb");
  const bool is_written = stream != nullptr && VSIFWriteL(text.data(), text.size(), 1, stream) == 1;
  if (stream != nullptr) VSIFCloseL(stream);
  if (!is_written) throw std::bad_alloc();
  // GDAL otherwise looks for extensions only in the first part of a file.
  const CPLConfigOptionSetter extensions("GPX_USE_EXTENSIONS", "YES", false);
  return open_copy(copy, file);
}

}  // namespace idwgrid::ogr
