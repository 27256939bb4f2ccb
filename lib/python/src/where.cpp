// The option `where` without GDAL: the operators of OGR SQL, and none of its functions.
//
// A condition is parsed by recursive descent into nested functions. A missing cell is NaN or empty
// text, and any comparison with one is false.
#include "io/table/where.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/find_columns.hpp"
#include "base/numbers.hpp"

namespace idwgrid {
namespace {

/// One of the three functions is set.
struct Term {
  std::function<double()> number;
  std::function<std::string_view()> text;
  std::function<bool()> truth;
  /// It is written out, and isn't a column's. Whole numbers then divide without a remainder.
  bool is_literal = false;
  bool is_whole = false;
};

/// % stands for any text, and _ for one character.
bool is_like(std::string_view text, std::string_view pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '%') {
    for (std::size_t skipped = 0; skipped <= text.size(); ++skipped) {
      if (is_like(text.substr(skipped), pattern.substr(1))) return true;
    }
    return false;
  }
  if (text.empty() || (pattern[0] != '_' && pattern[0] != text[0])) return false;
  std::size_t bytes = 1;
  while (pattern[0] == '_' && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) ++bytes;
  return is_like(text.substr(bytes), pattern.substr(1));
}

class Condition : public RowFilter {
 public:
  Condition(std::string_view condition, const std::vector<WhereColumn>& columns, std::string file)
      : rest_(condition),
        columns_(columns),
        file_(std::move(file)),
        numbers_(columns.size()),
        texts_(columns.size()) {
    holds_ = truth_of(disjunction());
    if (!next().empty()) refuse("it goes on with " + shown(rest_));
  }
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  [[nodiscard]] const std::vector<std::size_t>& used() const override { return used_; }
  [[nodiscard]] bool is_text(std::size_t column) const override { return columns_[column].is_text; }
  void set(std::size_t column, double number) override { numbers_[column] = number; }
  void set(std::size_t column, std::string_view text) override { texts_[column] = text; }
  [[nodiscard]] bool holds() override { return holds_(); }

 private:
  using Truth = std::function<bool()>;

  [[noreturn]] void refuse(const std::string& cause) const {
    std::vector<std::string> names;
    for (const WhereColumn& column : columns_) names.push_back(column.name);
    refuse_columns(
        names, file_, prose("where"_option, " can't be used: ", cause),
        prose("Put text in 'single quotes', and a name with spaces in \"double quotes\""));
  }

  /// The next word, number or sign, which stays in `rest_`.
  std::string_view next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const auto continues = [&](std::size_t at) {
      const auto c = static_cast<unsigned char>(rest_[at]);
      const bool signs_exponent = at > 1 && (c == '-' || c == '+') && starts_number() &&
                                  (rest_[at - 1] == 'e' || rest_[at - 1] == 'E');
      return std::isalnum(c) != 0 || c == '_' || c == '.' || c > 127 || signs_exponent;
    };
    std::size_t end = 0;
    while (end < rest_.size() && continues(end)) ++end;
    for (const char* sign : {"<=", ">=", "<>", "!=", "=="}) end += rest_.starts_with(sign) ? 2 : 0;
    return rest_.substr(0, std::max<std::size_t>(end, 1));
  }

  [[nodiscard]] bool starts_number() const { return rest_.find_first_of("0123456789.") == 0; }

  bool takes(std::string_view word) {
    if (lower_case(next()) != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!takes(word)) refuse(message("it lacks ", shown(word), " before ", shown(rest_)));
  }

  /// A quote inside is written twice.
  std::string quoted() {
    const char quote = rest_[0];
    std::string text;
    while (true) {
      const std::size_t end = rest_.find(quote, 1);
      if (end == std::string_view::npos) refuse("a quote isn't closed");
      text += rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(quote)) return text;
      text += quote;
    }
  }

  [[nodiscard]] Truth truth_of(const Term& term) const {
    if (!term.truth) refuse("a comparison is missing");
    return term.truth;
  }

  [[nodiscard]] std::function<double()> number_of(const Term& term) const {
    if (term.number) return term.number;
    double number = 0;
    if (!term.is_literal || !text::Notation{}.parse(term.text(), number))
      refuse("it mixes text with numbers");
    return [=] { return number; };
  }

  Term disjunction() {
    Term all = conjunction();
    while (takes("or"))
      all = {.truth = [a = truth_of(all), b = truth_of(conjunction())] { return a() || b(); }};
    return all;
  }

  Term conjunction() {
    Term all = negation();
    while (takes("and"))
      all = {.truth = [a = truth_of(all), b = truth_of(negation())] { return a() && b(); }};
    return all;
  }

  Term negation() {
    if (takes("not")) return {.truth = std::not_fn(truth_of(negation()))};
    Term left = sum();
    for (const std::string sign : {"=", "==", "<>", "!=", "<", "<=", ">", ">="}) {
      if (takes(sign)) return {.truth = compared(left, sign == "!=" ? "<>" : sign, sum())};
    }
    const bool tests_null = takes("is");
    const bool is_negated = takes("not");
    const Truth test = tests_null ? null_test(left) : membership(left);
    if (!test && is_negated) refuse("NOT is out of place");
    if (!test) return left;
    return {.truth = [=] { return test() != is_negated; }};
  }

  /// `sign` has the orders that it allows among its characters.
  [[nodiscard]] Truth compared(const Term& left, const std::string& sign, const Term& right) const {
    const auto allows = [=](char order) { return sign.find(order) != std::string::npos; };
    const auto holds = [less = allows('<'), equal = allows('='), more = allows('>')](
                           const auto& a, const auto& b) {
      return (less && a < b) || (equal && a == b) || (more && a > b);
    };
    if (!left.text || !right.text)
      return [=, a = number_of(left), b = number_of(right)] { return holds(a(), b()); };
    const auto is_there = [](const Term& term) { return term.is_literal || !term.text().empty(); };
    return [=] {
      return is_there(left) && is_there(right) &&
             holds(lower_case(left.text()), lower_case(right.text()));
    };
  }

  Truth null_test(const Term& term) {
    expect("null");
    if (term.text) return [=] { return term.text().empty(); };
    return [number = number_of(term)] { return std::isnan(number()); };
  }

  /// Empty where no IN, BETWEEN or LIKE follows.
  Truth membership(const Term& left) {
    if (takes("in")) {
      std::vector<Truth> tests;
      expect("(");
      do {
        tests.push_back(compared(left, "=", sum()));
      } while (takes(","));
      expect(")");
      return [=] { return std::ranges::any_of(tests, &Truth::operator()); };
    }
    if (takes("between")) {
      const Truth above = compared(left, ">=", sum());
      expect("and");
      return [=, below = compared(left, "<=", sum())] { return above() && below(); };
    }
    const bool in_any_case = takes("ilike");
    if (!in_any_case && !takes("like")) return {};
    const Term pattern = sum();
    if (!left.text || !pattern.text) refuse("LIKE is for text");
    return [=] {
      if (left.text().empty()) return false;
      return in_any_case ? is_like(lower_case(left.text()), lower_case(pattern.text()))
                         : is_like(left.text(), pattern.text());
    };
  }

  [[nodiscard]] Term computed(const Term& left, char sign, const Term& right) const {
    const bool is_whole = left.is_whole && right.is_whole;
    const auto number = [=, a = number_of(left), b = number_of(right)] {
      if (sign == '+') return a() + b();
      if (sign == '-') return a() - b();
      if (sign == '*') return a() * b();
      if (sign == '%') return std::fmod(a(), b());
      return is_whole ? std::trunc(a() / b()) : a() / b();
    };
    return {.number = number, .is_whole = is_whole};
  }

  /// Operands that are joined from the left by any of these signs.
  Term chain(std::string_view signs, Term (Condition::*operand)()) {
    Term all = (this->*operand)();
    while (next().find_first_of(signs) == 0) {
      const char sign = rest_[0];
      rest_.remove_prefix(1);
      all = computed(all, sign, (this->*operand)());
    }
    return all;
  }

  Term sum() { return chain("+-", &Condition::product); }
  Term product() { return chain("*/%", &Condition::factor); }

  Term factor() {
    if (takes("-"))
      return computed({.number = [] { return 0.0; }, .is_whole = true}, '-', factor());
    if (takes("(")) {
      Term inner = disjunction();
      expect(")");
      return inner;
    }
    const std::string word(next());
    if (word.empty()) refuse("it ends too early");
    if (word == "\"") return column_named(quoted());
    if (word == "'")
      return {.text = [text = quoted()] { return std::string_view(text); }, .is_literal = true};
    double number = 0;
    const bool is_number = starts_number() && text::Notation{}.parse(word, number);
    rest_.remove_prefix(word.size());
    if (next() == "(") refuse("only the command has functions such as " + word);
    if (!is_number) return column_named(word);
    return {.number = [=] { return number; },
            .is_whole = word.find_first_of(".eE") == std::string::npos};
  }

  Term column_named(const std::string& name) {
    const auto key = [](const WhereColumn& column) { return lower_case(column.name); };
    if (const auto found = std::ranges::count(columns_, lower_case(name), key); found != 1)
      refuse(message(found == 0 ? "no column is" : "several columns are", " named ", name));
    const auto i = static_cast<std::size_t>(std::ranges::find(columns_, lower_case(name), key) -
                                            columns_.begin());
    if (std::ranges::count(used_, i) == 0) used_.push_back(i);
    if (is_text(i)) return {.text = [this, i] { return std::string_view(texts_[i]); }};
    return {.number = [this, i] { return numbers_[i]; }};
  }

  /// What is still to be parsed.
  std::string_view rest_;
  std::vector<WhereColumn> columns_;
  std::string file_;
  std::vector<std::size_t> used_;
  /// The row at hand.
  std::vector<double> numbers_;
  std::vector<std::string> texts_;
  Truth holds_;
};

}  // namespace

std::unique_ptr<RowFilter> filter_for(const std::string& condition,
                                      const std::vector<WhereColumn>& columns,
                                      const std::string& file) {
  return std::make_unique<Condition>(condition, columns, file);
}

}  // namespace idwgrid
