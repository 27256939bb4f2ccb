#include <cmath>
#include <random>

#include "catch.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {

TEST_CASE("a number is read in any spelling that has one meaning") {
  const std::string cell =
      GENERATE("-1234.5", "-1.2345E+03", "\u22121234.5", "-1,234.5", "-1.234,5", "-1234,5",
               "-1 234,5", "-1\u00A0234,5", "-1'234.5", "-1,2345e3", "-01234.50", "-0.12345D+04");
  CAPTURE(cell);
  CHECK(triples("x;y;z\n+1;2;" + cell) == Numbers{1, 2, -1234.5});
  CHECK(triples("x;y;z\n1;2;" + cell + "\n") == Numbers{1, 2, -1234.5});
}

TEST_CASE("a decimal of any length is read as the nearest double") {
  const std::string separator = GENERATE(",", " ; ", "\t", "  ");
  const std::string line_end = GENERATE("\n", "\r\n", " \r");
  std::vector<std::string> cells{"9007199254740992",     "9007199254740993",
                                 "900719925474099.5",    "18446744073709551617",
                                 "0.000000000000000001", "-0.0"};
  std::mt19937 random(1);
  const auto digits = [&] {
    std::string text(1 + random() % 12, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    return text;
  };
  while (cells.size() < 5000)
    cells.push_back((random() % 2 == 0 ? "-" : "") + digits() + "." + digits());

  std::string table;
  Numbers expected;
  for (const std::string& cell : cells) {
    table.append("1").append(separator).append("2").append(separator).append(cell).append(line_end);
    expected.push_back(std::stod(cell));
  }
  const Numbers values = read_text(table).bands[0].values;
  REQUIRE(values == expected);
  CHECK(std::signbit(values[5]));
}

TEST_CASE("junk is refused with its file, line and column") {
  const std::string cell = GENERATE("12..5", "12abc", "about 3", "inf", "1e999", "0x10", "1,2,3",
                                    "--1", "+-1", "-", ">0.5", "1 2", "12,", "1.2.3");
  CAPTURE(cell);
  const std::string line_end = GENERATE("", "\n");
  CHECK_THAT(refusal("x;y;depth\n1;2;3\n\n4;5;" + cell + line_end),
             mentions("survey.csv:4: column \"depth\" holds \"" + cell + "\", which is not a"));
}

TEST_CASE("junk in the first row isn't taken for a title or units") {
  CHECK_THAT(refusal("1,2,3x\n4,5,6\n"), mentions(":1: column 3 holds \"3x\""));
  CHECK_THAT(refusal("1x,2x,3\n4,5,6\n"), mentions(":1: column 1 holds \"1x\""));
  CHECK_THAT(refusal("x,y,z\n1m,2m,3m\n4,5,6\n"), mentions(":2: column \"x\" holds \"1m\""));
}

TEST_CASE("whether 1,234 is a thousand is never guessed") {
  const std::string table = "x;y;z\n1;2;1,234\n";
  CHECK_THAT(refusal(table), mentions("may be 1234 or 1.234") && mentions("--decimal"));
  CHECK(triples(table, {.decimal = DecimalMark::point}) == Numbers{1, 2, 1234});
  CHECK(triples(table, {.decimal = DecimalMark::comma}) == Numbers{1, 2, 1.234});
}

TEST_CASE("other cells settle the decimal mark") {
  CHECK(triples("x;y;z\n0,5;2;1,234\n") == Numbers{0.5, 2, 1.234});
  CHECK(triples("x;y;z;q\n1;2;1,234;0,5\n") == Numbers{1, 2, 1.234});
  CHECK(triples("x;y;z;visits\n0.5;2;1.234;1,2\n") == Numbers{0.5, 2, 1.234});
  CHECK(triples("x;y;z\n1;2;1.234\n") == Numbers{1, 2, 1.234});
}

TEST_CASE("beside decimal commas, 1.234 may be a thousand") {
  const std::string table = "x;y;z\n0,5;2;1.234\n";
  CHECK_THAT(refusal(table), mentions("may be 1.234 or 1234"));
  CHECK(triples(table, {.decimal = DecimalMark::comma}) == Numbers{0.5, 2, 1234});
}

TEST_CASE("a message shows no control characters") {
  CHECK_THAT(refusal("x,y,z\n1,2,3\n4,5,\033[2J\n"), mentions("holds \"?[2J\""));
}

}  // namespace idwgrid::test
