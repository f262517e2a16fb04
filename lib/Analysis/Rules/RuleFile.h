//===- RuleFile.h - What Sonde knows of other dialects ----------*- C++ -*-===//
//
// Rules are data, so Sonde links none of the dialects that they describe, and
// they hold for unregistered ops too. docs/rules.md defines each field.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_ANALYSIS_RULES_RULEFILE_H
#define SONDE_ANALYSIS_RULES_RULEFILE_H

#include "Support/Glob.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"

namespace sonde::rules {

/// Picks values of an op.
struct Selector {
  enum Kind : uint8_t {
    Operand,
    OperandsFrom,
    Segment,
    Elements,
    Keyword,
    Results,
    Yield
  };
  Kind kind = OperandsFrom;
  /// A negative operand counts from the end.
  int index = 0;
  std::string keyword;
};

struct Condition {
  std::optional<Selector> value;
  std::vector<Glob> type, definedBy, is, inside, after, source, holds;
  std::string attribute;
  /// How many of the values have to meet the other keys.
  unsigned count = 1;
  bool isCounted = false;
};

enum class RegionRole : uint8_t {
  Elementwise,
  Implicit,
  Kernel,
  Branch,
  Loop,
  Shards
};

struct OpRule {
  std::vector<Glob> names, symbols, calls;
  std::vector<Condition> when, unless;
  /// The target-dependent case that has to be included for the rule to apply.
  std::string targetCase;

  std::optional<bool> probe;
  std::optional<RegionRole> regions;
  std::optional<trace::Placement> results;
  /// The operands that decide where the results are, if not all of them do.
  std::vector<Selector> follows;
  /// Containers that the op puts its other operands into.
  std::vector<Selector> stores;
  /// The attribute that names a global, which holds its operands and results.
  std::string global;

  std::optional<trace::SyncKind> sync;
  std::vector<Selector> device, host, someHost;
  std::string hint;

  std::optional<trace::SyncKind> uses;
  std::vector<Selector> operands;
};

enum class TypeRole : uint8_t {
  /// Always on the host, in host code.
  Scalar,
  /// On the device as the argument of a public function.
  Tensor,
  /// Always on the device.
  Device,
  /// Wherever what it is made from is.
  Other,
};

struct TypeRule {
  std::vector<Glob> names;
  std::optional<TypeRole> holds;
  /// The op that gives a value's elements as a tensor, and that tensor's type,
  /// if the value's own type does not spell it out.
  std::string data, as;
};

struct RuleFile {
  /// Those whose ops are no syncs, except as the rules say.
  std::vector<Glob> dialects;
  /// The same for functions that have no body.
  std::vector<Glob> functions;
  std::vector<TypeRule> types;
  std::vector<OpRule> ops;
};

/// The rules in force: those of the user's files, then the built-in ones.
class RuleSet {
public:
  /// Emits an error if a file is malformed, or no rule has one of the cases.
  static mlir::FailureOr<RuleSet>
  load(mlir::MLIRContext *context, llvm::ArrayRef<std::string> paths = {},
       llvm::ArrayRef<std::string> targetCases = {});

  /// Returns true if `dialects` lists it, or a rule about syncs or placement
  /// names one of its ops.
  bool covers(llvm::StringRef dialect) const;
  const std::vector<Glob> &getFunctions() const { return rules.functions; }
  llvm::ArrayRef<TypeRule> getTypeRules() const { return rules.types; }
  llvm::ArrayRef<OpRule> getOpRules() const { return rules.ops; }

private:
  RuleFile rules;
};

} // namespace sonde::rules

#endif // SONDE_ANALYSIS_RULES_RULEFILE_H
