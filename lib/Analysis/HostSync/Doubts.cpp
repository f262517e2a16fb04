//===- Doubts.cpp - The ops that may or may not wait ----------------------===//

#include "Analysis/HostSync/Doubts.h"
#include "Analysis/HostSync/Addresses.h"
#include "Support/Walks.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;
using rules::TypeRole;
using trace::SyncKind;

namespace {
class DoubtFinder {
public:
  DoubtFinder(Operation *root, SyncAnalysis &analysis)
      : root(root), analysis(analysis), placement(analysis.getPlacement()),
        calls(analysis.flow.getCallIndex()), rules(analysis.rules) {}

  std::optional<Doubt> checkDeclaration(FunctionOpInterface function);
  std::optional<Doubt> checkExternalCall(Operation *op);
  std::optional<Doubt> checkIndirectCall(Operation *op);
  std::optional<Doubt> checkCopy(Operation *op);
  std::optional<Doubt> checkStoredAddress(Operation *op);

private:
  bool mayCallDeviceCode();
  bool makesUnknownPointers();

  Operation *root;
  SyncAnalysis &analysis;
  const PlacementAnalysis &placement;
  const flow::CallIndex &calls;
  rules::RuleMatcher &rules;
  std::optional<bool> callsDeviceCode, hasUnknownPointers;
};
} // namespace

static Doubt doubtFunction(Operation *op, Value value, StringRef name) {
  return {{op, SyncKind::Wait, value, ""},
          llvm::formatv(
              "'{0}' is given a value on the device, but has no body, so it "
              "was not judged. If it never makes the host wait, give `rules` a "
              "file with the line: {{version: 1, functions: [\"{0}\"]}",
              name)};
}

static Doubt doubtOp(SyncSite site, StringRef what, StringRef remedy) {
  Operation *function = flow::getEnclosingFunction(site.op);
  return {site,
          llvm::formatv(
              "'{0}'{1} was not judged, as {2}. {3}", site.op->getName(),
              function ? " in '" + flow::getFunctionName(function) + "'" : "",
              what, remedy)};
}

/// A check of one function does not see whether its callees have bodies, so a
/// declaration answers for the calls of it.
std::optional<Doubt>
DoubtFinder::checkDeclaration(FunctionOpInterface function) {
  auto mayBeOnDevice = [&](Type type) {
    TypeRole role = rules.getTypeRole(type);
    return role == TypeRole::Tensor || role == TypeRole::Device;
  };
  if (llvm::none_of(function.getArgumentTypes(), mayBeOnDevice) ||
      rules.isKnownFunction(function.getName()) ||
      rules.hasDeviceRegions(function))
    return std::nullopt;
  return doubtFunction(function, nullptr, function.getName());
}

std::optional<Doubt> DoubtFinder::checkExternalCall(Operation *op) {
  StringRef name;
  if (Operation *callee = calls.getCallee(op)) {
    if (callee->getRegion(0).empty() && !rules.hasDeviceRegions(callee))
      name = flow::getFunctionName(callee);
  } else if (op->getName().getStringRef() == "emitc.call_opaque") {
    name = op->getAttrOfType<StringAttr>("callee").getValue();
  }
  Value value =
      name.empty() ? nullptr : analysis.findOnDevice(op, op->getOperands());
  if (!value || rules.isKnownFunction(name) || rules.describesCall(op))
    return std::nullopt;
  return doubtFunction(op, value, name);
}

/// Returns true if a function whose address is taken may put a buffer that it
/// is given on the device, or return something from there.
bool DoubtFinder::mayCallDeviceCode() {
  auto isOnDevice = [&](Value value) { return placement.getOrigin(value); };
  auto touchesDevice = [&](Operation *function) {
    Region &body = function->getRegion(0);
    return calls.isAddressTaken(function) && !body.empty() &&
           (llvm::any_of(body.getArguments(), isOnDevice) ||
            llvm::any_of(body, [&](Block &block) {
              return !block.empty() && block.hasNoSuccessors() &&
                     llvm::any_of(block.back().getOperands(), isOnDevice);
            }));
  };
  if (!callsDeviceCode)
    callsDeviceCode = llvm::any_of(calls.getFunctions(), touchesDevice);
  return *callsDeviceCode;
}

std::optional<Doubt> DoubtFinder::checkIndirectCall(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call || !isa_and_present<Value>(call.getCallableForCallee()) ||
      calls.getCallee(op) || rules.describesCall(op))
    return std::nullopt;
  auto isScalar = [&](Type type) {
    return rules.getTypeRole(type) == TypeRole::Scalar;
  };
  Value value = analysis.findOnDevice(op, call.getArgOperands());
  bool hasOnlyScalars =
      llvm::all_of(call.getArgOperands().getTypes(), isScalar) &&
      llvm::all_of(op->getResultTypes(), isScalar);
  if (!value && (hasOnlyScalars || !mayCallDeviceCode()))
    return std::nullopt;
  return doubtOp({op, SyncKind::Wait, value, ""},
                 "its callee is not known, and may use the device",
                 "Call the function by name, or waive the call");
}

/// A kernel can also use memory of the host that is registered or managed.
std::optional<Doubt> DoubtFinder::checkCopy(Operation *op) {
  if (!rules.maySync(op))
    return std::nullopt;
  for (const rules::OpRule *rule : rules.match(op)) {
    Value value =
        analysis.findOnDevice(op, rules::selectValues(op, rule->device));
    if (!rule->sync || !value || placement.isInferred(value))
      continue;
    for (Value other : rules::selectValues(op, rule->host))
      if (placement.isInferredArgument(other))
        return doubtOp({op, *rule->sync, value, ""},
                       "it copies to or from an argument that device code "
                       "uses, which may still be the host's memory",
                       "Put trace.placement = \"host\" or \"device\" on the "
                       "public function's argument");
  }
  return std::nullopt;
}

bool DoubtFinder::makesUnknownPointers() {
  if (!hasUnknownPointers)
    hasUnknownPointers = containsOp(root, [&](Operation *op) {
      return makesPointer(op) && !placement.isAddress(op->getOperand(0)) &&
             !analysis.control.isDeviceCode(op);
    });
  return *hasUnknownPointers;
}

std::optional<Doubt> DoubtFinder::checkStoredAddress(Operation *op) {
  auto isAddress = [&](Value value) { return placement.isAddress(value); };
  auto escapes = [&](OpOperand &use) {
    return isAddress(use.get()) && placement.getOrigin(use.get()) &&
           analysis.flow.getEdges(use).empty();
  };
  auto isCondition = [](Type type) { return type.isInteger(1); };
  if (llvm::none_of(op->getOpOperands(), escapes) || makesPointer(op) ||
      llvm::any_of(op->getResults(), isAddress) ||
      llvm::any_of(op->getResultTypes(), isCondition) ||
      isa<CallOpInterface>(op) || !makesUnknownPointers())
    return std::nullopt;
  return doubtOp({op, SyncKind::ScalarRead, nullptr, ""},
                 "it keeps a device's address as a number, which the host may "
                 "turn into a pointer again",
                 "Keep it as a pointer or a memref, or waive the op");
}

std::vector<Doubt> host_sync::findDoubts(Operation *root,
                                         SyncAnalysis &analysis,
                                         ArrayRef<SyncSite> sites) {
  DoubtFinder finder(root, analysis);
  std::vector<Doubt> doubts;
  if (auto function = dyn_cast<FunctionOpInterface>(root);
      function && function.isExternal())
    if (std::optional<Doubt> doubt = finder.checkDeclaration(function))
      doubts.push_back(std::move(*doubt));

  DenseSet<Operation *> syncs;
  for (const SyncSite &site : sites)
    syncs.insert(site.op);
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A trace's calls have rules of their own, and no buffers.
    if (isa<trace::SymbolOp, trace::DebugOp>(op) || syncs.contains(op))
      return;
    for (auto check :
         {&DoubtFinder::checkExternalCall, &DoubtFinder::checkIndirectCall,
          &DoubtFinder::checkCopy, &DoubtFinder::checkStoredAddress}) {
      std::optional<Doubt> doubt = (finder.*check)(op);
      if (!doubt)
        continue;
      // An op of an unknown dialect is reported as that.
      if (!analysis.control.isDeviceCode(op) &&
          analysis.rules.isCovered(op->getContext(),
                                   op->getName().getDialectNamespace()))
        doubts.push_back(std::move(*doubt));
      return;
    }
  });
  return doubts;
}
