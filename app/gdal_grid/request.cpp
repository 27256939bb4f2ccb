// gdal_grid's command line.
#include <algorithm>
#include <map>

#include "gdal_grid/steps.hpp"
#include "io/table/records.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

using Pair = std::array<double, 2>;

class RequestParser {
 public:
  explicit RequestParser(const std::vector<std::string>& words) : words_(words) {
    request_.writing.type = "Float64";
  }

  std::optional<Request> parse() {
    std::vector<std::string> files;
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      option_ = lower_case(word);
      if (option_ == "--help" || option_ == "-h" || option_ == "--help-all" ||
          option_ == "--long-usage")
        return std::nullopt;
      if (!word.starts_with('-')) {
        files.push_back(word);
      } else if (!take_text() && !take_other()) {
        throw UsageError(message("the option ", word, " is not supported\n",
                                 "\"idwgrid gdal-grid --help\" lists those that are."));
      }
    }
    if (files.size() != 2) {
      std::string given;
      for (const std::string& file : files) given += " \"" + file + '"';
      throw UsageError(message("gdal-grid takes a source and an output, and was given",
                               files.empty() ? " neither" : given));
    }
    request_.source = files[0];
    request_.output = files[1];
    if (!std::filesystem::path(request_.output).has_extension() &&
        request_.writing.format.empty()) {
      request_.writing.format = "GTiff";
    }
    if (resolution_) size_from_resolution();
    check_filters();
    return request_;
  }

 private:
  const std::string& value() {
    if (next_ == words_.size()) throw UsageError(option_ + " lacks a value");
    return words_[next_++];
  }

  double number() { return number_for(option_, value()); }

  Pair ends() {
    const Pair given{number(), number()};
    if (given[0] == given[1]) throw UsageError(option_ + " takes two different numbers");
    return given;
  }

  Bounds box() {
    const Pair one{number(), number()};
    const Pair other{number(), number()};
    return {std::min(one[0], other[0]), std::min(one[1], other[1]), std::max(one[0], other[0]),
            std::max(one[1], other[1])};
  }

  std::pair<std::string, std::string> assignment() {
    const std::string& word = value();
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos) return {word.substr(0, equals), word.substr(equals + 1)};
    return {word, value()};
  }

  /// The options whose value is kept as it is.
  bool take_text() {
    const std::map<std::string_view, std::string*> single{{"-of", &request_.writing.format},
                                                          {"-f", &request_.writing.format},
                                                          {"-ot", &request_.writing.type},
                                                          {"-a_srs", &request_.crs},
                                                          {"-zfield", &request_.z_field},
                                                          {"-where", &request_.where},
                                                          {"-sql", &request_.sql},
                                                          {"-clipsrcsql", &request_.clip.sql},
                                                          {"-clipsrclayer", &request_.clip.layer},
                                                          {"-clipsrcwhere", &request_.clip.where}};
    const std::map<std::string_view, std::vector<std::string>*> repeated{
        {"-l", &request_.layers},
        {"-oo", &request_.open_options},
        {"-if", &request_.input_formats},
        {"-co", &request_.writing.creation_options}};
    if (single.contains(option_)) *single.at(option_) = value();
    if (repeated.contains(option_)) repeated.at(option_)->push_back(value());
    return single.contains(option_) || repeated.contains(option_);
  }

  bool take_other() {
    if (option_ == "-a") {
      request_.algorithm = parse_algorithm(value());
    } else if (option_ == "-txe") {
      request_.x_extent = ends();
      if ((*request_.x_extent)[0] > (*request_.x_extent)[1]) {
        throw UsageError("-txe from east to west is not supported\nSwap its two numbers.");
      }
    } else if (option_ == "-tye") {
      const Pair given = ends();
      request_.y_extent = {std::min(given[0], given[1]), std::max(given[0], given[1])};
    } else if (option_ == "-outsize") {
      request_.size = {count_for(option_, value()), count_for(option_, value())};
      if (request_.size.columns == 0 || request_.size.rows == 0) {
        throw UsageError("-outsize takes at least one column and one row");
      }
      has_size_ = true;
    } else if (option_ == "-tr") {
      resolution_ = {number(), number()};
    } else if (option_ == "-z_increase") {
      request_.z_increase = number();
    } else if (option_ == "-z_multiply") {
      request_.z_multiply = number();
    } else if (option_ == "-spat") {
      request_.spat = box();
    } else if (option_ == "-clipsrc") {
      const bool is_box = next_ < words_.size() && text::is_number(words_[next_]);
      request_.clip.box = is_box ? std::optional(box()) : std::nullopt;
      request_.clip.source = is_box ? "" : value();
    } else if (option_ == "--config") {
      request_.configuration.push_back(assignment());
    } else if (option_ == "--debug") {
      request_.configuration.emplace_back("CPL_DEBUG", value());
    } else if (option_ == "-q" || option_ == "-quiet" || option_ == "--quiet") {
      request_.quiet = true;
    } else {
      return false;
    }
    return true;
  }

  /// The extent stays, and the cells bend to fill it.
  void size_from_resolution() {
    if (has_size_) throw UsageError("-outsize and -tr both give the size\nKeep one of them.");
    if (!request_.x_extent || !request_.y_extent) throw UsageError("-tr needs -txe and -tye");
    const auto cells = [](const Pair& extent, double cell) {
      const double count = (extent[1] - extent[0] + cell / 2) / cell;
      if (cell > 0 && count >= 1 && count <= std::numeric_limits<int>::max()) {
        return static_cast<std::size_t>(count);
      }
      throw UsageError(message("-tr ", cell, " doesn't give from 1 to 2147483647 cells between ",
                               extent[0], " and ", extent[1]));
    };
    request_.size = {cells(*request_.x_extent, (*resolution_)[0]),
                     cells(*request_.y_extent, (*resolution_)[1])};
  }

  void check_filters() {
    if (!request_.where.empty() && !request_.sql.empty() && request_.layers.empty()) {
      throw UsageError("-where doesn't apply to -sql\nPut the condition in the statement.");
    }
    Clip& clip = request_.clip;
    if (lower_case(clip.source) == "spat_extent") {
      if (!request_.spat) throw UsageError("-clipsrc spat_extent needs -spat");
      clip.source.clear();
    }
    if (!clip.sql.empty() && !clip.layer.empty()) {
      throw UsageError("-clipsrcsql and -clipsrclayer both give the layer\nKeep one of them.");
    }
  }

  const std::vector<std::string>& words_;
  std::size_t next_ = 0;
  std::string option_;
  Request request_;
  std::optional<Pair> resolution_;
  bool has_size_ = false;
};

}  // namespace

std::optional<Request> parse_request(const std::vector<std::string>& words) {
  return RequestParser(words).parse();
}

}  // namespace idwgrid::app::gdal_grid
