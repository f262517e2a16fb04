//===- SymbolUsers.cpp - The ops that name each symbol --------------------===//

#include "Support/SymbolUsers.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace sonde;

SymbolUsers::SymbolUsers(Operation *table) {
  table->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == table)
      return WalkResult::advance();
    auto addUse = [&](SymbolRefAttr name) {
      users[name.getRootReference()].insert(op);
      return WalkResult::skip();
    };
    for (Attribute attrs : {op->getPropertiesAsAttribute(),
                            Attribute(op->getRawDictionaryAttrs())})
      if (attrs)
        attrs.walk<WalkOrder::PreOrder>(addUse);
    return op->hasTrait<OpTrait::SymbolTable>() ? WalkResult::skip()
                                                : WalkResult::advance();
  });
}

ArrayRef<Operation *> SymbolUsers::get(Operation *symbol) const {
  auto found = users.find(SymbolTable::getSymbolName(symbol));
  return found == users.end() ? ArrayRef<Operation *>()
                              : found->second.getArrayRef();
}

void SymbolUsers::redirect(Operation *symbol, StringAttr name) {
  StringAttr old = SymbolTable::getSymbolName(symbol);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](SymbolRefAttr reference) {
    if (reference.getRootReference() == old)
      reference = SymbolRefAttr::get(name, reference.getNestedReferences());
    return std::pair<Attribute, WalkResult>(reference, WalkResult::skip());
  });
  SetVector<Operation *> moved = std::exchange(users[old], {});
  for (Operation *user : moved) {
    replacer.replaceElementsIn(user);
    // An unregistered op keeps its properties apart from its attributes.
    if (Attribute properties = user->getPropertiesAsAttribute();
        properties && !user->isRegistered())
      (void)user->setPropertiesFromAttribute(replacer.replace(properties),
                                             nullptr);
  }
  users[name].insert_range(moved);
}
