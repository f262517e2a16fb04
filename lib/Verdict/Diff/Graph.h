//===- Graph.h - The values of a run, and how they flow ---------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_GRAPH_H
#define SONDE_VERDICT_DIFF_GRAPH_H

#include "Record/RunReader.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace sonde::diff {

using NodeId = uint32_t;
/// It stands for constants: what reads no other node reads this one.
inline constexpr NodeId kRoot = 0;
inline constexpr NodeId kNoNode = UINT32_MAX - 2;

/// One value of one hit, an input of the program as that hit read it, or a
/// result of the program.
struct Node {
  size_t probe = 0, value = 0;
  uint64_t hit = 0;
  bool isInput = false, isResult = false;
  /// The hit before this one is not stored, so its operands are not known.
  bool isAfterGap = false;
  std::optional<record::Observation> seen;
  /// Of the contents of the op's operands, in any order, if they were seen.
  std::optional<uint64_t> operandHash;
  /// Of the operands that are indices, or 0. They say which iteration it is.
  uint64_t indexHash = 0;
  llvm::SmallVector<NodeId, 2> operands, users;
};

/// The nodes are in the order of execution.
struct Graph {
  /// Takes a run folder, or the output of StableHLO's interpreter.
  record::Status read(const std::filesystem::path &folder);

  /// Reads the run folder again, as a table would have recorded it.
  record::Status keepLastHits();
  bool isFromTable() const;

  const plan::ProbeInfo &getProbe(NodeId id) const {
    return run.probes[nodes[id].probe];
  }
  const plan::ValueInfo &getValue(NodeId id) const {
    return getProbe(id).values[nodes[id].value];
  }
  llvm::StringRef getName(NodeId id) const {
    return nodes[id].isInput ? getValue(id).input : getValue(id).variable;
  }
  llvm::StringRef getOp(NodeId id) const {
    return nodes[id].isInput ? "input" : llvm::StringRef(getProbe(id).op);
  }
  llvm::StringRef getPrim(NodeId id) const {
    return getValue(id).prim.empty() ? getOp(id)
                                     : llvm::StringRef(getValue(id).prim);
  }

  record::Run run;
  std::vector<Node> nodes = {Node()};
  /// False if the run says neither what its ops are nor what they read.
  bool knowsOps = true;
  bool hasOnlyLastHits = false;
  uint64_t numUnstoredHits = 0;
};

/// `folder` holds an `index.csv`.
record::Status readStableHloRun(const std::filesystem::path &folder,
                                Graph &graph);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_GRAPH_H
