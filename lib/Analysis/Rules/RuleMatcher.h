//===- RuleMatcher.h - Applies rules to ops and types -----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_RULES_RULEMATCHER_H
#define SONDE_ANALYSIS_RULES_RULEMATCHER_H

#include "Analysis/Rules/RuleFile.h"
#include "llvm/ADT/StringMap.h"

namespace sonde::rules {

/// Answers questions about ops from `HostSyncOpInterface` and a set of rules.
/// Where several rules answer one question, the first wins.
class RuleMatcher {
public:
  explicit RuleMatcher(const RuleSet &rules) : rules(rules) {}

  /// Returns the rules whose names and conditions `op` meets.
  llvm::SmallVector<const OpRule *, 2> match(mlir::Operation *op);

  /// Returns false for constants, unpacks, checks and their like.
  bool isComputing(mlir::Operation *op);
  std::optional<RegionRole> getRegionRole(mlir::Operation *op);
  std::optional<trace::Placement> getPlacement(mlir::OpResult result);
  TypeRole getTypeRole(mlir::Type type);
  /// Returns the rule that says how a value of `type` gives its data, or null.
  const TypeRule *findDataRule(mlir::Type type);
  bool isLoop(mlir::Operation *op);

  /// Returns true if the regions of `op` are kernels or run once per element.
  bool hasDeviceRegions(mlir::Operation *op);

  /// Returns true if `op` starts work on the device, even with no results.
  bool startsDeviceWork(mlir::Operation *op);

  /// Returns false if `use` has no bearing on where its op's results are.
  bool decidesPlacement(mlir::OpOperand &use);

  /// Returns the operands into which `op` puts its other operands.
  llvm::SmallVector<mlir::Value> getContainers(mlir::Operation *op);

  /// Returns the name of the global that `op` reads or writes, or null.
  mlir::Attribute getGlobal(mlir::Operation *op);
  /// Returns true if a rule or an op's interface vouches for the dialect.
  bool isCovered(mlir::MLIRContext *context, llvm::StringRef dialect);
  bool isKnown(mlir::Type type);
  bool isKnownFunction(llvm::StringRef name) const {
    return matchesAny(rules.getFunctions(), name);
  }
  /// Returns true if a rule says when `call` waits, or where its results are.
  bool describesCall(mlir::Operation *call);
  /// Returns false if `op` is no sync wherever its operands are.
  bool maySync(mlir::Operation *op);

private:
  template <typename T>
  std::optional<T> getFirst(mlir::Operation *op,
                            std::optional<T> OpRule::*field);
  const OpRule *findWith(mlir::Operation *op,
                         std::vector<Selector> OpRule::*field);
  llvm::ArrayRef<const OpRule *> getCandidates(mlir::Operation *op);
  bool holds(const Condition &condition, mlir::Operation *op);
  bool holds(const Condition &condition, mlir::Value value);
  bool follows(mlir::Operation *op, const Condition &condition);
  llvm::StringRef getText(mlir::Type type);

  const RuleSet &rules;
  /// Keyed by an op's name, and a symbol's callee.
  llvm::DenseMap<std::pair<mlir::OperationName, mlir::StringAttr>,
                 llvm::SmallVector<const OpRule *, 0>>
      candidates;
  llvm::DenseMap<std::pair<mlir::Block *, const Condition *>, mlir::Operation *>
      firstMatches;
  /// An op is asked once for each of its operands, and can have thousands.
  llvm::DenseMap<mlir::Operation *, std::optional<llvm::DenseSet<mlir::Value>>>
      followed;
  llvm::StringMap<bool> coveredDialects;
  llvm::DenseMap<mlir::Type, std::string> typeTexts;
  llvm::DenseMap<mlir::Type, TypeRole> typeRoles;
};

/// Returns the values of `op` that any of `selectors` picks.
llvm::SmallVector<mlir::Value> selectValues(mlir::Operation *op,
                                            llvm::ArrayRef<Selector> selectors);

/// Returns the callee of a `trace.symbol`, and the name of any other op.
mlir::StringAttr getDisplayName(mlir::Operation *op);

} // namespace sonde::rules

#endif // SONDE_ANALYSIS_RULES_RULEMATCHER_H
