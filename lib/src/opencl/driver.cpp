#include "opencl/driver.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/system.hpp"

namespace idwgrid::opencl {

void check_not_forked() {
  static const long owner = process_id();
  if (process_id() == owner) return;
  throw DeviceError(
      "OpenCL can't be used in a process forked from one that had started it\n"
      "Use the host, or spawn processes instead of forking them.");
}

void check_room_to_compile(const Traits& traits) {
  if (has_address_space(std::size_t{512} << 20U)) return;
  throw DeviceError(message("too little address space is left to compile for ", traits.info.name,
                            "\nRaise the limit (ulimit -v), or choose the host."));
}

Traits traits_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const bool is_cpu = !is_gpu && (type & CL_DEVICE_TYPE_CPU) != 0;
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  Traits traits;
  traits.info.name = device.getInfo<CL_DEVICE_NAME>();
  traits.info.kind = is_gpu ? "gpu" : is_cpu ? "cpu" : "other";
  traits.info.driver =
      platform.getInfo<CL_PLATFORM_NAME>() + " " + device.getInfo<CL_DRIVER_VERSION>();
  traits.info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  traits.info.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  traits.info.double_precision = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  traits.lanes =
      is_cpu ? std::clamp(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 4U, 16U) : 1;
  traits.largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  traits.group_size = static_cast<unsigned>(
      std::bit_floor(std::min<std::size_t>(is_cpu ? 64 : 256, traits.largest_group)));
  traits.largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  // Mesa's driver for NVIDIA's cards has the same vendor.
  traits.takes_ptx = is_gpu && platform.getInfo<CL_PLATFORM_NAME>() == "NVIDIA CUDA";
  traits.has_fast_fma = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_FMA) != 0;
  traits.cuts_long_loops = traits.info.name.starts_with("llvmpipe");
  traits.platform_version = platform.getInfo<CL_PLATFORM_VERSION>();
  traits.tuning = load_tuning(traits.info);
  return traits;
}

std::vector<cl::Device> installed_devices() {
  cl_uint count = 0;
  // With no driver the loader answers with an error rather than an empty list.
  if (!load_opencl() || clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl::Device> own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    devices.insert(devices.end(), own.begin(), own.end());
  }
  return devices;
}

cl::Device held_to(unsigned threads, cl::Device device) {
  const Traits traits = traits_of(device);
  if (!traits.is_cpu() || threads == 0 || threads >= traits.info.compute_units) return device;
  // A driver that offers no partitions may lack the function altogether.
  if (std::ranges::count(device.getInfo<CL_DEVICE_PARTITION_PROPERTIES>(),
                         CL_DEVICE_PARTITION_BY_COUNTS) == 0)
    return device;
  const std::array<cl_device_partition_property, 4> counts = {
      CL_DEVICE_PARTITION_BY_COUNTS, threads, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  std::vector<cl::Device> parts;
  try {
    device.createSubDevices(counts.data(), &parts);
  } catch (const cl::Error&) {
    return device;
  }
  return parts.front();
}

}  // namespace idwgrid::opencl
