//===- OpenPipelines.h - Opens registered pipelines -------------*- C++ -*-===//

#ifndef SONDE_BISECT_OPENPIPELINES_H
#define SONDE_BISECT_OPENPIPELINES_H

#include "Bisect/Tools.h"

namespace sonde::bisect {

/// Puts the passes of each registered pipeline in its place. Fails if the tool
/// does not take one of `passes`.
record::Status openPipelines(const Tools &tools, std::vector<PassCall> &passes);

} // namespace sonde::bisect

#endif // SONDE_BISECT_OPENPIPELINES_H
