//===- Blame.cpp - Finds the op whose NaN leaves a program ----------------===//

#include "Verdict/Blame/Blame.h"

#include <algorithm>
#include <functional>

using namespace sonde;
using namespace sonde::blame;
using plan::Exit;
using plan::ProbeInfo;
using record::Site;

static Site renumber(Site site, size_t firstId) {
  site.probe += firstId;
  return site;
}

record::FirstNan Suspect::describe(size_t firstId) const {
  record::FirstNan nan{renumber(origin->site, firstId),
                       std::nullopt,
                       origin->time,
                       hasArrived,
                       isInfinite,
                       reached};
  if (origin->cause)
    nan.cause = renumber(origin->cause->site, firstId);
  return nan;
}

static bool computes(const ProbeInfo &probe) {
  return probe.isPost && probe.dependence != plan::Dependence::Copy;
}

Blame::Blame(std::vector<const ProbeInfo *> probes, std::vector<bool> isWatched,
             bool stopsEarly)
    : history(std::move(probes), std::move(isWatched)),
      befores(history.probes.size()), overwritten(history.probes.size()),
      stopsEarly(stopsEarly) {
  for (const ProbeInfo *probe : history.probes)
    knowsExits |= probe->isExit() && !probe->hasUnseenPeers;
  for (auto [pre, post] : record::pairProbes(history.probes)) {
    const std::vector<plan::ValueInfo> &operands = history.probes[pre]->values;
    bool writes = std::any_of(operands.begin(), operands.end(),
                              std::mem_fn(&plan::ValueInfo::isWritten));
    if (!writes || !history.isWatched[pre] || !computes(*history.probes[post]))
      continue;
    befores[pre].isNeeded = true;
    overwritten[post] = &befores[pre].carriers;
  }
}

std::optional<Suspect> Blame::accuse(Suspect next) {
  suspect = std::move(next);
  isSettled = stopsEarly && suspect.isFinding && suspect.origin == firstMade &&
              (suspect.hasArrived || !knowsExits);
  return suspect;
}

void Blame::observeBefore(const Sighting &seen) {
  Before &before = befores[seen.probe];
  const ProbeInfo &probe = *history.probes[seen.probe];
  bool holdsAny = false;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    if (!probe.values[value].isRead || !seen.isOverwritten(value))
      continue;
    Specials specials = seen.scan(value);
    holdsAny |= specials.hasNan || specials.hasInfinity;
  }
  if (!holdsAny && !before.holdsAny)
    return;
  std::scoped_lock lock(mutex);
  before.holdsAny = holdsAny;
  before.carriers = Tracer(seen, history, nullptr).keepOverwritten();
}

std::optional<Suspect> Blame::noteMade(const OriginRef &origin) {
  if (firstMade || !origin)
    return std::nullopt;
  firstMade = origin;
  if (suspect.isFinding)
    return std::nullopt;
  return accuse({firstMade, /*hasArrived=*/false, /*isFinding=*/!knowsExits});
}

/// Notes the inputs' NaNs, which copies alone may bring to an exit.
std::optional<Suspect> Blame::observeInputs(const Sighting &seen) {
  const ProbeInfo &probe = *history.probes[seen.probe];
  for (size_t value = 0; value < probe.values.size(); ++value) {
    const plan::ValueInfo &info = probe.values[value];
    if (!info.isRead || !history.mayBeInput(seen.probe, value) ||
        (probe.isPost && seen.isOverwritten(value)) || !seen.scan(value).hasNan)
      continue;
    std::scoped_lock lock(mutex);
    OriginRef &origin = inputNans[info.input];
    if (!origin)
      origin =
          Tracer(seen, history, nullptr)
              .blameArrival(seen.locate(value, Special::Nan), Special::Nan);
    if (!knowsExits)
      return noteMade(origin);
  }
  return std::nullopt;
}

/// A slice may leave out the NaNs of some ops, which shows only while it is a
/// view.
void Blame::observeCopy(const Sighting &seen) {
  const ProbeInfo &probe = *history.probes[seen.probe];
  if (probe.numResults != 1 || !seen.scan(0).hasNan)
    return;
  std::scoped_lock lock(mutex);
  for (size_t value = 1; value < probe.values.size(); ++value) {
    if (!probe.values[value].isRead || !seen.scan(value).hasNan)
      continue;
    Trail whole = history.recall(seen, value, Special::Nan);
    if (!whole.marks.empty())
      return history.remember(seen, 0, Special::Nan,
                              whole.follow(seen.list(0, Special::Nan)));
  }
}

std::optional<Suspect> Blame::observeOutput(const Sighting &seen, size_t output,
                                            Specials specials) {
  std::scoped_lock lock(mutex);
  Tracer tracer(seen, history, overwritten[seen.probe]);
  Trail nans;
  // The NaNs come first, as their cause may be this op's earlier infinities.
  if (specials.hasNan) {
    nans = tracer.trace(output, Special::Nan);
    history.remember(seen, output, Special::Nan, nans);
  }
  if (specials.hasInfinity)
    history.remember(seen, output, Special::Infinity,
                     tracer.trace(output, Special::Infinity));

  for (const OriginRef &origin : tracer.newNans)
    if (origin->site.origin == Site::Op)
      made.try_emplace(seen.probe, origin->site, origin->order);
  if (!nans.marks.empty())
    hasMixed = true;
  return noteMade(nans.origin);
}

/// What the caller had put into a buffer has not left. With no origin, that is
/// known only if each op that wrote it is watched.
bool Blame::wasThereBefore(const plan::ValueInfo &buffer,
                           const OriginRef &origin) const {
  if (!origin)
    return history.watchesSources(buffer) &&
           (!buffer.sources.empty() || !buffer.input.empty());
  const Site &site = origin->site;
  return site.origin == Site::Input &&
         history.probes[site.probe]->values[site.value].input == buffer.input;
}

std::optional<Suspect> Blame::observeExit(const Sighting &seen) {
  const ProbeInfo &probe = *history.probes[seen.probe];
  Specials specials = probe.values.empty() ? Specials() : seen.scan(0);
  if (!specials.hasNan && !specials.hasInfinity)
    return std::nullopt;
  std::scoped_lock lock(mutex);
  const std::string &name = probe.values[0].variable;
  OriginRef large;
  if (specials.hasInfinity)
    large = history.recall(seen, 0, Special::Infinity).origin;
  infinity = pickOrigin(infinity, large);
  if (!specials.hasNan) {
    if (probe.exit != Exit::Loss || !large || suspect.isFinding)
      return std::nullopt;
    return accuse({large, /*hasArrived=*/true, /*isFinding=*/true,
                   /*isInfinite=*/true, name});
  }
  const std::string &input = probe.values[0].input;
  OriginRef origin = history.recall(seen, 0, Special::Nan).origin;
  if (probe.exit == Exit::Memory && wasThereBefore(probe.values[0], origin))
    return std::nullopt;
  if (auto known = inputNans.find(input); !origin && known != inputNans.end())
    origin = known->second;
  if (origin) {
    if (suspect.hasArrived && !suspect.isInfinite &&
        suspect.origin->order <= origin->order)
      return std::nullopt;
    return accuse({origin, /*hasArrived=*/true, /*isFinding=*/true,
                   /*isInfinite=*/false, name});
  }
  hasUntracedNan = true;
  if (!firstMade || suspect.isFinding ||
      history.watchesSources(probe.values[0]))
    return std::nullopt;
  return accuse({firstMade, /*hasArrived=*/false, /*isFinding=*/true});
}

std::optional<Suspect> Blame::observe(const Sighting &seen) {
  if (isSettled.load(std::memory_order_relaxed))
    return std::nullopt;
  const ProbeInfo &probe = *history.probes[seen.probe];
  if (probe.isExit())
    return observeExit(seen);
  if (befores[seen.probe].isNeeded)
    observeBefore(seen);
  // An input is looked at once, as a loop may read it an element at a time.
  if (seen.hit == 1 && (!computes(probe) || !knowsExits))
    if (std::optional<Suspect> next = observeInputs(seen))
      return next;
  if (!computes(probe)) {
    if (probe.isPost && hasMixed)
      observeCopy(seen);
    return std::nullopt;
  }
  std::optional<Suspect> changed;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    Specials specials =
        probe.values[value].isWritten ? seen.scan(value) : Specials();
    if (specials.hasNan || specials.hasInfinity)
      if (std::optional<Suspect> next = observeOutput(seen, value, specials))
        changed = next;
  }
  return changed;
}

void Blame::addRemarks(size_t firstId, record::Remarks &remarks) {
  std::scoped_lock lock(mutex);
  remarks.hasUntracedNan |= hasUntracedNan;
  if (infinity && !remarks.infinity)
    remarks.infinity = renumber(infinity->site, firstId);
  // Where NaNs mix, the earliest stands for all. So a later one may have left.
  for (const auto &[probe, first] : made)
    if (!suspect.isFinding || (first.second < suspect.origin->order &&
                               probe != suspect.origin->site.probe))
      remarks.discarded.push_back(renumber(first.first, firstId));
}

std::vector<Site> Blame::listLaterMakers() {
  std::scoped_lock lock(mutex);
  std::vector<Site> sites;
  for (const auto &[probe, first] : made)
    if (suspect.isFinding && first.second > suspect.origin->order &&
        probe != suspect.origin->site.probe)
      sites.push_back(first.first);
  return sites;
}
