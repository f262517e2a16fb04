//===- Npu.cpp - What the ops tell Sonde ----------------------------------===//

#include "Npu.h"

#include "NpuDialect.cpp.inc"
#define GET_OP_CLASSES
#include "NpuOps.cpp.inc"

using sonde::trace::Placement;
using sonde::trace::SyncKind;

void npu::NpuDialect::initialize() { addOperations<BroadcastOp, FetchOp>(); }

std::optional<Placement> npu::BroadcastOp::getResultPlacement(mlir::OpResult) {
  return Placement::Device;
}

std::optional<SyncKind> npu::FetchOp::getSyncKind() {
  return SyncKind::ScalarRead;
}
