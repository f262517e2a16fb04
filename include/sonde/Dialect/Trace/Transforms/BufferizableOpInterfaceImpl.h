//===- BufferizableOpInterfaceImpl.h - Bufferization ------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_BUFFERIZABLEOPINTERFACEIMPL_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_BUFFERIZABLEOPINTERFACEIMPL_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace sonde::trace {

/// Lets one-shot bufferization carry probes from tensors to buffers.
void registerBufferizableOpInterfaceExternalModels(
    mlir::DialectRegistry &registry);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_BUFFERIZABLEOPINTERFACEIMPL_H
