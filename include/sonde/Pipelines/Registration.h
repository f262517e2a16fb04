//===- Registration.h - Registers all of Sonde with a host ------*- C++ -*-===//

#ifndef SONDE_PIPELINES_REGISTRATION_H
#define SONDE_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace sonde {

/// Adds the trace dialect and its external models to `registry`.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes Sonde's passes available by name. It may be called more than once.
void registerPasses();

} // namespace sonde

#endif // SONDE_PIPELINES_REGISTRATION_H
