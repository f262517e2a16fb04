//===- ProbeTable.cpp - What compiled code tells the runtime --------------===//

#include "Record/ProbeTable.h"

#include <nlohmann/json.hpp>

namespace sonde::record {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueInfo, type, variable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeInfo, name, op, isPost, file, line,
                                   column, values, numResults)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueLayout, elementType, elementBytes,
                                   laneSizes, laneStrides, slotBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeEntry, info, layouts)

std::string encodeProbeTable(const std::vector<ProbeEntry> &entries) {
  return nlohmann::json(entries).dump(-1, ' ', false,
                                      nlohmann::json::error_handler_t::replace);
}

std::vector<ProbeEntry> decodeProbeTable(const char *table) {
  return nlohmann::json::parse(table);
}

} // namespace sonde::record
