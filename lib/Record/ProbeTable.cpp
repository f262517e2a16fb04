//===- ProbeTable.cpp - What compiled code tells the runtime --------------===//

#include "Record/ProbeTable.h"

#include <nlohmann/json.hpp>

using namespace sonde::record;
using Json = nlohmann::json;

// Compiled programs hold these keys, so none may change. A new one needs a
// default, which the reader takes from the struct.

template <typename Entry, typename Visitor>
static void forEachField(Entry &entry, Visitor visit) {
  visit("name", entry.info.name);
  visit("op", entry.info.op);
  visit("post", entry.info.isPost);
  visit("file", entry.info.file);
  visit("line", entry.info.line);
  visit("column", entry.info.column);
  visit("results", entry.info.numResults);
}

template <typename Info, typename Layout, typename Visitor>
static void forEachField(Info &info, Layout &layout, Visitor visit) {
  visit("type", info.type);
  visit("variable", info.variable);
  visit("element", layout.elementType);
  visit("bytes", layout.elementBytes);
  visit("lanes", layout.laneSizes);
  visit("lane_strides", layout.laneStrides);
  visit("slot", layout.slotBytes);
}

std::string
sonde::record::encodeProbeTable(const std::vector<ProbeEntry> &entries) {
  auto writeTo = [](Json &json) {
    return [&json](const char *key, const auto &field) { json[key] = field; };
  };
  Json table = Json::array();
  for (const ProbeEntry &entry : entries) {
    Json &probe = table.emplace_back();
    forEachField(entry, writeTo(probe));
    for (size_t i = 0; i < entry.layouts.size(); ++i)
      forEachField(entry.info.values[i], entry.layouts[i],
                   writeTo(probe["values"].emplace_back()));
  }
  return table.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<ProbeEntry> sonde::record::decodeProbeTable(const char *table) {
  auto readFrom = [](const Json &json) {
    return [&json](const char *key, auto &field) {
      field = json.value(key, field);
    };
  };
  std::vector<ProbeEntry> entries;
  for (Json &probe : Json::parse(table)) {
    ProbeEntry &entry = entries.emplace_back();
    forEachField(entry, readFrom(probe));
    for (const Json &value : probe["values"])
      forEachField(entry.info.values.emplace_back(),
                   entry.layouts.emplace_back(), readFrom(value));
  }
  return entries;
}
