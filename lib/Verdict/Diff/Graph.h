//===- Graph.h - The values of a run, and how they flow ---------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_GRAPH_H
#define SONDE_VERDICT_DIFF_GRAPH_H

#include "Record/RunReader.h"
#include "Verdict/Diff/Magnitude.h"
#include "Verdict/Diff/OpKinds.h"

#include <deque>

namespace sonde::diff {

using NodeId = uint32_t;
/// It stands for constants: what reads no other node reads this one.
inline constexpr NodeId kRoot = 0;
inline constexpr NodeId kNoNode = UINT32_MAX - 2;

/// One value of one hit, an input of the program as that hit read it, or a
/// result of the program.
struct Node {
  int64_t countElements() const {
    return seen ? record::countElements(seen->shape).value_or(0) : 0;
  }

  size_t probe = 0, value = 0;
  uint64_t hit = 0;
  std::optional<uint64_t> step;
  bool isInput = false, isResult = false;
  /// The hit before this one is not stored, so its operands are not known.
  bool isAfterGap = false;
  /// An op that left no value has made an operand, or another rank has.
  bool hasHiddenOperand = false;
  OpKind kind = OpKind::Unknown;
  std::optional<record::Observation> seen;
  /// Its elements, if they are not in a file of their own.
  const record::Array *array = nullptr;
  /// Of the contents of the op's operands, in any order, if they were seen.
  std::optional<uint64_t> operandHash;
  /// Of the operands that are indices, or 0. They say which iteration it is.
  uint64_t indexHash = 0;
  llvm::SmallVector<NodeId, 2> operands, users;
  mutable std::optional<Magnitude> magnitude;
};

/// The nodes are in the order of execution.
struct Graph {
  /// Takes one rank's run folder, the output of StableHLO's interpreter, or a
  /// file of named arrays.
  record::Status read(const std::filesystem::path &path);

  /// Reads the run folder again, as a table would have recorded it.
  record::Status keepLastHits();
  bool isFromTable() const;

  NodeId addNode(Node node);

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

  /// Returns true for a value that holds its one operand's elements, perhaps in
  /// another order or type, or repeated.
  bool isRearranged(NodeId id) const;

  /// Returns true if the op has changed nothing.
  bool repeatsOperand(NodeId id) const;

  /// A watch lists what the host reads among the results. One run may log more
  /// than the other, so that is no difference.
  bool isHostRead(NodeId id) const {
    return nodes[id].isResult &&
           getName(id).starts_with("value read by the host");
  }

  bool hasDump(NodeId id) const;
  /// Returns nothing if there is no dump, or if `dumpStatus` says why.
  std::optional<Dump> openDump(NodeId id) const;
  const Magnitude &getMagnitude(NodeId id) const;

  record::Run run;
  std::vector<Node> nodes = {Node()};
  /// False if the run says neither what its ops are nor what they read.
  bool knowsOps = true;
  bool hasOnlyLastHits = false;
  uint64_t numUnstoredHits = 0;
  /// The first failure to read a dump.
  mutable record::Status dumpStatus = record::Status::success();
  std::deque<record::Array> arrays;
};

/// Reads the hits for which `isWanted` holds.
record::Status
readRunFolder(const std::filesystem::path &folder, Graph &graph,
              llvm::function_ref<bool(const record::Hit &)> isWanted);

/// `folder` holds an `index.csv`.
record::Status readStableHloRun(const std::filesystem::path &folder,
                                Graph &graph);

/// The arrays of the file become the results of a run with no ops.
record::Status readArrays(const std::filesystem::path &file, Graph &graph);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_GRAPH_H
