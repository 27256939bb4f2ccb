// Stands between a program and PoCL, by LD_PRELOAD, and has PoCL's devices play others.
//
// MOCK_DEVICE_0 and MOCK_DEVICE_1 each hold words, which mock_device_test.cpp explains by use.
// Whatever a real driver of that kind would not survive aborts the program.
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <thread>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

/// From words such as "gpu name=Iris units=96".
class Role {
 public:
  explicit Role(cl_device_id device) {
    cl_device_id parent = nullptr;
    cl_platform_id platform = nullptr;
    REAL(clGetDeviceInfo)(device, CL_DEVICE_PARENT_DEVICE, sizeof(void*), &parent, nullptr);
    REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(void*), &platform, nullptr);
    std::array<cl_device_id, 2> all{};
    REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    is_part_ = parent != nullptr;
    const char* text =
        std::getenv((is_part_ ? parent : device) == all[0] ? "MOCK_DEVICE_0" : "MOCK_DEVICE_1");
    std::istringstream words(text != nullptr ? text : "");
    for (std::string word; words >> word;) {
      const std::size_t equals = std::min(word.find('='), word.size());
      words_[word.substr(0, equals)] = word.substr(std::min(equals + 1, word.size()));
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return words_.contains(key); }
  [[nodiscard]] const std::string& text(const std::string& key) const { return words_.at(key); }
  [[nodiscard]] double number(const std::string& key) const { return std::stod(text(key)); }
  [[nodiscard]] bool is_part() const { return is_part_; }

 private:
  std::map<std::string, std::string> words_;
  bool is_part_ = false;
};

cl_device_id device_of(cl_context context) {
  cl_device_id device = nullptr;
  REAL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof(void*), &device, nullptr);
  return device;
}

cl_device_id device_of(cl_program program) {
  cl_context context = nullptr;
  REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof(void*), &context, nullptr);
  return device_of(context);
}

[[noreturn]] void crash(const char* cause) {
  std::cerr << "the mock driver crashes: " << cause << '\n';
  std::abort();
}

}  // namespace

// OpenCL's headers name these functions' parameters otherwise, or not at all.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  const Role role(device);
  const auto answer = [&](const auto& with) {
    if (size != nullptr) *size = sizeof with;
    if (value != nullptr) std::memcpy(value, &with, std::min(room, sizeof with));
    return CL_SUCCESS;
  };
  if (what == CL_DEVICE_NAME && role.has("name")) {
    if (size != nullptr) *size = role.text("name").size() + 1;
    if (value != nullptr) std::memcpy(value, role.text("name").c_str(), room);
    return CL_SUCCESS;
  }
  if (what == CL_DEVICE_TYPE && role.has("gpu")) return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (what == CL_DEVICE_MAX_COMPUTE_UNITS && role.has("units") && !role.is_part())
    return answer(static_cast<cl_uint>(role.number("units")));
  if (what == CL_DEVICE_VENDOR_ID && role.has("nouveau")) return answer(cl_uint{0x10de});
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG && role.has("no-doubles"))
    return answer(cl_device_fp_config{0});
  if (what == CL_DEVICE_SINGLE_FP_CONFIG && role.has("slow-fma"))
    return answer(cl_device_fp_config{CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN});
  if (what == CL_DEVICE_PARTITION_PROPERTIES && role.has("whole"))
    return answer(cl_device_partition_property{0});
  return REAL(clGetDeviceInfo)(device, what, room, value, size);
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* how,
                          cl_uint room, cl_device_id* parts, cl_uint* count) {
  if (Role(device).has("whole")) crash("it has no partitions");
  return REAL(clCreateSubDevices)(device, how, room, parts, count);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* error) {
  if (!Role(devices[0]).has("refuses-binaries"))
    return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                           error);
  std::cerr << "the mock driver refuses a binary\n";
  *error = CL_INVALID_BINARY;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  const Role role(device_of(program));
  if (std::strstr(options, "-DPTX=1") != nullptr) crash("it takes no PTX");
  if (role.has("no-doubles") && std::strstr(options, "-DDOUBLE=1") != nullptr)
    crash("it has no doubles");
  if (role.has("slow-fma") && std::strstr(options, "-DFAST_FMA=0") == nullptr)
    crash("it emulates fma");
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
  if (const Role role(device);
      what == CL_KERNEL_WORK_GROUP_SIZE && role.has("group") && value != nullptr)
    *static_cast<size_t*>(value) = static_cast<size_t>(role.number("group"));
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* first, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* events, cl_event* done) {
  cl_program program = nullptr;
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(void*), &program, nullptr);
  const Role role(device_of(program));
  const auto count = static_cast<double>(items[0] * items[1]);
  if (role.has("group") && static_cast<double>(group[0]) > role.number("group"))
    return CL_INVALID_WORK_GROUP_SIZE;

  std::array<char, 1024> text{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, text.size(), text.data(), nullptr);
  if (std::strcmp(text.data(), "time_pairs") == 0 && role.has("single")) {
    REAL(clGetProgramBuildInfo)
    (program, device_of(program), CL_PROGRAM_BUILD_OPTIONS, text.size(), text.data(), nullptr);
    const double rate =
        role.number(std::strstr(text.data(), "-DDOUBLE=1") != nullptr ? "double" : "single");
    std::this_thread::sleep_for(std::chrono::duration<double>(4096 * count / rate));
    return CL_SUCCESS;
  }
  static std::atomic<int> launches = 0;
  if (role.has("fails-after") && launches++ >= role.number("fails-after"))
    return static_cast<cl_int>(role.number("error"));
  if (role.has("most-items") && count > role.number("most-items")) crash("a launch took too long");
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, first, items, group, waits, events,
                                      done);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
