// What the manual's C++ examples use without declaring it. manual.py joins them into a program.
#pragma once

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <Eigen/Core>
#include <filesystem>
#include <idwgrid/interpolator.hpp>
#include <iostream>
#include <vector>

struct StandIns {
  std::vector<double> x = {0, 100, 130, 400};
  std::vector<double> y = {0, 160, 20, 150};
  std::vector<double> depths = {5, 6, 9, 4};
  std::vector<double> readings = {1, 2, 3, 4};
  std::vector<double> well_x = {120};
  std::vector<double> well_y = {30};
  idwgrid::PointSet points{.x = x, .y = y, .bands = {{"depth", depths}}};
  idwgrid::Grid grid = idwgrid::Grid::covering(points.bounds(), 0.5);
  idwgrid::Interpolator surface{points, {.neighbors = 3}};
  idwgrid::Interpolator monday = surface;
  Eigen::MatrixXd travel_costs = Eigen::MatrixXd::Constant(2, 3, 1.5);
  Eigen::VectorXd rainfall = Eigen::VectorXd::LinSpaced(3, 1, 3);

  GDALDatasetUniquePtr survey{GDALDataset::Open("south.gpkg", GDAL_OF_VECTOR)};
  GDALDatasetUniquePtr dem{GDALDataset::Open("dem.tif", GDAL_OF_RASTER)};
  GDALDatasetUniquePtr copy{GetGDALDriverManager()->GetDriverByName("MEM")->CreateCopy(
      "", dem.get(), FALSE, nullptr, nullptr, nullptr)};
  OGRLayer& layer = *survey->GetLayer(0);
  GDALDataset& dataset = *copy;
};

/// An example fails by throwing, which ends the program.
template <typename Example>
void run_example(const char* place) {
  std::cout << place << std::endl;
  GDALAllRegister();
  std::filesystem::remove("depth.tif");
  Example().run();
}
