//===- Npu.cpp - What the ops tell Sonde ----------------------------------===//

#include "Npu.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "NpuDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "NpuTypes.cpp.inc"
#define GET_OP_CLASSES
#include "NpuOps.cpp.inc"

using sonde::trace::Placement;
using sonde::trace::SyncKind;

void npu::NpuDialect::initialize() {
  addOperations<BroadcastOp, FetchOp, PackOp, UnpackOp>();
  addTypes<PackedType>();
}

mlir::TensorType npu::PackedType::getDataType() const {
  return mlir::RankedTensorType::get(getSize(),
                                     mlir::Float32Type::get(getContext()));
}

mlir::Value npu::PackedType::buildData(mlir::OpBuilder &builder,
                                       mlir::Location loc,
                                       mlir::Value value) const {
  return UnpackOp::create(builder, loc, getDataType(), value);
}

std::optional<Placement> npu::BroadcastOp::getResultPlacement(mlir::OpResult) {
  return Placement::Device;
}

std::optional<SyncKind> npu::FetchOp::getSyncKind() {
  return SyncKind::ScalarRead;
}
