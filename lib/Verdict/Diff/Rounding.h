//===- Rounding.h - The error that an op is expected to have ----*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_ROUNDING_H
#define SONDE_VERDICT_DIFF_ROUNDING_H

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/Graph.h"

namespace sonde::diff {

/// A first-order model of one op, from its kind and the sizes of its values.
/// Errors are taken to be independent, so they add up as squares.
class Sensitivity {
public:
  /// In fewer elements, none is expected to tip by chance.
  static constexpr int kMany = 32;

  /// A value's error counts in units of what `getSize` gives. No type counts as
  /// coarser than `coarsest`.
  Sensitivity(const Graph &graph, NodeId id,
              llvm::function_ref<const Magnitude &(NodeId)> getSize,
              double coarsest);

  /// Returns what the operands' errors become in the result.
  Deviation carry(llvm::function_ref<Deviation(NodeId)> getError) const;
  /// Returns the error that the op makes by itself.
  Deviation getOwn() const;
  /// Returns how far above the overall error that of one element may be.
  double getCrest() const { return crest; }
  /// Returns true if the least error in an operand can change an element
  /// altogether.
  bool canTip() const;

private:
  struct Operand {
    NodeId id;
    const Node &node;
    const Magnitude &size;
    bool isFloat;
    double gain = 1;
    /// A further gain of the overall error, but not of the largest.
    double concentration = 1;
    /// Whether the error of each element counts against that element.
    bool isSingular = false;
    bool canTip = false;
  };

  /// Returns true if an element's error stays in its place, and keeps its size.
  bool keepsPeaks() const;
  /// Returns true if the error of a small element stays small.
  bool keepsShares() const;
  double spreadOverLeast(double error) const;
  /// Returns how much an absolute error of `scale` is in the result.
  double over(double scale) const;
  double countTerms(const Operand &operand) const;
  void addSum(double terms, double cancellation);
  void modelCopy();
  void modelAdd();
  void modelProduct(llvm::MutableArrayRef<Operand> factors);
  void modelContraction();
  void modelNormalization();
  void modelAttention();
  void modelGradient();
  void modelUnknown();
  bool isScaling() const;
  void model();

  const Graph &graph;
  NodeId id;
  const Node &node;
  const Magnitude &size;
  llvm::SmallVector<Operand, 3> operands;
  /// The error of one rounding to the result's type.
  double unit;
  double own = 0, crest = 1;
};

/// Returns the error of one rounding to `type`, with room for a library's
/// approximations.
double getUnit(const record::ElementType *type, double coarsest);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_ROUNDING_H
