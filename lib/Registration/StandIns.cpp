//===- StandIns.cpp - Dialects that are known only by name ----------------===//

#include "Registration/StandIns.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace {
struct ShardyStandIn : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShardyStandIn)

  explicit ShardyStandIn(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ShardyStandIn>()) {
    allowUnknownOperations();
  }

  static constexpr StringLiteral getDialectNamespace() { return "sdy"; }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }
};
} // namespace

void sonde::registerStandIns(DialectRegistry &registry) {
  if (!registry.getDialectAllocator(ShardyStandIn::getDialectNamespace()))
    registry.insert<ShardyStandIn>();
}
