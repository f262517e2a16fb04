//===- TableRun.h - Turns a table of probes into a run ----------*- C++ -*-===//

#ifndef SONDE_VERDICT_BLAME_TABLERUN_H
#define SONDE_VERDICT_BLAME_TABLERUN_H

#include "Record/TableReader.h"

namespace sonde::blame {

struct TableFindings {
  std::optional<record::FirstNan> nan;
  record::Remarks remarks;
};
TableFindings judge(const record::TableReader &table);

/// Writes a whole run with statistics into `folder`.
record::Status writeRun(const record::TableReader &table,
                        const std::string &folder, unsigned launch);

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_TABLERUN_H
