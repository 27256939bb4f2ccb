#include "opencl/reduce.hpp"

#include <utility>

namespace idwgrid::opencl {

RowReducer::RowReducer(Device device, bool double_precision, std::vector<std::string> files,
                       Defines defines)
    : device_(std::move(device)),
      element_bytes_(double_precision ? sizeof(double) : sizeof(float)),
      program_(device_.build(recipe(double_precision, {std::move(files), std::move(defines)}))) {}

Recipe RowReducer::recipe(bool double_precision, Recipe added) {
  added.files.insert(added.files.begin(), "reduce");
  added.defines.insert({{"DOUBLE", double_precision ? 1 : 0}, {"ITEM_ELEMENTS", item_elements}});
  return added;
}

std::size_t RowReducer::groups(std::size_t length) const {
  const std::size_t share = std::size_t{device_.traits().group_size} * item_elements;
  return (length + share - 1) / share;
}

Range RowReducer::range(std::size_t rows, std::size_t length) const {
  const unsigned group = device_.traits().group_size;
  return {groups(length) * group, group, rows};
}

const Buffer& RowReducer::partials(std::size_t rows, std::size_t length) {
  device_.reserve(partials_, rows * groups(length) * element_bytes_);
  return partials_;
}

void RowReducer::fold(Reduction operation, std::size_t rows, std::size_t length, Buffer& results) {
  std::swap(partials_, results);
  for (std::size_t left = groups(length); left > 1; left = groups(left)) {
    device_.launch(program_, "reduce_rows", range(rows, left),
                   {operation, results, static_cast<std::uint32_t>(left), partials(rows, left)});
    std::swap(partials_, results);
  }
}

void RowReducer::reduce(Reduction operation, const Buffer& matrix, std::size_t rows,
                        std::size_t length, Buffer& results) {
  device_.launch(program_, "reduce_rows", range(rows, length),
                 {operation, matrix, static_cast<std::uint32_t>(length), partials(rows, length)});
  fold(operation, rows, length, results);
}

}  // namespace idwgrid::opencl
