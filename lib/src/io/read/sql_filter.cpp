// GDAL's own reading of a condition.
#include <cpl_string.h>
#include <ogr_feature.h>

#include <cmath>

#include "base/find_columns.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"
#include "io/table/where.hpp"

namespace idwgrid {
namespace {

class SqlFilter : public RowFilter {
 public:
  SqlFilter(const std::string& condition, const std::vector<WhereColumn>& columns,
            const std::string& file) {
    OGRFeatureDefn* definition = OGRFeatureDefn::CreateFeatureDefn();
    definition->SetGeomType(wkbNone);
    std::vector<std::string> names;
    for (const WhereColumn& column : columns) {
      OGRFieldDefn field(column.name.c_str(), column.is_text ? OFTString : OFTReal);
      definition->AddFieldDefn(&field);
      names.push_back(column.name);
    }
    row_.reset(OGRFeature::CreateFeature(definition));

    const auto refuse = [&](const std::string& cause) {
      refuse_columns(
          names, file, prose("where"_option, " can't be used: ", cause),
          prose("Put text in 'single quotes', and a name with spaces in \"double quotes\""));
    };
    const GdalMessages messages;
    const OGRErr error = condition_.Compile(definition, condition.c_str());
    // A comparison of numbers with text that is no number only warns.
    for (const auto* said : {&messages.warnings, &messages.failures}) {
      if (!said->empty()) refuse(said->front().substr(0, said->front().find(". Occurred around")));
    }
    if (error != OGRERR_NONE) refuse("it is no OGR SQL condition");

    const CPLStringList fields(condition_.GetUsedFields());
    for (int i = 0; i < fields.size(); ++i) {
      for (std::size_t column = 0; column < names.size(); ++column) {
        if (EQUAL(names[column].c_str(), fields[i])) used_.push_back(column);
      }
      const std::size_t found = used_.size() - static_cast<std::size_t>(i);
      if (found == 1) continue;
      refuse(message(found == 0 ? "no column is" : "several columns are", " named ", fields[i]));
    }
  }

  [[nodiscard]] const std::vector<std::size_t>& used() const override { return used_; }
  [[nodiscard]] bool is_text(std::size_t column) const override {
    return row_->GetFieldDefnRef(static_cast<int>(column))->GetType() == OFTString;
  }
  void set(std::size_t column, double number) override {
    const auto field = static_cast<int>(column);
    std::isnan(number) ? row_->SetFieldNull(field) : row_->SetField(field, number);
  }
  void set(std::size_t column, std::string_view text) override {
    const auto field = static_cast<int>(column);
    text.empty() ? row_->SetFieldNull(field) : row_->SetField(field, std::string(text).c_str());
  }
  [[nodiscard]] bool holds() override { return condition_.Evaluate(row_.get()) != 0; }

 private:
  /// It owns its definition, which the condition refers to.
  OGRFeatureUniquePtr row_;
  OGRFeatureQuery condition_;
  std::vector<std::size_t> used_;
};

}  // namespace

std::unique_ptr<RowFilter> filter_for(const std::string& condition,
                                      const std::vector<WhereColumn>& columns,
                                      const std::string& file) {
  return std::make_unique<SqlFilter>(condition, columns, file);
}

}  // namespace idwgrid
