//===- MlirVersions.h - Wrappers of single MLIR calls -----------*- C++ -*-===//

#ifndef SONDE_SUPPORT_MLIRVERSIONS_H
#define SONDE_SUPPORT_MLIRVERSIONS_H

#include "llvm/ADT/ScopeExit.h"

namespace sonde::compat {

template <typename Function>
auto onScopeExit(Function function) {
  return llvm::scope_exit(std::move(function));
}

template <typename Engine>
void runConstructors(Engine &engine) {
  engine.initialize();
}

template <typename Op, typename Builder, typename... Args>
Op create(Builder &builder, Args... args) {
  return Op::create(builder, args...);
}

} // namespace sonde::compat

#endif // SONDE_SUPPORT_MLIRVERSIONS_H
