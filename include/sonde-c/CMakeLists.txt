sonde_tablegen(Passes.td Passes.h.inc -gen-pass-capi-header -prefix Sonde)
sonde_tablegen(Passes.td Passes.cpp.inc -gen-pass-capi-impl -prefix Sonde)
