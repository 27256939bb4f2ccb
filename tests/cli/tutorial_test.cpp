// The commands in docs/tutorial.md, and the figures that it quotes.
#include <filesystem>
#include <sstream>

#include "catch.hpp"
#include "cli/command.hpp"
#include "harness/meuse.hpp"

namespace idwgrid::test {
namespace {

/// The lines in the page's blocks of this language.
Words tutorial_lines(const std::string& language) {
  std::istringstream page(std::string{
#include "tutorial.inc"
  });
  Words lines;
  bool is_inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```" + language;
    } else if (is_inside) {
      lines.push_back(line);
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("the tutorial's commands print what it shows, and make its map") {
  const Scratch folder;
  std::filesystem::create_directory(folder / "samples");
  folder.write("samples/meuse.csv", meuse_table());
  std::string script =
      "program=$1 folder=$2\nidwgrid() { env -C \"$folder\" \"$program\" \"$@\"; }\n";
  for (const std::string& line : tutorial_lines("sh")) script += line + '\n';
  const std::filesystem::path program = idwgrid_program();
  const Outcome outcome =
      Process({"sh", "-ec", script, "sh",
               program.has_parent_path() ? std::filesystem::absolute(program) : program,
               folder.path()})
          .wait();
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);

  const Words shown = tutorial_lines("text");
  REQUIRE_FALSE(shown.empty());
  for (const std::string& line : shown) CHECK_THAT(outcome.out + outcome.err, mentions(line));
  CHECK(RasterFile(folder / "zinc.tif").band().GetDescription() == std::string("zinc"));
}

}  // namespace idwgrid::test
