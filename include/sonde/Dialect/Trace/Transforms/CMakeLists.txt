sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name Trace)
sonde_tablegen(Passes.td Passes.md -gen-pass-doc)
sonde_tablegen(Passes.td Passes.capi.h.inc -gen-pass-capi-header -prefix Trace)
sonde_tablegen(Passes.td Passes.capi.cpp.inc -gen-pass-capi-impl -prefix Trace)
