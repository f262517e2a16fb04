//===- ProbeTable.cpp - What compiled code tells the runtime --------------===//

#include "Record/ProbeTable.h"
#include "Record/RunJson.h"

using namespace sonde::record;

template <typename Layout, typename Visitor>
static void forEachField(Layout &layout, Visitor visit) {
  visit("element", layout.elementType);
  visit("bytes", layout.elementBytes);
  visit("lanes", layout.laneSizes);
  visit("lane_strides", layout.laneStrides);
  visit("slot", layout.slotBytes);
}

std::string
sonde::record::encodeProbeTable(const std::vector<ProbeEntry> &entries) {
  Json table = Json::array();
  for (const ProbeEntry &entry : entries) {
    Json &probe = table.emplace_back(toJson(entry.info));
    for (size_t i = 0; i < entry.layouts.size(); ++i)
      forEachField(entry.layouts[i], [&](const char *key, const auto &field) {
        if (field != std::decay_t<decltype(field)>())
          probe["values"][i][key] = field;
      });
  }
  return toLine(table);
}

std::vector<ProbeEntry> sonde::record::decodeProbeTable(const char *table) {
  std::vector<ProbeEntry> entries;
  for (const Json &probe : Json::parse(table)) {
    ProbeEntry &entry = entries.emplace_back();
    fromJson(probe, entry.info);
    for (const Json &value : probe["values"])
      forEachField(entry.layouts.emplace_back(),
                   [&](const char *key, auto &field) {
                     field = value.value(key, field);
                   });
  }
  return entries;
}
