//===- GivenTable.h - A table that another runtime hands in -----*- C++ -*-===//

#ifndef SONDE_RUNTIME_GIVENTABLE_H
#define SONDE_RUNTIME_GIVENTABLE_H

#include "Record/TableReader.h"
#include "Runtime/GivenHit.h"
#include "Runtime/Module.h"
#include "Runtime/Recorder.h"

namespace sonde::runtime {

/// What one call of a program has returned.
struct GivenTable {
  /// Judges the table, and stores the last hit of each probe that is chosen.
  void addTo(Recorder &recorder, Module &module) const;

  const record::TableReader &reader;
  /// For each row, the elements of its last hit, where they were kept.
  GivenHit::Elements rows;
  std::vector<bool> isChosen;
  std::optional<uint64_t> step;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_GIVENTABLE_H
