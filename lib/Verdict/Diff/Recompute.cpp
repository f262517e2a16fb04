//===- Recompute.cpp - Computes an op again, from other operands ----------===//

#include "Verdict/Diff/Recompute.h"
#include "Verdict/Diff/Tolerance.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <random>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
struct Element {
  double value;
  /// How large the terms were, whose rounding stays if they cancel.
  double size = 0;
};
/// Computes the element at a position of the result, from one run's operands.
using Formula = std::function<Element(unsigned run, int64_t position)>;

/// Lists the formulas that an op of some name may have.
class FormulaList {
public:
  FormulaList(const Recomputation &op, ArrayRef<int64_t> positions);

  std::vector<Formula> formulas;

private:
  double readBroadcast(const SharedValue &operand, unsigned run,
                       int64_t position) const;
  void addFunctions();
  void addWithConstant();
  void addBinary();
  void addProduct(const SharedValue &lhs, const SharedValue &rhs,
                  const SharedValue *bias);
  void addProducts();
  void addReductions();
  void addSoftmaxes();

  const Recomputation &op;
  ArrayRef<int64_t> positions;
  int64_t count;
};
} // namespace

static int64_t countElements(const SharedValue &value) {
  return record::countElements(value.shape).value_or(0);
}

static double logistic(double x) { return 1 / (1 + std::exp(-x)); }

static constexpr std::pair<StringLiteral, double (*)(double)> kFunctions[] = {
    {"abs", [](double x) { return std::abs(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"erf", [](double x) { return std::erf(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"exponential", [](double x) { return std::exp(x); }},
    {"expm1", [](double x) { return std::expm1(x); }},
    {"exponential_minus_one", [](double x) { return std::expm1(x); }},
    {"gelu", [](double x) { return x * std::erfc(-x / numbers::sqrt2) / 2; }},
    {"gelu",
     [](double x) {
       return x *
              logistic(std::sqrt(8 / numbers::pi) * (x + 0.044715 * x * x * x));
     }},
    {"log", [](double x) { return std::log(x); }},
    {"log1p", [](double x) { return std::log1p(x); }},
    {"log_plus_one", [](double x) { return std::log1p(x); }},
    {"logistic", logistic},
    {"neg", [](double x) { return -x; }},
    {"negate", [](double x) { return -x; }},
    {"pow", [](double x) { return x * x; }},
    {"pow", [](double x) { return x * x * x; }},
    {"reciprocal", [](double x) { return 1 / x; }},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"result", [](double x) { return x; }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"sigmoid", logistic},
    {"silu", [](double x) { return x * logistic(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"square", [](double x) { return x * x; }},
    {"tanh", [](double x) { return std::tanh(x); }},
};

double FormulaList::readBroadcast(const SharedValue &operand, unsigned run,
                                  int64_t position) const {
  if (countElements(operand) == count)
    return operand.at[run](position);
  std::optional<int64_t> offset = record::findBroadcastOffset(
      record::unravel(position, op.result.shape), operand.shape);
  return offset ? operand.at[run](*offset) : NAN;
}

void FormulaList::addFunctions() {
  for (auto [name, function] : kFunctions)
    if (name == op.function)
      formulas.emplace_back([this, f = function](unsigned run, int64_t at) {
        return Element{f(readBroadcast(op.operands[0], run, at))};
      });
}

void FormulaList::addWithConstant() {
  auto fit = [&](double (*solve)(double x, double y)) -> double {
    std::vector<double> found;
    for (int64_t at : positions)
      if (double constant =
              solve(readBroadcast(op.operands[0], 0, at), op.result.at[0](at));
          std::isfinite(constant))
        found.push_back(constant);
    llvm::sort(found);
    return found.empty() ? NAN : found[found.size() / 2];
  };
  auto addLine = [&](double slope, double offset) {
    formulas.emplace_back([=](unsigned run, int64_t at) {
      double x = readBroadcast(op.operands[0], run, at);
      return Element{slope * x + offset, std::abs(slope * x)};
    });
  };
  // One element fits any constant, and so shows nothing.
  if (count < 4)
    return;
  if (is_contained({"add", "sub", "subtract", "rsub"}, op.function)) {
    addLine(1, fit([](double x, double y) { return y - x; }));
    addLine(-1, fit([](double x, double y) { return y + x; }));
  }
  if (is_contained({"mul", "multiply", "div", "divide", "true_divide"},
                   op.function))
    addLine(fit([](double x, double y) { return y / x; }), 0);
}

void FormulaList::addBinary() {
  auto add = [&](Element (*function)(double, double)) {
    for (size_t first : {0, 1})
      formulas.emplace_back([=](unsigned run, int64_t at) {
        return function(readBroadcast(op.operands[first], run, at),
                        readBroadcast(op.operands[1 - first], run, at));
      });
  };
  if (op.function == "add")
    add([](double x, double y) { return Element{x + y, std::abs(x)}; });
  if (is_contained({"sub", "subtract", "rsub"}, op.function))
    add([](double x, double y) { return Element{x - y, std::abs(x)}; });
  if (is_contained({"mul", "multiply"}, op.function))
    add([](double x, double y) { return Element{x * y}; });
  if (is_contained({"div", "divide", "true_divide"}, op.function))
    add([](double x, double y) { return Element{x / y}; });
}

/// Each factor may be transposed, and `rhs` says which dimensions are batches.
void FormulaList::addProduct(const SharedValue &lhs, const SharedValue &rhs,
                             const SharedValue *bias) {
  if (rhs.shape.size() < 2 || countElements(rhs) == 0)
    return;
  for (bool flipsRhs : {false, true}) {
    int64_t depth = rhs.shape.end()[flipsRhs ? -1 : -2],
            columns = rhs.shape.end()[flipsRhs ? -2 : -1];
    int64_t batches = countElements(rhs) / (depth * columns),
            rows = count / (batches * columns);
    if (batches * rows * columns != count ||
        batches * rows * depth != countElements(lhs))
      continue;
    for (bool flipsLhs : {false, true})
      formulas.emplace_back([=, &lhs, &rhs](unsigned run, int64_t at) {
        int64_t batch = at / (rows * columns), row = at / columns % rows,
                column = at % columns;
        double sum = bias ? readBroadcast(*bias, run, at) : 0;
        double squares = sum * sum;
        for (int64_t k = 0; k < depth; ++k) {
          double term =
              lhs.at[run](batch * rows * depth +
                          (flipsLhs ? k * rows + row : row * depth + k)) *
              rhs.at[run](
                  batch * depth * columns +
                  (flipsRhs ? column * depth + k : k * columns + column));
          sum += term;
          squares += term * term;
        }
        return Element{sum, std::sqrt(squares)};
      });
  }
}

void FormulaList::addProducts() {
  const std::vector<SharedValue> &operands = op.operands;
  if (operands.size() == 2)
    addProduct(operands[0], operands[1], nullptr);
  if (operands.size() != 3)
    return;
  addProduct(operands[0], operands[1], &operands[2]);
  addProduct(operands[1], operands[2], operands.data());
}

/// The reduced dimensions are taken to lie side by side.
void FormulaList::addReductions() {
  const SharedValue &input = op.operands[0];
  int64_t terms = countElements(input) / count;
  if (terms * count != countElements(input))
    return;
  double scale = op.function == "mean" ? 1 / static_cast<double>(terms) : 1;
  int64_t stride = 1;
  for (int64_t size : reverse(input.shape)) {
    if (size > 1 && count % stride == 0)
      formulas.emplace_back([=, &input](unsigned run, int64_t at) {
        double sum = 0, squares = 0;
        for (int64_t k = 0; k < terms; ++k) {
          double term =
              input.at[run]((at / stride * terms + k) * stride + at % stride);
          sum += term;
          squares += term * term;
        }
        return Element{sum * scale, std::sqrt(squares) * scale};
      });
    stride *= size;
  }
}

void FormulaList::addSoftmaxes() {
  const SharedValue &input = op.operands[0];
  if (countElements(input) != count)
    return;
  int64_t stride = 1;
  for (int64_t size : reverse(op.result.shape)) {
    formulas.emplace_back([=, &input](unsigned run, int64_t at) {
      int64_t start = at - at / stride % size * stride;
      double own = input.at[run](at), sum = 0;
      for (int64_t k = 0; k < size; ++k)
        sum += std::exp(input.at[run](start + k * stride) - own);
      return Element{own == -INFINITY ? 0 : 1 / sum};
    });
    stride *= size;
  }
}

FormulaList::FormulaList(const Recomputation &op, ArrayRef<int64_t> positions)
    : op(op), positions(positions), count(countElements(op.result)) {
  if (op.operands.size() == 1) {
    addFunctions();
    addWithConstant();
  }
  if (op.operands.size() == 2)
    addBinary();
  if (is_contained({"addmm", "batch_matmul", "bmm", "dot", "dot_general",
                    "linear", "matmul", "mm"},
                   op.function))
    addProducts();
  if (is_contained({"mean", "reduce", "reduce_sum", "sum"}, op.function))
    addReductions();
  if (op.function == "softmax" || op.function == "safe_softmax")
    addSoftmaxes();
}

static double measureResidual(const Recomputation &op, const Formula &formula,
                              unsigned run, ArrayRef<int64_t> positions) {
  double squares = 0;
  for (int64_t at : positions) {
    Element exact = formula(run, at);
    double found = op.result.at[run](at);
    if (found == exact.value || (std::isnan(found) && std::isnan(exact.value)))
      continue;
    double share = (found - exact.value) /
                   std::max({op.sizes[run], std::abs(exact.value), exact.size});
    squares += std::isfinite(share) ? share * share : INFINITY;
  }
  return std::sqrt(squares / static_cast<double>(positions.size()));
}

/// Each element of a small result is computed, and fewer where the sums are
/// long.
static std::vector<int64_t> choosePositions(const Recomputation &op,
                                            int64_t first) {
  constexpr int64_t kMaxPositions = 256, kMaxTerms = 1 << 22;
  int64_t count = countElements(op.result);
  int64_t terms = std::max<int64_t>(countElements(op.operands[0]) / count, 1);
  int64_t wanted = std::clamp<int64_t>(kMaxTerms / terms, 1, kMaxPositions);
  std::vector<int64_t> positions = {first};
  std::mt19937_64 random(count);
  for (int64_t index = 0; index < std::min(wanted, count); ++index)
    positions.push_back(count <= wanted ? index : int64_t(random() % count));
  return positions;
}

std::optional<double> diff::recompute(const Recomputation &op, double allowed) {
  if (op.operands.empty() || countElements(op.result) == 0)
    return std::nullopt;
  std::vector<int64_t> positions = choosePositions(op, op.worst);
  FormulaList list(op, positions);
  // Several may fit, as both kinds of GELU do in `bf16`.
  std::optional<double> least;
  for (const Formula &formula : list.formulas)
    if (measureResidual(op, formula, 0, positions) <= allowed)
      least = std::min(least.value_or(INFINITY),
                       measureResidual(op, formula, 1, positions));
  return least;
}

/// Right libraries give these functions only to within a share of 1.
static bool hasInexactTails(StringRef function) {
  return is_contained({"cos", "erf", "gelu", "log", "logistic", "sigmoid",
                       "silu", "sin", "tanh"},
                      function);
}

bool diff::hasSpoiledElement(const Recomputation &op, double allowed) {
  if (op.operands.empty() || hasInexactTails(op.function))
    return false;
  std::vector<int64_t> positions = choosePositions(op, op.lost);
  FormulaList list(op, positions);
  auto isSpoiled = [&](const Formula &formula, unsigned run) {
    return any_of(positions, [&](int64_t at) {
      Element exact = formula(run, at);
      // Kernels may round the terms to `bf16`, and flush the least `f32` to
      // zero.
      double size = std::max({std::abs(exact.value), exact.size / 8, 1e-30});
      return std::abs(op.result.at[run](at) - exact.value) > kNoDigits * size;
    });
  };
  erase_if(list.formulas, [&](const Formula &formula) {
    return measureResidual(op, formula, 0, positions) > allowed ||
           measureResidual(op, formula, 1, positions) > allowed ||
           isSpoiled(formula, 0);
  });
  return !list.formulas.empty() &&
         all_of(list.formulas,
                [&](const Formula &formula) { return isSpoiled(formula, 1); });
}
