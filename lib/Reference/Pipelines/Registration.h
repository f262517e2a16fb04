//===- Registration.h - Registers the pipelines -----------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_PIPELINES_REGISTRATION_H
#define SONDE_REFERENCE_PIPELINES_REGISTRATION_H

namespace sonde::pipelines {

/// Registers both pipelines, and the steps that they are made of.
void registerPipelines();

} // namespace sonde::pipelines

#endif // SONDE_REFERENCE_PIPELINES_REGISTRATION_H
