sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name SondeConversion)
sonde_tablegen(Passes.td Passes.md -gen-pass-doc)
