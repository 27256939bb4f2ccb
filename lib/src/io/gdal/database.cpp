#include "io/gdal/database.hpp"

#include <cpl_minixml.h>
#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/gdal/dataset.hpp"

namespace idwgrid {
namespace {

std::string sql_quoted(const std::string& text, char quote) {
  std::string inner;
  for (const char c : text) inner.append(c == quote ? 2 : 1, c);
  return quote + inner + quote;
}

/// GDAL adds a raster to a GeoPackage in many transactions of its own, and a failure between them
/// would leave a part of it there. So the rows of a finished raster are copied by SQL instead.
class LayerCopy {
 public:
  LayerCopy(const std::filesystem::path& from, const std::filesystem::path& to, std::string layer)
      : name_(to.string()), layer_(std::move(layer)) {
    const std::array<const char*, 3> drivers{"GPKG", "SQLite", nullptr};
    checked([&] {
      source_.reset(GDALDataset::Open(from.string().c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR,
                                      drivers.data()));
      target_.reset(
          GDALDataset::Open(name_.c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE, drivers.data()));
      return source_ && target_;
    });
    if (is_raster()) run("ATTACH DATABASE " + sql_text(from.string()) + " AS staged");
  }

  [[nodiscard]] bool is_raster() const { return source_->GetRasterCount() > 0; }

  void copy(bool replaces) {
    checked([&] { return target_->StartTransaction() == OGRERR_NONE; });
    try {
      if (replaces) drop(layer_);
      is_raster() ? copy_raster() : copy_features();
      checked([&] { return target_->CommitTransaction() == OGRERR_NONE; });
    } catch (...) {
      target_->RollbackTransaction();
      throw;
    }
  }

  std::vector<std::string> run(const std::string& statement) {
    std::vector<std::string> rows;
    checked([&] {
      rows = selected(*target_, statement);
      return true;
    });
    return rows;
  }

 private:
  template <typename Call>
  void checked(Call call) {
    std::vector<std::string> unheard;
    checked_write(name_, unheard, call);
  }

  /// GDAL also removes the rows that describe the layer. It leaves the styles that QGIS has stored.
  void drop(const std::string& layer) {
    for (int i = 0; i < target_->GetLayerCount(); ++i) {
      if (EQUAL(target_->GetLayer(i)->GetName(), layer.c_str()))
        return checked([&] { return target_->DeleteLayer(i) == OGRERR_NONE; });
    }
    run("DELLAYER:" + layer);
  }

  void copy_features() {
    checked([&] {
      OGRLayer* layer = source_->GetLayer(0);
      if (layer == nullptr) return false;
      CPLStringList options;
      options.SetNameValue("FID", layer->GetFIDColumn());
      options.SetNameValue("GEOMETRY_NAME", layer->GetGeometryColumn());
      // GDAL's CopyLayer would begin a second transaction, which SQLite's driver refuses.
      OGRLayer* copy = target_->CreateLayer(layer_.c_str(), layer->GetSpatialRef(),
                                            layer->GetGeomType(), options.List());
      if (copy == nullptr) return false;
      OGRFeatureDefn& fields = *layer->GetLayerDefn();
      for (int i = 0; i < fields.GetFieldCount(); ++i) {
        if (copy->CreateField(fields.GetFieldDefn(i)) != OGRERR_NONE) return false;
      }
      for (const auto& row : *layer) {
        OGRFeature feature(copy->GetLayerDefn());
        if (feature.SetFrom(row.get()) != OGRERR_NONE) return false;
        feature.SetFID(row->GetFID());
        if (copy->CreateFeature(&feature) != OGRERR_NONE) return false;
      }
      return copy->SyncToDisk() == OGRERR_NONE;
    });
  }

  /// The number under which the target lists a CRS. GDAL finds or adds it for a passing layer.
  std::string id_of(OGRSpatialReference* system) {
    const std::string passing = "idwgrid_passing_layer";
    checked([&] {
      OGRLayer* layer = target_->CreateLayer(passing.c_str(), system, wkbPoint);
      return layer != nullptr && layer->SyncToDisk() == OGRERR_NONE;
    });
    std::string id =
        run("SELECT srs_id FROM main.gpkg_contents WHERE table_name = " + sql_text(passing)).at(0);
    drop(passing);
    return id;
  }

  /// Copies the rows of one of the format's own tables, in the columns that both files have. The
  /// column `changed` gets `value`, and the target numbers the rows where that is NULL.
  void copy_rows(const std::string& table, const std::string& changed, const std::string& value,
                 const std::string& condition = "1") {
    std::string columns;
    std::string values;
    const std::string of_table = "SELECT name FROM pragma_table_info(" + sql_text(table);
    for (const std::string& column :
         run(of_table + ", 'staged') WHERE name IN (" + of_table + ", 'main'))")) {
      columns += ',' + sql_quoted(column, '"');
      values += ',' + (column == changed ? value : sql_quoted(column, '"'));
    }
    if (columns.empty()) return;
    run(message("INSERT INTO main.", sql_quoted(table, '"'), " (", columns.substr(1), ") SELECT ",
                values.substr(1), " FROM staged.", sql_quoted(table, '"'), " AS new WHERE ",
                condition));
  }

  void copy_raster() {
    std::string crs = run("SELECT srs_id FROM staged.gpkg_contents").at(0);
    // The numbers 0 and -1 stand for no CRS in every GeoPackage.
    if (std::stoi(crs) > 0) {
      for (const bool is_own : {false, true}) {
        const std::unique_ptr<OGRSpatialReference, void (*)(OGRSpatialReference*)> system(
            source_->GetSpatialRef()->Clone(), [](OGRSpatialReference* own) { own->Release(); });
        // The standard asks for this one beside any raster of values.
        if (!is_own) system->importFromEPSG(4979);
        crs = id_of(system.get());
      }
    }
    for (const std::string& definition :
         run("SELECT sql FROM staged.sqlite_master WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!' "
             "AND name <> 'gpkg_ogr_contents' "
             "AND tbl_name NOT IN (SELECT name FROM main.sqlite_master) "
             "ORDER BY type <> 'table'")) {
      run(definition);
    }
    copy_rows("gpkg_contents", "srs_id", crs);
    copy_rows("gpkg_tile_matrix_set", "srs_id", crs);
    copy_rows("gpkg_tile_matrix", "", "");
    copy_rows(layer_, "", "");
    copy_rows("gpkg_2d_gridded_coverage_ancillary", "id", "NULL");
    copy_rows("gpkg_2d_gridded_tile_ancillary", "id", "NULL");
    copy_rows("gpkg_extensions", "", "",
              "new.table_name <> 'gpkg_spatial_ref_sys' AND NOT EXISTS (SELECT 1 FROM "
              "main.gpkg_extensions AS old WHERE old.table_name = new.table_name AND "
              "old.extension_name = new.extension_name)");
    const std::string last = run("SELECT coalesce(max(id), 0) FROM main.gpkg_metadata").at(0);
    copy_rows("gpkg_metadata", "id", "id + " + last);
    copy_rows("gpkg_metadata_reference", "md_file_id", "md_file_id + " + last);
  }

  /// It comes first, so that it also hears the datasets close.
  GdalMessages unheard_;
  std::string name_;
  std::string layer_;
  GDALDatasetUniquePtr source_;
  GDALDatasetUniquePtr target_;
};

/// Removes the statistics and overviews that a GIS has left beside the file for an earlier raster.
void forget_raster(const std::string& file, const std::string& layer, bool is_only_raster) {
  const std::string notes = file + ".aux.xml";
  std::error_code absent;
  if (is_only_raster) {
    for (const std::string& stale : {notes, file + ".ovr"}) std::filesystem::remove(stale, absent);
  }
  if (!std::filesystem::exists(notes, absent)) return;
  const CPLXMLTreeCloser root(CPLParseXMLFile(notes.c_str()));
  for (CPLXMLNode* node = root ? root->psChild : nullptr; node != nullptr; node = node->psNext) {
    if (!EQUAL(CPLGetXMLValue(node, "name", ""), layer.c_str())) continue;
    CPLRemoveXMLChild(root.get(), node);
    CPLDestroyXMLNode(node);
    CPLSerializeXMLTreeToFile(root.get(), notes.c_str());
    return;
  }
}

}  // namespace

std::string sql_text(const std::string& text) {
  return sql_quoted(text, '\'');
}

std::vector<std::string> selected(GDALDataset& database, const std::string& statement) {
  std::vector<std::string> column;
  OGRLayer* rows = database.ExecuteSQL(statement.c_str(), nullptr, nullptr);
  if (rows == nullptr) return column;
  for (const auto& row : *rows) column.emplace_back(row->GetFieldAsString(0));
  database.ReleaseResultSet(rows);
  return column;
}

void copy_into_database(const std::filesystem::path& from, const std::filesystem::path& to,
                        const std::string& layer, bool replaces) {
  LayerCopy copy(from, to, layer);
  copy.copy(replaces);
  if (!copy.is_raster()) return;
  forget_raster(to.string(), layer,
                copy.run("SELECT table_name FROM main.gpkg_tile_matrix_set").size() == 1);
}

}  // namespace idwgrid
