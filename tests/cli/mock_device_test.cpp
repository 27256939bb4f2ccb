// The command on devices that tests/driver plays. `single` and `double` are their pairs a second.
#include "base/system.hpp"
#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {
namespace {

const std::string iris = "gpu name=Iris units=96 no-doubles single=1e11";
const std::string rtx = "gpu name=RTX units=24 single=7e11 double=1e10";

/// The host would take over a second for it, and PoCL, which does the work, takes no longer.
const std::string long_job = "--method weights --threads 1 --size 250,200 ";
const std::string short_job = "--size 96,64 ";

class MockMachine {
 public:
  explicit MockMachine(const std::string& first, const std::string& second = "")
      : setting_{{{"LD_PRELOAD", IDWGRID_MOCK_DRIVER},
                  {"ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0"},
                  {"POCL_DEVICES", second.empty() ? "pthread" : "pthread pthread"},
                  {"OCL_ICD_VENDORS", "pocl.icd"},
                  {"POCL_CACHE_DIR", cache_home() / "pocl/kcache"},
                  {"XDG_CACHE_HOME", cache_.path()},
                  {"MOCK_DEVICE_0", first},
                  {"MOCK_DEVICE_1", second}}} {}

  void set(const std::string& variable, const std::string& value) {
    setting_.environment[variable] = value;
  }

  [[nodiscard]] Outcome run(const std::string& options) const {
    return job_.run(options + " --overwrite --json --verify 100", setting_);
  }

  /// Requires the right raster.
  [[nodiscard]] std::string device_for(const std::string& options) const {
    return summary(run(options)).GetString("device");
  }

  /// So that no device has anything left to compile for the long job.
  void warm_up() const { REQUIRE(run("--method weights --size 9,9 --device gpu").status == 0); }

 private:
  GridJob job_{scattered_table(4000)};
  Scratch cache_;
  Setting setting_;
};

}  // namespace

TEST_CASE("the quicker GPU is chosen, whatever its compute units") {
  const MockMachine machine(iris, rtx);
  machine.warm_up();
  CHECK(machine.device_for(long_job) == "RTX");
}

TEST_CASE("a GPU that is slower than the host is passed over, in each precision") {
  const MockMachine weak("gpu name=Weak units=96 single=2e8 double=2e8");
  weak.warm_up();
  CHECK(weak.device_for(long_job) == "host");
  const MockMachine pair("gpu name=Gaming units=24 single=7e11 double=1e8",
                         "gpu name=Workstation units=24 single=1e11 double=5e10");
  CHECK(pair.device_for(short_job + "--device gpu --method weights") == "Gaming");
  CHECK(pair.device_for(short_job + "--device gpu --method weights --tolerance 1e-9") ==
        "Workstation");
}

TEST_CASE("a slow GPU gets short launches") {
  // Two seconds hold 25,000 cells of these points, at 16 to a work-item.
  const MockMachine machine("gpu name=Slow units=8 no-doubles single=5e7 most-items=1560");
  CHECK(machine.device_for("--size 250,200 --method direct --device gpu") == "Slow");
}

TEST_CASE("a launch that fails is made up for, unless its device was named") {
  // Allocation, resources and the group's size.
  const auto [error, after] =
      GENERATE(table<std::string, std::string>({{"-4", "0"}, {"-5", "7"}, {"-54", "0"}}));
  MockMachine machine(rtx);
  machine.warm_up();
  machine.set("MOCK_DEVICE_0", rtx + " fails-after=" + after + " error=" + error);
  const CPLJSONObject json = summary(machine.run(long_job + "--memory 64M"));
  CHECK(json.GetString("device") == "host");
  CHECK_THAT(json.GetString("advice"), mentions("OpenCL error " + error));
  const Outcome named = machine.run(long_job + "--memory 64M --device 0");
  CHECK(named.status == 1);
  CHECK_THAT(named.err, mentions("OpenCL error " + error));
}

TEST_CASE("small groups, an emulated fma and Mesa on NVIDIA's card all give the right raster") {
  const MockMachine machine(
      "gpu name=Mesa units=8 no-doubles single=1e11 group=32 slow-fma nouveau");
  CHECK(machine.device_for(short_job + "--device gpu --method direct --power 2.5") == "Mesa");
  CHECK(machine.device_for(short_job + "--device gpu --fit plane") == "Mesa");
}

TEST_CASE("a cached program that the driver refuses is compiled again") {
  MockMachine machine(rtx);
  machine.warm_up();
  machine.set("MOCK_DEVICE_0", rtx + " refuses-binaries");
  const Outcome outcome = machine.run(short_job + "--method weights --device gpu");
  CHECK(summary(outcome).GetString("device") == "RTX");
  CHECK_THAT(outcome.err, mentions("refuses a binary"));
}

TEST_CASE("one thread is no crash where a CPU can't be divided") {
  const std::string options = short_job + "--method weights --threads 1 --device cpu";
  CHECK(MockMachine("name=Whole units=8 whole").device_for(options) == "Whole");
  CHECK(MockMachine("name=Whole units=8 whole", "name=Divisible").device_for(options) ==
        "Divisible");
}

TEST_CASE("a steep power stays with a tree on a GPU without doubles") {
  const MockMachine machine(iris);
  const Outcome outcome =
      machine.run(short_job + "--power 8 --value-offset 1 --method tree --device gpu");
  CHECK(summary(outcome).GetString("device") == "Iris");
}

TEST_CASE("IDWGRID_DEVICE chooses the device, unless the option does") {
  MockMachine machine(rtx);
  machine.set("IDWGRID_DEVICE", "gpu");
  CHECK(machine.device_for(short_job + "--method weights") == "RTX");
  CHECK(machine.device_for(short_job + "--device auto") == "host");
  machine.set("IDWGRID_DEVICE", "fastest");
  CHECK_THAT(machine.run(short_job).err, mentions("IDWGRID_DEVICE is \"fastest\""));
}

}  // namespace idwgrid::test
