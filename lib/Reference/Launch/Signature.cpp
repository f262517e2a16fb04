//===- Signature.cpp - What a compiled program takes and gives ------------===//

#include "Reference/Launch/Signature.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace sonde::launch {

using Json = nlohmann::json;
using record::ElementType;

std::string Port::describe() const {
  std::string sizes = shape ? "" : "*";
  for (int64_t size : shape.value_or(std::vector<int64_t>()))
    sizes += (sizes.empty() ? "" : ", ") +
             (size == kDynamic ? "?" : std::to_string(size));
  return std::string(elementType->name) + '[' + sizes + ']';
}

bool Port::hasStaticShape() const {
  return shape && std::count(shape->begin(), shape->end(), kDynamic) == 0;
}

static Json encodePorts(const std::vector<Port> &ports) {
  Json list = Json::array();
  for (const Port &port : ports)
    list.push_back(Json::array({port.name, port.role, port.elementType->name,
                                *port.shape, port.isBuffer, port.isCotangent}));
  return list;
}

static std::vector<Port> decodePorts(const Json &list) {
  std::vector<Port> ports;
  for (const Json &port : list)
    ports.push_back({port[0], port[1],
                     &ElementType::get(port[2].get<std::string>()),
                     port[3].get<std::vector<int64_t>>(), port[4], port[5]});
  return ports;
}

std::string Signature::encode() const {
  return Json::array(
             {encodePorts(arguments), encodePorts(results), manifest, builtins})
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

Signature Signature::decode(const char *text) {
  Json json = Json::parse(text);
  return {decodePorts(json[0]), decodePorts(json[1]), json[2], json[3]};
}

} // namespace sonde::launch
