#include "io/read/where.hpp"

#include <cpl_string.h>
#include <ogr_feature.h>

#include <cmath>

#include "base/find_columns.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"
#include "model/checks.hpp"

namespace idwgrid {

struct Where::Query {
  /// Owns its definition, which `condition` refers to.
  OGRFeatureUniquePtr row;
  OGRFeatureQuery condition;
};

Where::Where(const std::string& condition, const std::vector<WhereColumn>& columns,
             const std::string& file)
    : query_(std::make_unique<Query>()) {
  OGRFeatureDefn* definition = OGRFeatureDefn::CreateFeatureDefn();
  definition->SetGeomType(wkbNone);
  std::vector<std::string> names;
  for (const WhereColumn& column : columns) {
    OGRFieldDefn field(column.name.c_str(), column.is_text ? OFTString : OFTReal);
    definition->AddFieldDefn(&field);
    names.push_back(column.name);
  }
  query_->row.reset(OGRFeature::CreateFeature(definition));

  const auto refuse = [&](const std::string& cause) {
    refuse_columns(
        names, file, prose("where"_option, " can't be used: ", cause),
        prose("Put text in 'single quotes', and a name with spaces in \"double quotes\""));
  };
  const GdalMessages messages;
  const OGRErr error = query_->condition.Compile(definition, condition.c_str());
  // A comparison of numbers with text that is no number only warns.
  for (const auto* said : {&messages.warnings, &messages.failures}) {
    if (!said->empty()) refuse(said->front().substr(0, said->front().find(". Occurred around")));
  }
  if (error != OGRERR_NONE) refuse("it is no OGR SQL condition");

  const CPLStringList fields(query_->condition.GetUsedFields());
  for (int i = 0; i < fields.size(); ++i) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (EQUAL(names[column].c_str(), fields[i])) used_.push_back(column);
    }
    const std::size_t found = used_.size() - static_cast<std::size_t>(i);
    if (found == 1) continue;
    refuse(message(found == 0 ? "no column is" : "several columns are", " named ", fields[i]));
  }
}

Where::Where(Where&&) noexcept = default;
Where& Where::operator=(Where&&) noexcept = default;
Where::~Where() = default;

void Where::set(std::size_t column, double number) {
  if (std::isnan(number)) {
    query_->row->SetFieldNull(static_cast<int>(column));
  } else {
    query_->row->SetField(static_cast<int>(column), number);
  }
}

void Where::set(std::size_t column, std::string_view text) {
  if (text.empty()) {
    query_->row->SetFieldNull(static_cast<int>(column));
  } else {
    query_->row->SetField(static_cast<int>(column), std::string(text).c_str());
  }
}

bool Where::holds() {
  return query_->condition.Evaluate(query_->row.get()) != 0;
}

}  // namespace idwgrid
