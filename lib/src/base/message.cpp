#include "base/message.hpp"

namespace idwgrid {

Prose Prose::of(const Error& error) {
  return error.prose_ ? *error.prose_ : prose(error.what());
}

void Prose::add(const OptionName& option) {
  parts.insert(parts.end(), {option.name, ""});
}

void Prose::add(const Location& where) {
  if (location.file.empty()) location = where;
  parts.back() += where.file + (where.line > 0 ? message(':', where.line) : "") + ": ";
}

void Prose::add(const FileName& name) {
  if (location.file.empty()) location = {name.file};
  parts.back() += name.file;
}

void Prose::add(const Prose& more) {
  if (location.file.empty()) location = more.location;
  parts.back() += more.parts.front();
  parts.insert(parts.end(), more.parts.begin() + 1, more.parts.end());
}

std::string Prose::text(const Wording& wording) const {
  std::string all;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    const std::string usual = part.starts_with("idwgrid ") ? '"' + part + '"' : "--" + part;
    all += i % 2 == 0 ? part : wording ? wording(part) : usual;
  }
  return all;
}

Prose Prose::renamed(const Wording& new_name) const {
  Prose other = *this;
  for (std::size_t i = 1; i < parts.size(); i += 2) other.parts[i] = new_name(parts[i]);
  return other;
}

Error::Error(const Prose& prose)
    : std::runtime_error(prose.text()), prose_(std::make_shared<const Prose>(prose)) {}

std::string Error::option() const {
  const std::string first = prose_ && prose_->parts.size() > 1 ? prose_->parts[1] : "";
  return first.starts_with("idwgrid ") ? "" : first;
}

std::string Error::file() const {
  return prose_ ? prose_->location.file : "";
}

std::size_t Error::line() const {
  return prose_ ? prose_->location.line : 0;
}

std::string Error::worded(const Prose::Wording& wording) const {
  return Prose::of(*this).text(wording);
}

}  // namespace idwgrid
