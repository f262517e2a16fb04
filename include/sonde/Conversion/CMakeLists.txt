sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name SondeConversion)
sonde_tablegen(Passes.td Passes.md -gen-pass-doc)
sonde_tablegen(Passes.td Passes.capi.h.inc -gen-pass-capi-header -prefix SondeConversion)
sonde_tablegen(Passes.td Passes.capi.cpp.inc -gen-pass-capi-impl -prefix SondeConversion)
