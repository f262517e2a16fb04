//===- RunFormat.h - The names in a run folder ------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_RUNFORMAT_H
#define SONDE_SUPPORT_RUNFORMAT_H

namespace sonde::run_format {

inline constexpr const char *kName = "sonde-run";
inline constexpr int kVersion = 1;

inline constexpr const char *kManifestFile = "run.json";
inline constexpr const char *kProbesFile = "probes.jsonl";
inline constexpr const char *kHitsFile = "hits.jsonl";
inline constexpr const char *kTotalsFile = "totals.jsonl";
inline constexpr const char *kStepsFile = "steps.jsonl";
inline constexpr const char *kNanFile = "nan.json";
inline constexpr const char *kLastHitFile = "last_hit";

} // namespace sonde::run_format

#endif // SONDE_SUPPORT_RUNFORMAT_H
