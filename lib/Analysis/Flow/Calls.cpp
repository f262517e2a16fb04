//===- Calls.cpp - Functions and the calls between them -------------------===//

#include "Analysis/Flow/Calls.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;

bool flow::isFunction(Operation *op) {
  if (op->getNumRegions() != 1)
    return false;
  if (op->isRegistered())
    return isa<FunctionOpInterface>(op);
  return op->hasAttrOfType<StringAttr>("sym_name") &&
         op->hasAttr("function_type");
}

Operation *flow::getEnclosingFunction(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isFunction(op));
  return op;
}

StringRef flow::getFunctionName(Operation *function) {
  return SymbolTable::getSymbolName(function);
}

static SymbolRefAttr getCalleeName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return op->isRegistered() ? nullptr
                              : op->getAttrOfType<SymbolRefAttr>("callee");
  CallInterfaceCallable callee = call.getCallableForCallee();
  auto name = dyn_cast_if_present<SymbolRefAttr>(callee);
  if (auto address = dyn_cast_if_present<Value>(callee))
    matchPattern(address, m_Constant(&name));
  return name;
}

OperandRange CallIndex::getArguments(Operation *call) {
  auto interface = dyn_cast<CallOpInterface>(call);
  return interface ? interface.getArgOperands() : call->getOperands();
}

bool flow::isPublic(Operation *function) {
  auto visibility = function->getAttrOfType<StringAttr>("sym_visibility");
  return !visibility || visibility == "public";
}

CallIndex::CallIndex(Operation *root) {
  SmallVector<Operation *> symbolUsers;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isFunction(op)) {
      functions[op].isPublic = op == root || flow::isPublic(op);
    } else if (!op->isRegistered() ||
               isa<SymbolUserOpInterface, CallOpInterface>(op)) {
      symbolUsers.push_back(op);
    }
  });

  SymbolTableCollection tables;
  for (Operation *op : symbolUsers) {
    // lookupNearestSymbolFrom() gives up inside an unregistered op, in case
    // that is a symbol table.
    Operation *table = op->getParentWithTrait<OpTrait::SymbolTable>();
    auto lookupFunction = [&](SymbolRefAttr name) -> Operation * {
      // Another thread may be at work on what lies outside the root.
      Operation *symbol = table && root->isAncestor(table)
                              ? tables.lookupSymbolIn(table, name)
                              : nullptr;
      return functions.contains(symbol) ? symbol : nullptr;
    };
    SymbolRefAttr calleeName = getCalleeName(op);
    if (!calleeName) {
      for (Attribute attrs : {op->getPropertiesAsAttribute(),
                              Attribute(op->getRawDictionaryAttrs())})
        if (attrs)
          attrs.walk([&](SymbolRefAttr name) {
            if (Operation *function = lookupFunction(name))
              functions[function].isAddressTaken = true;
          });
    } else if (Operation *callee = lookupFunction(calleeName)) {
      callees[op] = callee;
      functions[callee].callers.push_back(op);
      if (Operation *caller = getEnclosingFunction(op);
          functions.contains(caller))
        functions[caller].calls.push_back(op);
    }
  }
}

ArrayRef<Operation *> CallIndex::getCallers(Operation *function) const {
  const auto *entry = functions.find(function);
  return entry == functions.end() ? ArrayRef<Operation *>()
                                  : entry->second.callers;
}

ArrayRef<Operation *> CallIndex::getCalls(Operation *function) const {
  const auto *entry = functions.find(function);
  return entry == functions.end() ? ArrayRef<Operation *>()
                                  : entry->second.calls;
}

bool CallIndex::hasUnknownCallers(Operation *function) const {
  const auto *entry = functions.find(function);
  return entry == functions.end() || entry->second.isPublic ||
         entry->second.isAddressTaken;
}

bool CallIndex::isAddressTaken(Operation *function) const {
  const auto *entry = functions.find(function);
  return entry != functions.end() && entry->second.isAddressTaken;
}
