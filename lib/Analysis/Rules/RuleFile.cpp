//===- RuleFile.cpp - Reads rules files -----------------------------------===//

#include "Analysis/Rules/RuleFile.h"
#include "Analysis/Yaml.h"
#include "Support/TextFile.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::rules;

LLVM_YAML_IS_SEQUENCE_VECTOR(Glob)
LLVM_YAML_IS_SEQUENCE_VECTOR(Selector)
LLVM_YAML_IS_SEQUENCE_VECTOR(Condition)
LLVM_YAML_IS_SEQUENCE_VECTOR(OpRule)
LLVM_YAML_IS_SEQUENCE_VECTOR(TypeRule)

namespace llvm::yaml {

template <>
struct ScalarTraits<Selector> : ReadOnlyScalar<Selector> {
  static StringRef input(StringRef text, void *, Selector &selector) {
    if (text == "all" || text == "results") {
      selector.kind =
          text == "all" ? Selector::OperandsFrom : Selector::Results;
      return "";
    }
    if (text.consume_front("keyword ")) {
      selector = {Selector::Keyword, 0, text.str()};
      return "";
    }
    selector.kind = text.consume_front("segment ")    ? Selector::Segment
                    : text.consume_front("elements ") ? Selector::Elements
                    : text.consume_front("yield ")    ? Selector::Yield
                    : text.consume_back("..")         ? Selector::OperandsFrom
                                                      : Selector::Operand;
    if (text.getAsInteger(10, selector.index) ||
        (selector.index < 0 && selector.kind != Selector::Operand))
      return "expected 'N', 'N..', 'all', 'results', 'segment N', 'elements "
             "N', 'yield N' or 'keyword NAME'";
    return "";
  }
};

template <>
struct ScalarEnumerationTraits<RegionRole> {
  static void enumeration(IO &io, RegionRole &role) {
    io.enumCase(role, "elementwise", RegionRole::Elementwise);
    io.enumCase(role, "implicit", RegionRole::Implicit);
    io.enumCase(role, "kernel", RegionRole::Kernel);
    io.enumCase(role, "branch", RegionRole::Branch);
    io.enumCase(role, "loop", RegionRole::Loop);
    io.enumCase(role, "shards", RegionRole::Shards);
  }
};

template <>
struct ScalarEnumerationTraits<TypeRole> {
  static void enumeration(IO &io, TypeRole &role) {
    io.enumCase(role, "scalar", TypeRole::Scalar);
    io.enumCase(role, "tensor", TypeRole::Tensor);
    io.enumCase(role, "device", TypeRole::Device);
    io.enumCase(role, "other", TypeRole::Other);
  }
};

template <>
struct ScalarTraits<trace::Placement> : ReadOnlyScalar<trace::Placement> {
  static StringRef input(StringRef text, void *, trace::Placement &placement) {
    std::optional<trace::Placement> parsed = trace::symbolizePlacement(text);
    placement = parsed.value_or(placement);
    return parsed ? "" : "expected 'host' or 'device'";
  }
};

template <>
struct MappingTraits<Condition> {
  static void mapping(IO &io, Condition &condition) {
    io.mapOptional("value", condition.value);
    io.mapOptional("type", condition.type);
    io.mapOptional("defined-by", condition.definedBy);
    io.mapOptional("attribute", condition.attribute);
    io.mapOptional("is", condition.is);
    io.mapOptional("inside", condition.inside);
    io.mapOptional("after", condition.after);
    io.mapOptional("source", condition.source);
    io.mapOptional("holds", condition.holds);
    io.mapOptional("count", condition.count);
    io.mapOptional("counted", condition.isCounted);
  }
  static std::string validate(IO &, Condition &condition) {
    if (condition.value)
      return "";
    if (!condition.type.empty() || !condition.definedBy.empty())
      return "'type' and 'defined-by' need a 'value'";
    if (!condition.is.empty() && condition.attribute.empty())
      return "'is' needs an 'attribute' or a 'value'";
    return "";
  }
};

template <>
struct MappingTraits<OpRule> {
  static void mapping(IO &io, OpRule &rule) {
    io.mapOptional("names", rule.names);
    io.mapOptional("symbols", rule.symbols);
    io.mapOptional("calls", rule.calls);
    io.mapOptional("when", rule.when);
    io.mapOptional("unless", rule.unless);
    io.mapOptional("case", rule.targetCase);
    io.mapOptional("probe", rule.probe);
    io.mapOptional("regions", rule.regions);
    io.mapOptional("results", rule.results);
    io.mapOptional("follows", rule.follows);
    io.mapOptional("stores", rule.stores);
    io.mapOptional("global", rule.global);
    io.mapOptional("sync", rule.sync);
    io.mapOptional("device", rule.device);
    io.mapOptional("host", rule.host);
    io.mapOptional("some-host", rule.someHost);
    io.mapOptional("hint", rule.hint);
    io.mapOptional("uses", rule.uses);
    io.mapOptional("operands", rule.operands);
  }
  static std::string validate(IO &, OpRule &rule) {
    if (rule.names.empty() && rule.symbols.empty() && rule.calls.empty())
      return "a rule needs 'names', 'symbols' or 'calls'";
    if (!rule.probe && !rule.regions && !rule.results && rule.follows.empty() &&
        rule.stores.empty() && rule.global.empty() && !rule.sync && !rule.uses)
      return "the rule says nothing about its ops";
    if (!rule.sync &&
        (!rule.device.empty() || !rule.host.empty() || !rule.hint.empty()))
      return "'device', 'host' and 'hint' need a 'sync'";
    if (!rule.sync && !rule.someHost.empty())
      return "'some-host' needs a 'sync'";
    if (rule.uses.has_value() == rule.operands.empty())
      return "'uses' and 'operands' need each other";
    return "";
  }
};

template <>
struct MappingTraits<TypeRule> {
  static void mapping(IO &io, TypeRule &rule) {
    io.mapRequired("names", rule.names);
    io.mapOptional("holds", rule.holds);
    io.mapOptional("data", rule.data);
    io.mapOptional("as", rule.as);
  }

  static std::string validate(IO &, TypeRule &rule) {
    if (!rule.holds && rule.data.empty())
      return "a rule for types needs 'holds' or 'data'";
    if (!rule.as.empty() && rule.data.empty())
      return "'as' needs a 'data'";
    if (!rule.data.empty() && !StringRef(rule.data).contains('.'))
      return "'data' is the name of an op, such as npu.to_tensor";
    return "";
  }
};

template <>
struct MappingTraits<RuleFile> {
  static void mapping(IO &io, RuleFile &file) {
    mapVersion(io, 1);
    io.mapOptional("dialects", file.dialects);
    io.mapOptional("functions", file.functions);
    io.mapOptional("types", file.types);
    io.mapOptional("ops", file.ops);
  }
};

} // namespace llvm::yaml

static LogicalResult appendRules(llvm::MemoryBufferRef text,
                                 MLIRContext *context, RuleFile &rules) {
  RuleFile file;
  if (failed(readYaml(text, context,
                      [&](llvm::yaml::Input &input) { input >> file; })))
    return failure();
  llvm::move(file.dialects, std::back_inserter(rules.dialects));
  llvm::move(file.functions, std::back_inserter(rules.functions));
  llvm::move(file.types, std::back_inserter(rules.types));
  llvm::move(file.ops, std::back_inserter(rules.ops));
  return success();
}

bool RuleSet::covers(StringRef dialect) const {
  if (matchesAny(rules.dialects, dialect))
    return true;
  // Neither a rule about probes nor one for `*.constant` vouches for a dialect.
  for (const OpRule &rule : rules.ops)
    for (const Glob &name : rule.names)
      for (StringRef pattern : name.getAlternatives())
        if ((rule.sync || !rule.probe) && pattern.split('.').first == dialect)
          return true;
  return false;
}

FailureOr<RuleSet> RuleSet::load(MLIRContext *context,
                                 ArrayRef<std::string> paths,
                                 ArrayRef<std::string> targetCases) {
  static constexpr std::pair<StringLiteral, StringLiteral> builtins[] = {
#include "Analysis/BuiltinRules.inc"
  };
  RuleSet set;
  for (StringRef path : paths) {
    auto file = openTextFile(path, "rules file", context);
    if (!file || failed(appendRules(*file, context, set.rules)))
      return failure();
  }
  for (auto [name, text] : builtins)
    if (failed(appendRules({text, name}, context, set.rules)))
      return failure();

  llvm::SetVector<StringRef> known;
  for (const OpRule &rule : set.rules.ops)
    if (!rule.targetCase.empty())
      known.insert(rule.targetCase);
  for (StringRef targetCase : targetCases)
    if (!known.contains(targetCase))
      return emitError(UnknownLoc::get(context))
             << "unknown case '" << targetCase << "'; the cases are "
             << llvm::join(known, ", ");
  llvm::erase_if(set.rules.ops, [&](const OpRule &rule) {
    return !rule.targetCase.empty() &&
           !llvm::is_contained(targetCases, rule.targetCase);
  });
  return set;
}
