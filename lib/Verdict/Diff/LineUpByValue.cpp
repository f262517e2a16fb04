//===- LineUpByValue.cpp - Pairs values by their elements -----------------===//
//
// A port splits its ops in other ways, so neither their names nor their flow
// say which values are the same. The elements do, if both runs dumped them.
//
//===----------------------------------------------------------------------===//

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/STLExtras.h"

#include <map>
#include <numeric>
#include <random>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
constexpr size_t kNumSamples = 48;
/// Fewer elements may be near each other by chance.
constexpr int64_t kMinElements = 4;
/// A value is looked for among so many, in about its part of the other run.
constexpr size_t kWindow = 4096;

/// A few elements of a value in one layout, at positions that depend only on
/// how many it has.
struct Sketch {
  NodeId id;
  Layout layout;
  std::array<float, kNumSamples> samples;
  double squares = 0;
};

struct Match {
  const Sketch *first, *second;
  double error;
  /// For equal errors, how little else the two have in common.
  double distance;
};

class ValueMatcher {
public:
  ValueMatcher(const Graphs &graphs, ValueRule rule)
      : graphs(graphs), rule(rule) {}

  void addCandidate(unsigned side, NodeId id);
  std::vector<Match> findMatches() const;

private:
  std::vector<Layout> listLayouts(unsigned side, NodeId id) const;
  bool mayPair(const Sketch &first, const Sketch &second) const;
  double getDistance(const Sketch &first, const Sketch &second) const;
  void findNearest(ArrayRef<Sketch> firsts, ArrayRef<Sketch> seconds,
                   double progress, std::vector<Match> &matches) const;

  const Graphs &graphs;
  ValueRule rule;
  /// By the number of elements, the sketches of each run.
  std::map<int64_t, std::array<std::vector<Sketch>, 2>> groups;
};
} // namespace

/// A port may order the dimensions in another way, and a rank may have a part.
std::vector<Layout> ValueMatcher::listLayouts(unsigned side, NodeId id) const {
  constexpr size_t kMaxRank = 5;
  const record::Observation &seen = *graphs[side].nodes[id].seen;
  std::vector<Layout> layouts(1);
  if (seen.type->isComplex())
    return layouts;
  std::vector<int64_t> shape = seen.shape;
  llvm::erase(shape, 1);
  SmallVector<unsigned> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  while (shape.size() <= kMaxRank &&
         std::next_permutation(order.begin(), order.end()))
    layouts.push_back(Layout::getPermuted(shape, order));

  const record::Rank &other = graphs[1 - side].run.rank;
  if (graphs[side].run.rank.count == 1 && other.count > 1)
    for (auto [dim, size] : enumerate(shape))
      if (size % other.count == 0)
        layouts.push_back(
            Layout::getShard(shape, dim, other.index, other.count));
  return layouts;
}

void ValueMatcher::addCandidate(unsigned side, NodeId id) {
  const Graph &graph = graphs[side];
  if (graph.nodes[id].countElements() < kMinElements)
    return;
  std::optional<Dump> dump = graph.openDump(id);
  if (!dump)
    return;
  // A mask would drown the other elements, and may be another in a port.
  double farFrom = std::min(graph.getMagnitude(id).farFrom, 1e18);
  for (Layout &layout : listLayouts(side, id)) {
    int64_t count = dump->count(layout);
    Sketch &sketch = groups[count][side].emplace_back();
    std::mt19937_64 random(count);
    for (float &sample : sketch.samples) {
      double number = (*dump)[layout.locate(int64_t(random() % count))];
      sample = std::abs(number) < farFrom ? static_cast<float>(number) : 0;
      sketch.squares += double(sample) * sample;
    }
    sketch.id = id;
    sketch.layout = std::move(layout);
  }
}

bool ValueMatcher::mayPair(const Sketch &first, const Sketch &second) const {
  if (first.layout.isPlain() && second.layout.isPlain())
    return true;
  if (!first.layout.isPlain() && !second.layout.isPlain())
    return false;
  // Between two ops that are alike, a transpose may be the very fault.
  return rule.mayTurn ||
         graphs[0].getOp(first.id) != graphs[1].getOp(second.id) ||
         graphs[0].nodes[first.id].seen->shape !=
             graphs[1].nodes[second.id].seen->shape;
}

double ValueMatcher::getDistance(const Sketch &first,
                                 const Sketch &second) const {
  const plan::ProbeInfo &lhs = graphs[0].getProbe(first.id),
                        &rhs = graphs[1].getProbe(second.id);
  double apart = std::abs(double(first.id) / double(graphs[0].nodes.size()) -
                          double(second.id) / double(graphs[1].nodes.size()));
  return apart + (lhs.op != rhs.op) + (lhs.modulePath != rhs.modulePath) +
         (graphs[0].getName(first.id) != graphs[1].getName(second.id)) +
         (std::tie(lhs.file, lhs.line) != std::tie(rhs.file, rhs.line)) +
         4 * (!first.layout.isPlain() || !second.layout.isPlain());
}

static bool isBetter(const Match &lhs, const Match &rhs) {
  return std::tie(lhs.error, lhs.distance) < std::tie(rhs.error, rhs.distance);
}

/// Returns the error of the samples, or nothing if it is too large.
static std::optional<double>
compareSamples(const Sketch &first, const Sketch &second, double limit) {
  double whole = std::max(first.squares, second.squares), squares = 0;
  for (auto [lhs, rhs] : zip_equal(first.samples, second.samples)) {
    squares += (double(lhs) - rhs) * (double(lhs) - rhs);
    if (squares > limit * limit * whole)
      return std::nullopt;
  }
  return whole > 0 ? std::sqrt(squares / whole) : 0;
}

/// `seconds` are of one value. The samples choose a few, and the dumps decide.
void ValueMatcher::findNearest(ArrayRef<Sketch> firsts,
                               ArrayRef<Sketch> seconds, double progress,
                               std::vector<Match> &matches) const {
  constexpr size_t kMaxConfirmed = 4;
  auto middle = static_cast<size_t>(progress * double(firsts.size()));
  firsts = firsts.drop_front(middle - std::min(middle, kWindow))
               .take_front(2 * kWindow);
  std::vector<Match> near;
  for (const Sketch &second : seconds)
    for (const Sketch &first : firsts)
      if (first.layout.isPlain() || second.layout.isPlain())
        if (std::optional<double> error =
                compareSamples(first, second, 2 * rule.maxError);
            error && mayPair(first, second))
          near.push_back({&first, &second, *error, getDistance(first, second)});
  stable_sort(near, isBetter);

  double least = INFINITY;
  for (Match match : ArrayRef(near).take_front(kMaxConfirmed)) {
    if (match.error > 4 * least)
      break;
    NodeId lhs = match.first->id, rhs = match.second->id;
    std::optional<Dump> dumps[] = {graphs[0].openDump(lhs),
                                   graphs[1].openDump(rhs)};
    if (!dumps[0] || !dumps[1])
      return;
    match.error =
        compare({*graphs[0].nodes[lhs].seen, &*dumps[0], match.first->layout},
                {*graphs[1].nodes[rhs].seen, &*dumps[1], match.second->layout},
                graphs[0].getMagnitude(lhs), {})
            .error.overall;
    least = std::min(least, match.error);
    // Two masks are often alike but for a diagonal.
    bool mayDiffer = graphs[1].nodes[rhs].seen->type->isFloat() ||
                     graphs[0].getOp(lhs) == graphs[1].getOp(rhs);
    if (match.error <= (mayDiffer ? rule.maxError : 0))
      matches.push_back(match);
  }
}

std::vector<Match> ValueMatcher::findMatches() const {
  std::vector<Match> matches;
  for (const auto &[count, sketches] : groups) {
    for (ArrayRef<Sketch> rest = sketches[1]; !rest.empty();) {
      ArrayRef<Sketch> own = rest.take_while(
          [&](const Sketch &sketch) { return sketch.id == rest.front().id; });
      findNearest(sketches[0], own,
                  1 - double(rest.size()) / double(sketches[1].size()),
                  matches);
      rest = rest.drop_front(own.size());
    }
  }
  stable_sort(matches, isBetter);
  return matches;
}

void diff::lineUpByValue(const Graphs &graphs, const Candidates &candidates,
                         ValueRule rule, Partners &partners) {
  if (candidates[0].empty() || candidates[1].empty())
    return;
  ValueMatcher matcher(graphs, rule);
  for (unsigned side : {0, 1})
    for (NodeId id : candidates[side])
      matcher.addCandidate(side, id);
  // A value whose nearest is taken is a step on the way to that one. Another
  // may do only if it is about as near.
  std::array<DenseMap<NodeId, double>, 2> least;
  for (const Match &match : matcher.findMatches()) {
    NodeId first = match.first->id, second = match.second->id;
    double nearest =
        std::min(least[0].try_emplace(first, match.error).first->second,
                 least[1].try_emplace(second, match.error).first->second);
    if (partners.has(0, first) || partners.has(1, second) ||
        match.error > 2 * nearest)
      continue;
    partners.add(first, second);
    partners.byValue[second] = {match.first->layout, match.second->layout};
  }
}
