//===- Rounding.cpp - The error that an op is expected to have ------------===//

#include "Verdict/Diff/Rounding.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Narrow types are computed in `f32` and rounded once. In the others, right
/// libraries are a few units apart.
double diff::getUnit(const record::ElementType *type, double coarsest) {
  double unit = std::min(getRounding(type), coarsest);
  return unit < 1e-6 ? 4 * unit : unit;
}

/// Returns the least magnitude that `type` is sure to keep.
static double getUnderflow(const record::ElementType &type) {
  const record::FloatFormat &format = type.format;
  // Kernels may flush the subnormal numbers of the wide formats to zero.
  int subnormal = format.exponentBits < 8 ? format.fractionBits : 0;
  return std::ldexp(1, 1 - format.bias - subnormal);
}

Sensitivity::Sensitivity(const Graph &graph, NodeId id,
                         function_ref<const Magnitude &(NodeId)> getSize,
                         double coarsest)
    : graph(graph), id(id), node(graph.nodes[id]), size(getSize(id)),
      unit(getUnit(node.seen ? node.seen->type : nullptr, coarsest)) {
  crest = size.getCrest();
  for (NodeId source : node.operands) {
    const Node &read = graph.nodes[source];
    if (source == kRoot)
      continue;
    operands.push_back({source, read, getSize(source),
                        !read.seen || read.seen->type->isFloat()});
    crest = std::max(crest, operands.back().size.getCrest());
  }
  own = unit;
  if (!node.seen || node.isInput)
    return;
  if (!node.seen->type->isFloat()) {
    modelCopy();
    for (Operand &operand : operands)
      operand.canTip = operand.isFloat;
  } else {
    model();
    own += over(getUnderflow(*node.seen->type));
    // An index or a mask that is wrong changes an element by about its size.
    for (Operand &operand : operands)
      if (!operand.isFloat)
        operand.gain = 2;
  }
  // A fused kernel reads a narrow operand as it was before it was rounded.
  for (const Operand &operand : operands) {
    if (!operand.node.seen || node.kind == OpKind::Copy)
      continue;
    double rounding = getUnit(operand.node.seen->type, coarsest);
    if (!operand.canTip)
      own = std::hypot(own, operand.gain * rounding);
    else if (operand.node.seen->type->bits < 32 &&
             node.countElements() >= kMany)
      own = std::hypot(own, std::sqrt(rounding / 8));
  }
}

double Sensitivity::over(double scale) const {
  return size.typical > 0 ? scale / size.typical : 0;
}

double Sensitivity::countTerms(const Operand &operand) const {
  return std::max(1.0, static_cast<double>(operand.node.countElements()) /
                           std::max(1.0, double(node.countElements())));
}

/// Each term adds a rounding of the partial sum.
void Sensitivity::addSum(double terms, double cancellation) {
  // MLIR's own ops add up in the type of their result, and libraries in `f32`.
  StringRef op = graph.getOp(id);
  bool isNarrow = op.starts_with("linalg.") || op.starts_with("vector.") ||
                  op.starts_with("tosa.") || op == "stablehlo.reduce";
  double partial = isNarrow ? unit : std::min(unit, std::ldexp(1, -24));
  own += partial * std::sqrt(terms) * std::max(1.0, cancellation) / 2;
}

/// A part of an operand may hold more than its share of the error.
void Sensitivity::modelCopy() {
  for (Operand &operand : operands) {
    bool isMask = operand.size.isLevel && operand.size.largest >= size.farFrom;
    bool keepsScale = isMask || !node.seen->type->isFloat();
    operand.gain = keepsScale ? 1 : over(operand.size.typical);
    operand.concentration = std::sqrt(std::min(countTerms(operand), 16.0));
    if (size.hasFar() || operand.size.hasFar())
      operand.gain = std::max(operand.gain, 1.0);
  }
}

void Sensitivity::modelAdd() {
  for (Operand &operand : operands) {
    // A mask goes into the far elements, and nothing cancels it.
    bool isMask = operand.size.isLevel && operand.size.largest >= size.farFrom;
    operand.gain = isMask ? 1 : over(operand.size.typical);
    if (operand.size.hasFar())
      operand.gain = std::max(operand.gain, 1.0);
  }
}

/// The result is small where the large elements of the factors do not meet.
void Sensitivity::modelProduct(MutableArrayRef<Operand> factors) {
  double product = 1;
  for (const Operand &factor : factors)
    product *= factor.size.typical;
  for (Operand &factor : factors)
    factor.gain = factors.size() > 1 ? std::max(1.0, over(product)) : 1;
}

void Sensitivity::modelContraction() {
  // A bias has a lower rank than the factors, and a start the result's shape.
  SmallVector<Operand *> factors(make_pointer_range(operands));
  auto getRank = [&](const Operand *operand) {
    const std::optional<record::Observation> &seen = operand->node.seen;
    return std::pair(seen && seen->shape.size() > 1,
                     seen && seen->shape != node.seen->shape);
  };
  stable_sort(factors, [&](const Operand *lhs, const Operand *rhs) {
    return getRank(lhs) > getRank(rhs);
  });
  modelAdd();
  if (factors.size() < 2 || !factors[0]->node.seen || !factors[1]->node.seen)
    return modelUnknown();
  const std::vector<int64_t> &lhs = factors[0]->node.seen->shape,
                             &rhs = factors[1]->node.seen->shape;
  double batch = 1;
  for (size_t dim = 0;
       dim + 2 < lhs.size() && lhs.size() == rhs.size() && lhs[dim] == rhs[dim];
       ++dim)
    batch *= static_cast<double>(lhs[dim]);
  double terms = std::sqrt(
      std::max(1.0, double(factors[0]->node.countElements()) *
                        double(factors[1]->node.countElements()) /
                        std::max(1.0, double(node.countElements()) * batch)));
  double cancellation = over(std::sqrt(terms) * factors[0]->size.typical *
                             factors[1]->size.typical);
  factors[0]->gain = factors[1]->gain = std::max(1.0, cancellation);
  addSum(terms, cancellation);
}

/// What is left when the mean has gone is scaled up, and its error with it.
void Sensitivity::modelNormalization() {
  const Operand &input = operands.front();
  double gain = 1;
  if (input.node.seen && input.node.seen->summary &&
      input.node.seen->summary->deviation > 0)
    gain = input.size.typical / input.node.seen->summary->deviation;
  // The third result is the scale of each row.
  if (NodeId scales = id - node.value + 2;
      scales < graph.nodes.size() && graph.nodes[scales].probe == node.probe &&
      graph.nodes[scales].value == 2)
    gain =
        std::max(gain, input.size.typical * graph.getMagnitude(scales).typical);
  // The second is the mean, which may be next to nothing.
  if (node.value == 1)
    gain = over(input.size.typical);
  operands.front().gain = std::max(1.0, gain);
  own = 2 * unit;
  addSum(countTerms(input), gain);
}

void Sensitivity::modelAttention() {
  if (operands.size() < 3)
    return modelUnknown();
  double averaging = std::clamp(over(operands[2].size.typical), 1.0, 2.0);
  double scores = operands[0].size.typical * operands[1].size.typical;
  for (Operand &operand : operands)
    operand.gain = averaging * std::max(1.0, scores);
  operands[2].gain = averaging;
  own = unit * operands[2].gain;
}

/// The first operand is the gradient that comes in. Each other one may be a
/// factor of the sum that makes the result.
void Sensitivity::modelGradient() {
  const Operand &incoming = operands.front();
  double terms = countTerms(incoming), factor = 1;
  bool isOfBias = node.seen->shape.size() <= 1;
  for (const Operand &operand : drop_begin(operands))
    if (operand.isFloat && !operand.size.isLevel && !isOfBias)
      factor = std::max(factor, operand.size.typical);
  double cancellation = over(std::sqrt(terms) * incoming.size.typical * factor);
  for (Operand &operand : operands)
    operand.gain = 2 * std::max(1.0, cancellation);
  own = 2 * unit;
  addSum(static_cast<double>(incoming.node.countElements()) /
             static_cast<double>(std::max<size_t>(node.seen->shape.size(), 1)),
         cancellation);
}

/// A result that is small may have cancelled, and one with outliers may have
/// come near a pole.
void Sensitivity::modelUnknown() {
  double poles = size.getCrest() * size.getCrest() / 32, terms = 1;
  for (Operand &operand : operands) {
    terms = std::max(terms, countTerms(operand));
    operand.gain =
        2 *
        std::max({1.0, poles,
                  over(operand.size.typical * std::sqrt(countTerms(operand)))});
  }
  own = 4 * unit;
  addSum(terms, 1);
}

/// A division by a constant leaves the elements' sizes in the same proportions,
/// and that of a constant does not.
bool Sensitivity::isScaling() const {
  StringRef name = getBaseName(graph.getOp(id));
  if (operands.size() != 1 || !name.contains("div"))
    return false;
  const Magnitude &before = graph.getMagnitude(operands.front().id),
                  &after = graph.getMagnitude(id);
  // Each of these is known only to a power of two.
  auto areAlike = [](double lhs, double rhs) {
    return lhs <= 2.5 * rhs && rhs <= 2.5 * lhs;
  };
  return areAlike(before.getCrest(), after.getCrest()) &&
         areAlike(before.least * after.typical, after.least * before.typical);
}

void Sensitivity::model() {
  if (operands.empty()) {
    own = 4 * unit;
    return;
  }
  Operand &first = operands.front();
  double terms = countTerms(first);
  switch (node.kind) {
  case OpKind::Copy:
  case OpKind::Choice:
    modelCopy();
    // Only a cast rounds, or a constant that is filled in.
    if (node.kind == OpKind::Copy && first.node.seen &&
        first.node.seen->type == node.seen->type && operands.size() == 1 &&
        !size.hasFar())
      own = 0;
    return;
  case OpKind::Step:
    for (Operand &operand : operands)
      operand.canTip = true;
    return;
  case OpKind::Gate:
    first.gain = over(first.size.typical);
    operands.back().canTip = true;
    return;
  case OpKind::Add:
    return modelAdd();
  case OpKind::Multiply:
    return modelProduct(operands);
  case OpKind::Divide:
    operands.back().isSingular = !isScaling();
    if (operands.size() > 1 && operands.back().size.typical > 0)
      first.gain = std::max(
          1.0, over(first.size.typical / operands.back().size.typical));
    own = 2 * unit;
    return;
  case OpKind::Logarithm:
    first.isSingular = true;
    first.gain = over(1);
    own = 2 * unit;
    return;
  case OpKind::Exponential:
  case OpKind::Softmax:
    first.gain = std::max(1.0, first.size.typical);
    own = 2 * unit;
    if (node.kind == OpKind::Softmax)
      addSum(node.seen->shape.empty() ? 1 : double(node.seen->shape.back()), 1);
    return;
  case OpKind::Smooth:
    modelAdd();
    own = 2 * unit * std::max(1.0, first.gain);
    return;
  case OpKind::SmoothGradient:
    for (Operand &operand : operands)
      operand.gain =
          std::max(1.0, over(first.size.typical)) *
          (&operand == &first ? 1 : std::max(1.0, operand.size.typical));
    own = 2 * unit * first.gain;
    return;
  case OpKind::Sum:
    modelAdd();
    // Errors that have one cause add up faster than independent ones.
    first.gain =
        std::max(1.0, over(std::pow(terms, 0.75) * first.size.typical));
    return addSum(terms, over(std::sqrt(terms) * first.size.typical));
  case OpKind::Variance:
    if (node.value == 0) {
      first.gain = 2 * std::max(1.0, first.size.typical * std::sqrt(over(1)));
      return addSum(terms, 1);
    }
    [[fallthrough]];
  case OpKind::Mean:
    first.gain =
        std::max(1.0, over(first.size.typical) / std::pow(terms, 0.25));
    return addSum(terms, over(first.size.typical / std::sqrt(terms)));
  case OpKind::Contraction:
    return modelContraction();
  case OpKind::Normalization:
    return modelNormalization();
  case OpKind::Attention:
    return modelAttention();
  case OpKind::Gradient:
    return modelGradient();
  case OpKind::Solver:
    // Its condition is not known, so half of the digits may go.
    modelUnknown();
    for (Operand &operand : operands)
      operand.gain = std::max(operand.gain, 0.1 / std::sqrt(unit));
    return;
  case OpKind::Unknown:
    return modelUnknown();
  }
}

bool Sensitivity::keepsPeaks() const {
  return !node.isInput &&
         (is_contained(
              {OpKind::Copy, OpKind::Choice, OpKind::Add, OpKind::Smooth},
              node.kind) ||
          (node.kind == OpKind::Multiply && operands.size() == 1 &&
           getBaseName(graph.getOp(id)).starts_with("mul")));
}

bool Sensitivity::keepsShares() const {
  return node.isInput ||
         is_contained({OpKind::Copy, OpKind::Multiply, OpKind::Divide},
                      node.kind);
}

double Sensitivity::spreadOverLeast(double error) const {
  return size.least > 0 ? error * size.typical / size.least : error;
}

Deviation Sensitivity::getOwn() const {
  return {own, (keepsPeaks() ? 2 : 8) * crest * own,
          keepsShares() ? own : spreadOverLeast(own)};
}

bool Sensitivity::canTip() const {
  return any_of(operands, std::mem_fn(&Operand::canTip));
}

Deviation Sensitivity::carry(function_ref<Deviation(NodeId)> getError) const {
  Deviation sum;
  auto count = static_cast<double>(node.countElements());
  for (const Operand &operand : operands) {
    Deviation error = getError(operand.id);
    if (error.overall == 0)
      continue;
    if (operand.canTip) {
      // About half the error is the share of elements that tip, and in a large
      // value one may by chance.
      double share = error.overall / 2 + (count >= kMany ? 0.5 / count : 0);
      if (share * count < 0.05)
        continue;
      error = {std::sqrt(share), crest};
    } else if (operand.isSingular) {
      error.overall = std::max(error.overall, error.relative / 2);
      error.peak = std::max(error.peak, error.relative);
    }
    double gain = operand.canTip ? 1 : std::max(operand.gain, 1e-30);
    sum.overall =
        std::hypot(sum.overall, gain * operand.concentration * error.overall);
    sum.peak = std::max(sum.peak, gain * error.peak);
    sum.relative = std::max(sum.relative, error.relative);
  }
  if (!keepsPeaks())
    sum.peak = crest * std::max(sum.peak, 8 * sum.overall);
  if (!keepsShares())
    sum.relative = spreadOverLeast(sum.overall);
  return sum;
}
