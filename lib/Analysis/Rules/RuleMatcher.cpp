//===- RuleMatcher.cpp - Applies rules to ops and types -------------------===//

#include "Analysis/Rules/RuleMatcher.h"
#include "Analysis/Flow/Calls.h"
#include "Analysis/Rules/TorchCalls.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Support/Walks.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

#include "llvm/ADT/StringExtras.h"
#include <numeric>

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::rules;

StringAttr rules::getDisplayName(Operation *op) {
  if (auto symbol = dyn_cast<SymbolOp>(op))
    return symbol.getCalleeAttr();
  return op->getName().getIdentifier();
}

//===----------------------------------------------------------------------===//
// Selectors
//===----------------------------------------------------------------------===//

static bool selectsArguments(Operation *op, const Selector &selector) {
  return isa<SymbolOp>(op) && selector.kind != Selector::Results;
}

/// A symbol's operands are counted as Python counts its arguments.
static SmallVector<BoundExpr, 4> selectArguments(SymbolOp symbol,
                                                 const Selector &selector) {
  BoundExpr arguments{getExprsOrValues(symbol.getContext(),
                                       symbol.getArgumentsAttr(),
                                       symbol.getNumOperands()),
                      symbol.getInputs()};
  if (selector.kind == Selector::OperandsFrom) {
    SmallVector<BoundExpr, 4> all = arguments.getElements();
    all.erase(all.begin(),
              all.begin() + std::min<size_t>(selector.index, all.size()));
    return all;
  }
  BoundExpr argument;
  if (selector.kind == Selector::Operand)
    argument = arguments.getArgument(selector.index, "");
  else if (selector.kind == Selector::Keyword)
    argument = arguments.getArgument(std::nullopt, selector.keyword);
  return SmallVector<BoundExpr, 4>(argument ? 1 : 0, argument);
}

static ValueRange slice(ValueRange values, int64_t start, int64_t count) {
  if (start < 0 || count < 0 || static_cast<size_t>(start) >= values.size())
    return {};
  return values.drop_front(start).take_front(count);
}

static ValueRange selectRange(Operation *op, const Selector &selector) {
  unsigned index = selector.index;
  if (selector.index < 0)
    index += op->getNumOperands();
  switch (selector.kind) {
  case Selector::Operand:
    return slice(op->getOperands(), index, 1);
  case Selector::OperandsFrom:
    return slice(op->getOperands(), index, op->getNumOperands());
  case Selector::Results:
    return op->getResults();
  case Selector::Segment: {
    auto attr = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
    ArrayRef<int32_t> sizes = attr ? attr.asArrayRef() : ArrayRef<int32_t>();
    if (index >= sizes.size())
      return {};
    return slice(op->getOperands(),
                 std::accumulate(sizes.begin(), &sizes[index], int64_t(0)),
                 sizes[index]);
  }
  case Selector::Elements:
    if (index >= op->getNumOperands() || !op->getOperand(index).getDefiningOp())
      return {};
    return op->getOperand(index).getDefiningOp()->getOperands();
  case Selector::Yield:
    if (index >= op->getNumRegions() || op->getRegion(index).empty() ||
        op->getRegion(index).back().empty())
      return {};
    return op->getRegion(index).back().back().getOperands();
  case Selector::Keyword:
    return {};
  }
  llvm_unreachable("unknown kind of selector");
}

SmallVector<Value> rules::selectValues(Operation *op,
                                       ArrayRef<Selector> selectors) {
  SmallVector<Value> values;
  for (const Selector &selector : selectors) {
    if (selector.kind != Selector::Results &&
        selector.kind != Selector::Elements &&
        op->getName().getDialectNamespace() == "torch" && getTorchCallee(op))
      for (Value argument : selectRange(op, selector))
        llvm::append_range(values, flattenTorchArgument(argument));
    else if (!selectsArguments(op, selector))
      llvm::append_range(values, selectRange(op, selector));
    else
      for (BoundExpr argument : selectArguments(cast<SymbolOp>(op), selector))
        llvm::append_range(values, argument.operands);
  }
  return values;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Returns the text that `is` is matched against.
static std::string getAttrText(Attribute attr) {
  if (auto string = dyn_cast<StringAttr>(attr))
    return string.str();
  if (auto name = dyn_cast<NameAttr>(attr))
    return name.getName().str();
  if (auto keyword = dyn_cast<KeywordAttr>(attr))
    return getAttrText(keyword.getValue());
  // Every call has one, and MLIR's printer is slow to start.
  if (auto symbol = dyn_cast<FlatSymbolRefAttr>(attr);
      symbol && llvm::all_of(symbol.getValue(), [](char c) {
        return llvm::isAlnum(c) || c == '_';
      }))
    return ("@" + symbol.getValue()).str();
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto call = dyn_cast<CallAttr>(attr)) {
    os << call.getCallee().getValue() << '(';
    llvm::interleaveComma(call.getArguments(), os,
                          [&](Attribute attr) { os << getAttrText(attr); });
    os << ')';
  } else {
    attr.print(os, /*elideType=*/true);
  }
  return text;
}

static bool hasAttribute(Operation *op, const Condition &condition) {
  if (condition.attribute.empty())
    return true;
  Attribute attr = op ? op->getAttr(condition.attribute) : nullptr;
  return attr &&
         (condition.is.empty() || matchesAny(condition.is, getAttrText(attr)));
}

StringRef RuleMatcher::getText(Type type) {
  std::string &text = typeTexts[type];
  if (text.empty())
    llvm::raw_string_ostream(text) << type;
  return text;
}

bool RuleMatcher::holds(const Condition &condition, Value value) {
  Operation *definition = value.getDefiningOp();
  if (!condition.type.empty() &&
      !matchesAny(condition.type, getText(value.getType())) &&
      !(getText(value.getType()).starts_with("!torch.") &&
        matchesAny(condition.type, spellAsTensor(getText(value.getType())))))
    return false;
  if (!condition.definedBy.empty() &&
      !(definition &&
        matchesAny(condition.definedBy, getDisplayName(definition).getValue())))
    return false;
  return hasAttribute(definition, condition);
}

bool RuleMatcher::follows(Operation *op, const Condition &condition) {
  for (; op->getBlock() && !flow::isFunction(op); op = op->getParentOp()) {
    auto [first, isNew] =
        firstMatches.try_emplace({op->getBlock(), &condition});
    if (isNew) {
      auto found = llvm::find_if(*op->getBlock(), [&](Operation &other) {
        return matchesAny(condition.after, getDisplayName(&other).getValue());
      });
      first->second = found == op->getBlock()->end() ? nullptr : &*found;
    }
    if (first->second && first->second->isBeforeInBlock(op))
      return true;
  }
  return false;
}

/// Returns true if a loop's condition compares an integer that its body steps.
static bool isCountedLoop(Operation *loop) {
  auto getYielded = [&](int region) {
    return selectRange(loop, {Selector::Yield, region, ""});
  };
  auto getMaker = [](Value value, ArrayRef<StringRef> names) -> Operation * {
    Operation *maker = value.getDefiningOp();
    return maker && llvm::is_contained(names, maker->getName().stripDialect())
               ? maker
               : nullptr;
  };
  ValueRange tests = getYielded(0), next = getYielded(1);
  Operation *test = tests.empty() ? nullptr : getMaker(tests[0], {"compare"});
  return test && llvm::any_of(test->getOperands(), [&](Value operand) {
           auto counter = dyn_cast<BlockArgument>(operand);
           if (!counter || !getElementTypeOrSelf(counter).isInteger() ||
               counter.getArgNumber() >=
                   std::min<size_t>(next.size(),
                                    loop->getRegion(1).getNumArguments()))
             return false;
           Operation *step =
               getMaker(next[counter.getArgNumber()], {"add", "subtract"});
           return step && llvm::is_contained(step->getOperands(),
                                             loop->getRegion(1).getArgument(
                                                 counter.getArgNumber()));
         });
}

bool RuleMatcher::holds(const Condition &condition, Operation *op) {
  if (condition.isCounted && (op->getNumRegions() != 2 || !isCountedLoop(op)))
    return false;
  if (!condition.holds.empty() && !containsOp(op, [&](Operation *inner) {
        return inner != op &&
               matchesAny(condition.holds, getDisplayName(inner).getValue());
      }))
    return false;
  if (!condition.inside.empty()) {
    Operation *parent = op->getParentOp();
    while (parent &&
           !matchesAny(condition.inside, getDisplayName(parent).getValue()))
      parent = parent->getParentOp();
    if (!parent)
      return false;
  }
  if (!condition.after.empty() && !follows(op, condition))
    return false;
  if (!condition.source.empty()) {
    std::optional<StatementLoc> loc = StatementLoc::lookup(op->getLoc());
    if (!loc || !matchesAny(condition.source, loc->text.getValue()))
      return false;
  }
  if (!condition.value)
    return hasAttribute(op, condition);

  // With no attribute to look at, `is` tests a symbol's literal arguments.
  bool testsLiterals = !condition.is.empty() && condition.attribute.empty();
  if (testsLiterals && getTorchCallee(op))
    return llvm::any_of(selectRange(op, *condition.value), [&](Value argument) {
      Attribute literal = getTorchLiteral(argument);
      return literal && matchesAny(condition.is, getAttrText(literal));
    });
  if (testsLiterals)
    return selectsArguments(op, *condition.value) &&
           llvm::any_of(selectArguments(cast<SymbolOp>(op), *condition.value),
                        [&](BoundExpr argument) {
                          return matchesAny(condition.is,
                                            getAttrText(argument.expr));
                        });
  return llvm::count_if(selectValues(op, *condition.value), [&](Value value) {
           return holds(condition, value);
         }) >= condition.count;
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

ArrayRef<const OpRule *> RuleMatcher::getCandidates(Operation *op) {
  auto symbol = dyn_cast<SymbolOp>(op);
  // Only these two kinds of op have more to their name.
  StringAttr callee = symbol ? symbol.getCalleeAttr() : nullptr;
  if (op->getName().getStringRef() == "torch.operator")
    callee = getTorchCallee(op);
  auto [entry, isNew] = candidates.try_emplace({op->getName(), callee});
  if (!isNew)
    return entry->second;
  if (!callee)
    callee = getTorchCallee(op);
  auto isCalled = [&](const std::vector<Glob> &names) {
    return callee && (matchesAny(names, callee.getValue()) ||
                      matchesAny(names, dropModule(callee.getValue())));
  };
  for (const OpRule &rule : rules.getOpRules())
    if (matchesAny(rule.names, op->getName().getStringRef()) ||
        isCalled(rule.calls) || (symbol && isCalled(rule.symbols)))
      entry->second.push_back(&rule);
  return entry->second;
}

SmallVector<const OpRule *, 2> RuleMatcher::match(Operation *op) {
  auto isMet = [&](const Condition &condition) { return holds(condition, op); };
  SmallVector<const OpRule *, 2> matches;
  for (const OpRule *rule : getCandidates(op))
    if (llvm::all_of(rule->when, isMet) && llvm::none_of(rule->unless, isMet))
      matches.push_back(rule);
  return matches;
}

template <typename T>
std::optional<T> RuleMatcher::getFirst(Operation *op,
                                       std::optional<T> OpRule::*field) {
  // Conditions can be slow, and most rules answer some other question.
  if (llvm::any_of(getCandidates(op),
                   [&](const OpRule *rule) { return rule->*field; }))
    for (const OpRule *rule : match(op))
      if (rule->*field)
        return rule->*field;
  return std::nullopt;
}

const OpRule *RuleMatcher::findWith(Operation *op,
                                    std::vector<Selector> OpRule::*field) {
  auto hasField = [&](const OpRule *rule) { return !(rule->*field).empty(); };
  if (llvm::any_of(getCandidates(op), hasField))
    for (const OpRule *rule : match(op))
      if (hasField(rule))
        return rule;
  return nullptr;
}

bool RuleMatcher::isComputing(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>())
    return false;
  if (auto interface = dyn_cast<HostSyncOpInterface>(op))
    return interface.isComputing();
  return getFirst(op, &OpRule::probe).value_or(true);
}

std::optional<RegionRole> RuleMatcher::getRegionRole(Operation *op) {
  if (op->getNumRegions() == 0)
    return std::nullopt;
  if (auto interface = dyn_cast<HostSyncOpInterface>(op))
    return interface.hasDeviceRegions() ? std::optional(RegionRole::Kernel)
                                        : std::nullopt;
  return getFirst(op, &OpRule::regions);
}

bool RuleMatcher::isLoop(Operation *op) {
  return isa<LoopLikeOpInterface>(op) || getRegionRole(op) == RegionRole::Loop;
}

const TypeRule *RuleMatcher::findDataRule(Type type) {
  for (const TypeRule &rule : rules.getTypeRules())
    if (!rule.data.empty() && matchesAny(rule.names, getText(type)))
      return &rule;
  return nullptr;
}

bool RuleMatcher::hasDeviceRegions(Operation *op) {
  std::optional<RegionRole> role = getRegionRole(op);
  return role == RegionRole::Kernel || role == RegionRole::Elementwise ||
         role == RegionRole::Implicit;
}

std::optional<Placement> RuleMatcher::getPlacement(OpResult result) {
  if (auto interface = dyn_cast<HostSyncOpInterface>(result.getOwner()))
    return interface.getResultPlacement(result);
  return getFirst(result.getOwner(), &OpRule::results);
}

bool RuleMatcher::startsDeviceWork(Operation *op) {
  auto isOnDevice = [&](OpResult result) {
    return getPlacement(result) == Placement::Device;
  };
  return getFirst(op, &OpRule::results) == Placement::Device ||
         (isa<HostSyncOpInterface>(op) &&
          llvm::any_of(op->getResults(), isOnDevice)) ||
         getRegionRole(op) == RegionRole::Kernel;
}

bool RuleMatcher::decidesPlacement(OpOperand &use) {
  Operation *op = use.getOwner();
  if (llvm::all_of(getCandidates(op),
                   [](const OpRule *rule) { return rule->follows.empty(); }))
    return true;
  auto [entry, isNew] = followed.try_emplace(op);
  if (const OpRule *rule = isNew ? findWith(op, &OpRule::follows) : nullptr)
    entry->second.emplace(llvm::from_range, selectValues(op, rule->follows));
  return !entry->second || entry->second->contains(use.get());
}

SmallVector<Value> RuleMatcher::getContainers(Operation *op) {
  const OpRule *rule = findWith(op, &OpRule::stores);
  return rule ? selectValues(op, rule->stores) : SmallVector<Value>();
}

Attribute RuleMatcher::getGlobal(Operation *op) {
  for (const OpRule *rule : getCandidates(op))
    if (!rule->global.empty() && llvm::is_contained(match(op), rule))
      return op->getAttr(rule->global);
  return nullptr;
}

bool RuleMatcher::isCovered(MLIRContext *context, StringRef dialect) {
  auto [entry, isNew] = coveredDialects.try_emplace(dialect);
  if (isNew)
    entry->second =
        rules.covers(dialect) ||
        llvm::any_of(context->getRegisteredOperations(),
                     [&](RegisteredOperationName name) {
                       return name.getDialectNamespace() == dialect &&
                              name.hasInterface<HostSyncOpInterface>();
                     });
  return entry->second;
}

bool RuleMatcher::isKnown(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  StringRef dialect =
      opaque ? opaque.getDialectNamespace() : type.getDialect().getNamespace();
  return isCovered(type.getContext(), dialect) ||
         llvm::any_of(rules.getTypeRules(), [&](const TypeRule &rule) {
           return rule.holds && matchesAny(rule.names, getText(type));
         });
}

bool RuleMatcher::maySync(Operation *op) {
  return isa<HostSyncOpInterface>(op) || getFirst(op, &OpRule::sync);
}

bool RuleMatcher::describesCall(Operation *call) {
  return maySync(call) || getFirst(call, &OpRule::results);
}

TypeRole RuleMatcher::getTypeRole(Type type) {
  auto [entry, isNew] = typeRoles.try_emplace(type, TypeRole::Other);
  if (!isNew)
    return entry->second;
  for (const TypeRule &rule : rules.getTypeRules())
    if (rule.holds && matchesAny(rule.names, getText(type)))
      return entry->second = *rule.holds;
  if (isa<TensorType, TupleType>(type))
    return entry->second = TypeRole::Tensor;
  if (type.isIntOrIndexOrFloat() || isa<ComplexType, VectorType>(type))
    return entry->second = TypeRole::Scalar;
  return entry->second;
}
